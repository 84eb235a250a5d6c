"""A timeline as lanes of spans, for drawing."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from conformance.judge.observed import Observed, Pod, Tracked
from conformance.judge.referee import plan_of
from conformance.judge.timeline import Entry
from conformance.spec.actions import STOPPING
from conformance.spec.conditions import MAIN, TERMINAL
from conformance.spec.model import Json
from conformance.spec.plan import Plan


@dataclass
class Span:
    start: float
    end: float
    state: str  # a job's: Created or a reported state; a pod's: its phase, Restarting or Terminating
    detail: str


@dataclass
class Lane:
    label: str
    kind: Literal["job", "pod", "operator"]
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
    unread: dict[str, str]  # why there is no log, for each of the other pods
    events: list[Json]
    missing_events: str  # why there is none from the operator, if so
    namespace: str
    end: float
    panics: list[Json] = field(default_factory=list)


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
    ordered, unread = [], {}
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
            if pod.uid not in texts:
                unread[lanes[pod.uid].label] = _why_no_log(pod, observed.logs.get(pod.uid))
    landed = {each["step"]: each for each in entries if each["type"] == "landed"}
    return History(
        ordered + _downtime(observed.plan, entries),
        [_mark(observed.plan, each, landed) for each in entries if each["type"] in _MARK_TEXT],
        {lanes[uid].label: text for uid, text in texts.items()},
        unread,
        [item for each in entries if each["type"] == "events" for item in each["items"]],
        _why_no_events(observed, entries),
        entries[0]["namespace"],
        end,
        [item for each in entries if each["type"] == "panics" for item in each["items"]],
    )


def _mark(plan: Plan, entry: Entry, landed: dict[int, Entry]) -> Mark:
    """An action says what came of it, where the API server refused it or should have."""
    text = entry[_MARK_TEXT[entry["type"]]]
    if entry["type"] == "action" and (outcome := landed.get(entry["step"])):
        step = plan.steps[entry["step"]]
        if step.action and (step.expect or "rejected" in outcome):
            text = f"{step.action.text()}: the API server {'refused' if 'rejected' in outcome else 'accepted'} it"
    return Mark(entry["t"], entry["type"], text)


def _downtime(plan: Plan, entries: list[Entry]) -> list[Lane]:
    """From when a stop has been done until the operator is at work again. An upgrade is both in one step."""
    lane, end = Lane("operator", "operator"), entries[-1]["t"]
    for entry in (each for each in entries if each["type"] in ("action", "landed")):
        if action := plan.effects[entry["step"]].operator:
            lane.spans = lane.spans or [Span(0, end, "Running", "Running")]
            if entry["type"] == "landed" or action not in (*STOPPING, "start"):
                is_down = entry["type"] == "action" or action in STOPPING
                _extend(lane, entry["t"], end, ("Down", f"Down ({action})") if is_down else ("Running", "Running"))
    return [lane] if lane.spans else []


def _why_no_events(observed: Observed, entries: list[Entry]) -> str:
    lists = [each["items"] for each in entries if each["type"] == "events"]
    if not lists:
        return "The events could not be read when the trial ended."
    if any(event["object"].startswith(f"{observed.plan.dialect.kind}/") for events in lists for event in events):
        return ""
    return "No event about the job had arrived when the trial ended. An operator's events can lag in a busy run."


def _why_no_log(pod: Pod, read: Entry | None) -> str:
    if read:
        return f"could not be read: {read['error']}" if "error" in read else "the pod printed nothing"
    if pod.deleted:
        return "the pod was deleted, and its log with it"
    return "the pod never started" if pod.phase == "Pending" else "not read; only the logs of a trial's last pods are"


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
