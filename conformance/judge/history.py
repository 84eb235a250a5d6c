"""A timeline as lanes of spans, for drawing."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from conformance.judge.entries import (
    ActionBegan,
    ActionLanded,
    Changed,
    Crashed,
    Entry,
    EventsRead,
    FaultHit,
    Gap,
    LogRead,
    PanicsRead,
    parse,
)
from conformance.judge.observed import Observed
from conformance.judge.replay import plan_of
from conformance.judge.tracked import Pod, Tracked
from conformance.spec.actions import STOPPING
from conformance.spec.conditions.claim import odd_first
from conformance.spec.job import MAIN, TERMINAL
from conformance.spec.model import Json
from conformance.spec.plan import Plan

MOST_LANES = 24  # of jobs and pods together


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
    left_out: int = 0  # jobs and pods that have no lane, as there are too many and they are like others


def history(lines: Iterable[Json]) -> History:
    header = next(lines := iter(lines))
    observed = Observed(plan_of([header]))
    entries: list[Entry] = []  # but for the changes to objects
    lanes: dict[str, Lane] = {}
    texts: dict[str, str] = {}
    for entry in map(parse, lines):
        observed.apply(entry)
        if not isinstance(entry, Changed):
            entries.append(entry)
        if isinstance(entry, LogRead) and entry.text:
            texts[entry.uid] = entry.text + ("\n[truncated]" if entry.truncated else "")
        if isinstance(entry, Changed) and (entry.kind == "Pod" or observed.is_job(entry.object)):
            tracked = observed.objects[entry.uid]
            lane = lanes.setdefault(tracked.uid, Lane(tracked.name, "pod" if isinstance(tracked, Pod) else "job"))
            _extend(lane, entry.t, None if tracked.deleted else _state(observed, tracked))
    unread, shown = {}, _name_lanes(observed, lanes)
    for pod in (pod for uid in shown if isinstance(pod := observed.objects[uid], Pod) and uid not in texts):
        unread[lanes[pod.uid].label] = _why_no_log(pod, observed.logs.get(pod.uid))
    drawn = [lanes[uid] for uid in shown] + _downtime(observed.plan, entries)
    for lane in (each for each in drawn if each.spans and each.deleted_at is None):
        lane.spans[-1].end = observed.now
    return History(
        drawn,
        list(_marks(observed.plan, entries)),
        {lanes[uid].label: text for uid, text in texts.items()},
        unread,
        [item for each in entries if isinstance(each, EventsRead) for item in each.items],
        _why_no_events(observed, entries),
        header["namespace"],
        observed.now,
        [item for each in entries if isinstance(each, PanicsRead) for item in each.items],
        len(lanes) - len(shown) if len(lanes) > MOST_LANES else 0,
    )


def _name_lanes(observed: Observed, lanes: dict[str, Lane]) -> list[str]:
    """Labels the lanes, and returns in order those to draw: of many, the ones that went otherwise than most."""
    ordered = []
    for alias, uid in observed.uids.items():
        prefix = "" if alias == MAIN else f"{alias}: "
        if uid in lanes:
            lanes[uid].label = f"{prefix}job"
            ordered.append(uid)
        numbers: Counter[str] = Counter()
        for pod in sorted(observed.pods(alias), key=lambda pod: (pod.role, pod.index or 0)):
            numbers[pod.label] += 1
            lanes[pod.uid].label = prefix + pod.label + (f" #{numbers[pod.label]}" if numbers[pod.label] > 1 else "")
            ordered.append(pod.uid)

    def course(uid: str) -> Hashable:
        return lanes[uid].kind, frozenset(each.state for each in lanes[uid].spans), lanes[uid].deleted_at is None

    kept = set(odd_first(ordered, course)[:MOST_LANES])
    return [uid for uid in ordered if uid in kept]


def _marks(plan: Plan, entries: list[Entry]) -> Iterator[Mark]:
    """The mark of an action says what came of it, where the API server refused it or should have."""
    was_refused = {each.step: each.rejected is not None for each in entries if isinstance(each, ActionLanded)}
    for entry in entries:
        match entry:
            case ActionBegan(step=at, text=text):
                step = plan.steps[at]
                if step.action and at in was_refused and (step.expect or was_refused[at]):
                    text = f"{step.action.text()}: the API server {'refused' if was_refused[at] else 'accepted'} it"
                yield Mark(entry.t, entry.type, text)
            case FaultHit(text=text) | Gap(reason=text) | Crashed(log=text):
                yield Mark(entry.t, entry.type, text)


def _downtime(plan: Plan, entries: list[Entry]) -> list[Lane]:
    """The operator's lane. It is down from when a stop has been done until it is at work again."""
    lane = Lane("operator", "operator")
    for entry in entries:
        if isinstance(entry, ActionBegan | ActionLanded) and (action := plan.effects[entry.step].operator):
            lane.spans = lane.spans or [Span(0, 0, "Running", "Running")]
            if isinstance(entry, ActionLanded) or action not in (*STOPPING, "start"):  # an upgrade is both
                is_down = isinstance(entry, ActionBegan) or action in STOPPING
                _extend(lane, entry.t, ("Down", f"Down ({action})") if is_down else ("Running", "Running"))
    return [lane] if lane.spans else []


def _why_no_events(observed: Observed, entries: list[Entry]) -> str:
    lists = [each.items for each in entries if isinstance(each, EventsRead)]
    if not lists:
        return "The events could not be read when the trial ended."
    if any(event["object"].startswith(f"{observed.plan.dialect.kind}/") for events in lists for event in events):
        return ""
    return "No event about the job had arrived when the trial ended. An operator's events can lag in a busy run."


def _why_no_log(pod: Pod, read: LogRead | None) -> str:
    if read:
        return f"could not be read: {read.error}" if read.error is not None else "the pod printed nothing"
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


def _extend(lane: Lane, now: float, state: tuple[str, str] | None) -> None:
    if lane.spans:
        if (lane.spans[-1].state, lane.spans[-1].detail) == state:
            return
        lane.spans[-1].end = now
    if state:
        lane.spans.append(Span(now, now, *state))
    else:
        lane.deleted_at = now
