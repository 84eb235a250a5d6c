"""When a job's own deadline and TTL were due, for drawing. No verdict rests on this."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from conformance.judge.replay import plan_of
from conformance.spec import paths
from conformance.spec.job import MAIN, TERMINAL
from conformance.spec.model import Json
from conformance.spec.plan import Plan


@dataclass(frozen=True)
class Timer:
    name: str
    start: float
    seconds: int


class Timers:
    """Reads along with whatever else reads a timeline, which can be too large to read twice."""

    def __init__(self) -> None:
        self._latest: dict[str, dict[str, Timer]] = {}  # by the job's UID and the policy
        self._began: dict[tuple[str, str], tuple[object, float]] = {}
        self._main = ""

    @property
    def of_the_job(self) -> list[Timer]:
        return list(self._latest.get(self._main, {}).values())

    def following(self, lines: Iterable[Json]) -> Iterator[Json]:
        plan = None
        for line in lines:
            plan = plan or plan_of([line])
            if line["type"] == "submitted" and line["job"] == MAIN:
                self._main = line.get("uid", "")
            elif line["type"] == "object" and plan.dialect.is_kind_of(line["object"]):
                self._note(plan, line["object"], line["t"])
            yield line

    def _note(self, plan: Plan, job: Json, now: float) -> None:
        dialect, uid = plan.dialect, job["metadata"]["uid"]
        states, timers = dialect.states_of(job), self._latest.setdefault(uid, {})
        has_ended = bool(states & TERMINAL)
        name = "ttlSecondsAfterFinished" if has_ended else "activeDeadlineSeconds"
        # A deadline starts again with each new start time, and with each resumption.
        mark = None if has_ended else (dialect.time_of(job, "startTime"), "Suspended" in states)
        if (uid, name) not in self._began or self._began[uid, name][0] != mark:
            self._began[uid, name] = mark, now
        path = next((path for policy, path in dialect.policy.items() if policy == name), "")
        fields = [group.fill(path) for group in plan.groups(MAIN).values()] if "${" in path else [path]
        seconds = next((paths.read(job, each) for each in fields if each.startswith("spec.")), None)
        if isinstance(seconds, int) and (has_ended or "Suspended" not in states):
            timers[name] = Timer(name, self._began[uid, name][1], seconds)
        else:
            timers.pop(name, None)
