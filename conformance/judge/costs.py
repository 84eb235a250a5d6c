"""What a metered trial cost: its pods over time, the operator's requests, and what held each timed step back."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from typing import NamedTuple

from pydantic_core import to_json

from conformance.judge.entries import Changed, Entry, Sampled
from conformance.judge.observed import Observed
from conformance.judge.results import Trial
from conformance.judge.tracked import Pod
from conformance.spec.conditions.claim import REQUESTS

# Who uses the machine's CPU.
OPERATOR, API_SERVER, CONTROLLERS, HARNESS = "operator", "API server", "controllers", "harness"
OTHERS, IDLE = "other programs", "idle"

MOST_POINTS = 300
_FULL = 0.8  # of a rate limit, a core or the machine
_MIB = 2**20


def is_write(call: str) -> bool:
    """Events do not count: a client sends them late, merges them, and drops them when there are many."""
    method, _, resource = call.partition(" ")
    return method in ("POST", "PUT", "PATCH", "DELETE") and resource != "events"


class Interval(NamedTuple):
    start: float
    end: float


class Costs:
    """Follows a timeline beside the referee."""

    def __init__(self, observed: Observed) -> None:
        self._observed, self._plan = observed, observed.plan
        self.pod_changed_at = 0.0
        self._samples: list[Sampled] = []
        self._pods: dict[str, set[str]] = {name: set() for name in ("created", "existing", "running")}
        self._lines: dict[str, list[tuple[float, float]]] = {name: [(0, 0)] for name in self._pods}
        self._largest = 0

    def observe(self, entry: Entry) -> None:
        if isinstance(entry, Sampled):
            self._samples.append(entry)
        elif isinstance(entry, Changed) and self._plan.metered:
            self._largest = max(self._largest, len(to_json(entry.object)))
            if isinstance(pod := self._observed.objects[entry.uid], Pod):
                self.pod_changed_at = entry.t
                self._count(pod)

    def _count(self, pod: Pod) -> None:
        counted = {"created": True, "existing": not pod.deleted, "running": pod.live and pod.phase == "Running"}
        for name, pods in self._pods.items():
            if counted[name] != (pod.uid in pods):
                pods ^= {pod.uid}
                self._lines[name].append((self._observed.now, len(pods)))

    def annotate(self, trial: Trial, timed: dict[str, Interval]) -> None:
        if not self._samples:
            return
        last, found = self._samples[-1], trial.measurements
        trial.series |= {f"pods: {name}": thinned(line) for name, line in self._lines.items()}
        trial.bottlenecks = {name: self._bottleneck(each) for name, each in timed.items()}
        trial.api_calls = last.calls or {}
        found |= {"pods": self._plan.pods, "jobs": len(self._observed.uids)}
        found["largest_object_kib"] = round(self._largest / 1024, 1)
        if API_SERVER in last.cpu and (used := sum(n for who, n in last.cpu.items() if who not in (OTHERS, IDLE))):
            found["harness_cpu_share"] = round(last.cpu[HARNESS] / used, 2)
        found |= self._peak("harness_memory_mib", HARNESS)
        # Until the operator has come to rest, how much it has done is a matter of luck.
        final = self._plan.steps[-1].condition
        if trial.verdict == "pass" and final and REQUESTS in final.reads.kinds:
            found |= self._peak("operator_memory_mib", OPERATOR) | self._requests(last)
            found |= {"operator_cpu_seconds": last.cpu[OPERATOR]} if OPERATOR in last.cpu else {}

    def _peak(self, name: str, who: str) -> dict[str, float]:
        peak = max(each.memory.get(who, 0) for each in self._samples)
        return {name: round(peak / _MIB)} if peak else {}

    def _requests(self, last: Sampled) -> dict[str, float]:
        if last.calls is None:
            return {}
        calls, conflicts = Counter(last.calls), last.sums.get("conflicts", 0)
        totals: dict[str, float] = {
            "requests": calls.total(),
            "writes": sum(number for call, number in calls.items() if is_write(call)) - conflicts,
            # A client renews its watches every few minutes, whichever trial is running.
            "reads": sum(number for call, number in calls.items() if call.startswith(("GET", "LIST"))),
        }
        totals |= {"traffic_kib": last.sums["bytes"] / 1024} if "bytes" in last.sums else {}
        per_pod = {f"{name}_per_pod": round(total / max(self._plan.pods, 1), 2) for name, total in totals.items()}
        return per_pod | {"conflicts": conflicts}

    def _bottleneck(self, step: Interval) -> str:
        times = [each.t for each in self._samples]
        first = self._samples[max(bisect_right(times, step.start) - 1, 0)]
        last = self._samples[min(bisect_left(times, step.end), len(times) - 1)]
        nearly_all = _FULL * (last.t - first.t) or math.inf
        sent = sum((last.calls or {}).values()) - sum((first.calls or {}).values())
        if last.rate_limit and sent >= last.rate_limit * nearly_all:
            return "rate limit"
        cpu = {who: seconds - first.cpu.get(who, 0) for who, seconds in last.cpu.items()}
        whole = sum(cpu.values())
        cpu.pop(IDLE, None)
        # The harness is one thread at a time, and so may an operator be.
        stuck = [who for who in (HARNESS, OPERATOR) if cpu.get(who, 0) >= nearly_all]
        if stuck or sum(cpu.values()) > _FULL * whole:
            return max(stuck or cpu, key=cpu.__getitem__)
        waited = (last.sums.get("microseconds", 0) - first.sums.get("microseconds", 0)) / 1e6
        return API_SERVER if waited >= nearly_all else "none"


def thinned(line: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Keeps the last point of each slice of time, so that every level that lasted is still there."""
    if len(line) <= MOST_POINTS or not line[-1][0]:
        return line[-MOST_POINTS:]
    slices = {int(t / line[-1][0] * (MOST_POINTS - 2)): (t, value) for t, value in line[1:]}
    return [line[0], *slices.values()]
