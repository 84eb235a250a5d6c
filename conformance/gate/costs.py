"""The gate on cost. It reads counts and memory, which are steady from run to run, and never a time."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from conformance.judge.results import Result
from conformance.store.baseline import Cost, Costs

GROWTH = "growth"  # in place of a variant: the power of the size by which a total grows, 1 being linear
_MEMORY = "operator_memory_mib"
# For each measurement that is gated, the share of it and the amount that are allowed on top of the most that was seen.
_MARGINS = {
    "writes_per_pod": (0.25, 0.1),
    "reads_per_pod": (0.25, 0.1),
    "traffic_kib_per_pod": (0.5, 2),
    _MEMORY: (0.25, 10),
}
_GROWTH_MARGIN = 0.25

Samples = dict[str, dict[str, list[float]]]  # by variant and measurement, a value for each repeat


class Excess(NamedTuple):
    variant: str
    name: str
    value: float
    known: Cost


def samples_of(result: Result) -> Samples:
    found: Samples = defaultdict(lambda: defaultdict(list))
    sizes = {}
    for trial in (each for each in result.trials if each.verdict == "pass" and not result.is_invariant):
        for name in (each for each in _MARGINS if each in trial.measurements):
            found[trial.variant][name].append(trial.measurements[name])
            sizes[trial.measurements.get("pods") or 1] = trial.variant
    if len(sizes) > 1:
        small, large = found[sizes[min(sizes)]], found[sizes[max(sizes)]]
        for name in (each for each in large if each in small and each != _MEMORY):
            least = _MARGINS[name][1]  # so that next to nothing does not seem to grow
            ratio = (median(large[name]) + least) / (median(small[name]) + least)
            found[GROWTH][name] = [round(1 + math.log(ratio, max(sizes) / min(sizes)), 2)]
    return {variant: dict(values) for variant, values in found.items()}


def excesses(result: Result, known: Costs) -> Iterator[Excess]:
    """Yields the costs that were over their limits in every repeat."""
    for variant, values in samples_of(result).items():
        for name, cost in known.get(variant, {}).items():
            if name in values and min(values[name]) > cost.limit:
                yield Excess(variant, name, min(values[name]), cost)


def learnt(result: Result, known: Costs) -> Costs:
    """Returns the costs with this result's. A limit stays as it is while the cost is as near as that allows."""
    costs = {variant: dict(each) for variant, each in known.items()}
    for variant, values in samples_of(result).items():
        for name, seen in values.items():
            old = costs.setdefault(variant, {}).get(name)
            if old and all(abs(each - old.usual) <= old.limit - old.usual for each in seen):
                continue
            share, amount = _MARGINS[name]
            limit = max(seen) * (1 + share) + amount + max(seen) - min(seen)
            limit = max(1, *seen) + _GROWTH_MARGIN if variant == GROWTH else limit
            costs[variant][name] = Cost(usual=round(median(seen), 2), limit=round(limit, 2))
    return costs
