"""What an operator is expected to do: learnt from accounts, and brought up to date with later ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from conformance.gate.account import END, Account, is_moment
from conformance.gate.samples import Key, Samples
from conformance.judge.results import Environment

Values = frozenset[str | None]  # several where there is a race; None is the field's absence
Section = dict[str, Values]
ABSENT: Values = frozenset({None})

_MOST_WITNESSES = 3
_SIGHTINGS_OF_A_RULE = 5  # a signal that is seen less often may have been luck


@dataclass
class Expected:
    digest: str
    sections: dict[str, Section]


@dataclass
class Snapshot:
    setting: dict[str, str]
    cases: dict[Key, Expected] = field(default_factory=dict)
    signals: dict[Key, list[str]] = field(default_factory=dict)
    """By dialect and text, each with some cases that always have it."""


def setting_of(environment: Environment) -> dict[str, str]:
    return setting(environment.cluster == "local", environment.time_scale)


def setting(is_local: bool, time_scale: float) -> dict[str, str]:
    """What changes accounts, whatever the operator does."""
    return {"node": "scripted" if is_local else "real", "time scale": f"{time_scale:g}"}


def sections_of(accounts: Sequence[Account]) -> dict[str, Section]:
    found = {}
    for name in dict.fromkeys(name for each in accounts for name in each.sections):
        having = [each.sections[name] for each in accounts if name in each.sections]
        paths = dict.fromkeys(path for each in having for path in each)
        found[name] = {path: frozenset(each.get(path) for each in having) for path in paths}
    return found


def learn(snapshot: Snapshot, samples: Samples, as_races: bool = False) -> Snapshot:
    """Takes the samples in. Races that were known stay known, and cases that did not run stay as they were."""
    for key, sampled in samples.items():
        sections, old = sections_of(sampled.accounts), snapshot.cases.get(key)
        if old and old.digest == sampled.digest:
            # An object that these trials did not see is gone for good only if they saw how things ended.
            ending = sections.get(END)
            for name, section in old.sections.items():
                if name in sections:
                    sections[name] = _with_races(sections[name], section, as_races)
                elif as_races or is_moment(name) or ending is None or None in old.sections.get(END, {}).get(name, ()):
                    sections[name] = section
        snapshot.cases[key] = Expected(sampled.digest, sections)
    _learn_signals(snapshot, samples, as_races)
    return snapshot


def _with_races(new: Section, old: Section, always: bool) -> Section:
    merged = {}
    for path in new | old:
        now, before = new.get(path, ABSENT), old.get(path, ABSENT)
        if (values := now | before if always or now & before else now) != ABSENT:
            merged[path] = values
    return merged


def _learn_signals(snapshot: Snapshot, samples: Samples, as_races: bool) -> None:
    always: dict[Key, list[str]] = {}
    sightings: Counter[Key] = Counter()
    for (dialect, case), sampled in sorted(samples.items()):
        at_rest = [each for each in sampled.accounts if END in each.sections]
        for text in {text for each in sampled.accounts for text in each.signals}:
            witnesses = always.setdefault((dialect, text), [])
            if at_rest and all(text in each.signals for each in at_rest):
                witnesses.append(case)
                sightings[dialect, text] += len(at_rest)
            else:
                sightings[dialect, text] -= _SIGHTINGS_OF_A_RULE
    for (dialect, text), witnesses in list(snapshot.signals.items()):
        ran = [case for case in witnesses if (dialect, case) in samples]
        if ran and (dialect, text) not in always and not as_races:
            del snapshot.signals[dialect, text]
        else:
            witnesses[:] = [case for case in witnesses if case not in ran or case in always.get((dialect, text), ())]
    for signal, witnesses in always.items():
        snapshot.signals.setdefault(
            signal, witnesses[:_MOST_WITNESSES] if sightings[signal] >= _SIGHTINGS_OF_A_RULE else []
        )
