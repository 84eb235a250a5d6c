"""A timeline as lanes of spans, for drawing."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from conformance.judge.observed import Observed, Pod, Tracked
from conformance.judge.referee import plan_of
from conformance.judge.timeline import Entry
from conformance.spec.conditions import MAIN, TERMINAL
from conformance.spec.model import Json


@dataclass
class Span:
    start: float
    end: float
    state: str  # a job's: Created or a reported state; a pod's: its phase, Restarting or Terminating
    detail: str


@dataclass
class Lane:
    label: str
    kind: Literal["job", "pod"]
    spans: list[Span] = field(default_factory=list)
    deleted_at: float | None = None


@dataclass(frozen=True)
class Mark:
    t: float
    kind: str  # action, fault, gap or crash
    text: str


@dataclass(frozen=True)
class History:
    lanes: list[Lane]
    marks: list[Mark]
    logs: dict[str, str]
    events: list[Json]
    namespace: str
    end: float


_MARK_TEXT = {"action": "text", "fault": "text", "gap": "reason", "crash": "log"}


def history(entries: list[Entry]) -> History:
    observed = Observed(plan_of(entries))
    end = entries[-1]["t"]
    lanes: dict[str, Lane] = {}
    texts: dict[str, str] = {}
    for entry in entries:
        observed.apply(entry)
        if entry["type"] == "log" and entry.get("text"):
            texts[entry["uid"]] = entry["text"] + ("\n[truncated]" if entry.get("truncated") else "")
        if entry["type"] == "object" and (entry["object"]["kind"] == "Pod" or observed.is_job(entry["object"])):
            tracked = observed.objects[entry["object"]["metadata"]["uid"]]
            lane = lanes.setdefault(tracked.uid, Lane(tracked.name, "pod" if isinstance(tracked, Pod) else "job"))
            _extend(lane, entry["t"], end, None if tracked.deleted else _state(observed, tracked))
    ordered = []
    for alias, uid in observed.uids.items():
        prefix = "" if alias == MAIN else f"{alias}: "
        if uid in lanes:
            lanes[uid].label = f"{prefix}job"
            ordered.append(lanes[uid])
        numbers: Counter[str] = Counter()
        for pod in sorted(observed.pods(alias), key=lambda pod: (pod.role, pod.index or 0)):
            numbers[pod.label] += 1
            lanes[pod.uid].label = prefix + pod.label + (f" #{numbers[pod.label]}" if numbers[pod.label] > 1 else "")
            ordered.append(lanes[pod.uid])
    return History(
        ordered,
        [
            Mark(each["t"], each["type"], each[_MARK_TEXT[each["type"]]])
            for each in entries
            if each["type"] in _MARK_TEXT
        ],
        {lanes[uid].label: text for uid, text in texts.items()},
        [item for each in entries if each["type"] == "events" for item in each["items"]],
        entries[0]["namespace"],
        end,
    )


def _state(observed: Observed, tracked: Tracked) -> tuple[str, str]:
    if isinstance(tracked, Pod):
        backing_off = tracked.live and "CrashLoopBackOff" in tracked.summary
        state = "Terminating" if tracked.terminating else "Restarting" if backing_off else tracked.phase
        return state, tracked.summary
    states = observed.plan.dialect.states_of(tracked.raw)
    shown = sorted(states & TERMINAL or states - {"Running"} or states) or ["Created"]
    return shown[0], " and ".join(sorted(states)) or "Created"


def _extend(lane: Lane, now: float, end: float, state: tuple[str, str] | None) -> None:
    if lane.spans:
        if (lane.spans[-1].state, lane.spans[-1].detail) == state:
            return
        lane.spans[-1].end = now
    if state:
        lane.spans.append(Span(now, end, *state))
    else:
        lane.deleted_at = now
