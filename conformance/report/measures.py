"""Measurements in words."""

import re
from collections.abc import Iterable, Sequence

from conformance.judge.results import Trial

# A name that has none of these in it is of a step's `measure`, and so in seconds.
_UNITS = {"_seconds": " s", "_mib": " MiB", "_kib": " KiB", "_share": "%", "_per_pod": ""}
_NONE = "none"
_EXACT = (_NONE, "rate limit", "operator")  # any other bottleneck makes a time only an upper bound
_COUNTS = ("pods", "jobs", "conflicts", "stepsRedone", "restartsCharged")


def is_a_time(name: str) -> bool:
    return name not in _COUNTS and not any(part in name for part in _UNITS)


def label(name: str) -> str:
    """Spell a name as words, without its unit: `operator_cpu_seconds` is `operator CPU`."""
    words = re.sub(r"_(seconds|mib|kib)", "", name)
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", words).lower().replace("cpu", "CPU")


def amount(name: str, trials: Iterable[Trial]) -> str:
    """Give a measurement with its unit, as a range if the trials differ, or else nothing."""
    having = [trial for trial in trials if name in trial.measurements]
    if not having:
        return ""
    unit = " s" if is_a_time(name) else next((unit for part, unit in _UNITS.items() if part in name), "")
    values = [trial.measurements[name] * (100 if unit == "%" else 1) for trial in having]
    text = " to ".join(dict.fromkeys(map(_number, (min(values), max(values))))) + unit
    return text if all(trial.bottlenecks.get(name, _NONE) in _EXACT for trial in having) else f"≤ {text}"


def bottlenecks(trials: Iterable[Trial], *names: str) -> str:
    """Say what held these steps back, if anything did."""
    found = dict.fromkeys(trial.bottlenecks.get(name, _NONE) for trial in trials for name in names)
    return f"held back by: {', '.join(held)}" if (held := [each for each in found if each != _NONE]) else ""


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}"


def listed(trials: Sequence[Trial]) -> dict[str, str]:
    """Give all that the trials measured, the times first."""
    names = dict.fromkeys(name for trial in trials for name in trial.measurements)
    ordered = sorted(names, key=lambda name: not is_a_time(name))
    return {label(name): ", ".join(filter(None, (amount(name, trials), bottlenecks(trials, name)))) for name in ordered}
