"""The verdict on one trial: a fold over its timeline, the same live and afterwards."""

from collections.abc import Iterator, Sequence
from functools import partial

from conformance.judge.costs import Costs, Interval
from conformance.judge.entries import (
    Aborted,
    ActionBegan,
    ActionLanded,
    CallsCounted,
    Crashed,
    Ended,
    Entry,
    EventsRead,
    FaultHit,
    Gap,
    Header,
    Lagged,
    NodeDelay,
    StepGiven,
    Submitted,
    Synced,
    Unsupported,
    WindowClosed,
)
from conformance.judge.evaluate import Evaluation, is_a_finding, is_the_operators_fault, role_names, seen, stray_facts
from conformance.judge.invariants import Findings, Invariants
from conformance.judge.moment import Moment
from conformance.judge.observed import Observed
from conformance.judge.refusals import Refusal
from conformance.judge.results import Reason, StepResult, Trial, Verdict
from conformance.judge.slowness import Clock, Timers
from conformance.judge.training import add_training
from conformance.judge.users_job import UsersJob
from conformance.judge.window import Breach, Window
from conformance.spec.conditions import Condition
from conformance.spec.job import MAIN
from conformance.spec.plan import Plan
from conformance.spec.steps import Step, step_identity, step_text
from conformance.spec.timing import span

CRASHED = "crash"  # in place of the identity of a step


class Referee:
    """Steps are taken in order. A window closes only on a `close` entry, which vouches that it was fully watched."""

    def __init__(self, plan: Plan, started: float = 0) -> None:
        self.plan = plan
        self.observed = Observed(plan, started)
        self.clock, self._timers = Clock(), Timers(self.observed)
        self._confirms = False  # that a condition on several kinds really held
        self._moment: Moment | None = None
        self._late_breach: float | None = None  # when a claim broke after the end of its window
        self._is_spoilt = False  # by a timer that did not wait
        self._node_seconds: dict[int, float] = {}  # by step
        self.position = 0
        self.step_start = 0.0
        self._action_start = 0.0
        self._invariants = Invariants(self.observed)
        self._users_job = UsersJob(self.observed)
        self._passed: list[tuple[float, float]] = []
        self._decision: tuple[Verdict, str, float] | None = None
        self._crash: str | None = None
        self._calls: dict[str, int] = {}
        self._timed: dict[str, Interval] = {}
        self.costs = Costs(self.observed)
        self._ended = self._untestable = self._past_expectations = self._missed_given = False
        self._window: Window | None = None
        self._changes: list[str] = []
        self._warnings: list[str] = []
        self._timely_faults: set[int] = set()
        self._last_expectation = max((at for at, step in enumerate(plan.steps) if step.is_expectation), default=0)
        self._begun = -1 if plan.stepwise else len(plan.steps)

    @property
    def decided(self) -> bool:
        return self._decision is not None

    @property
    def passing(self) -> bool:
        return self._decision is not None and self._decision[0] == "pass"

    @property
    def step(self) -> Step:
        return self.plan.steps[min(self.position, len(self.plan.steps) - 1)]

    @property
    def unsettled(self) -> bool:
        """A claim looks false or a condition met, unless a slower watch explains it. A `synced` entry settles that."""
        return bool(self._moment or (self._window and self._window.unsettled))

    @property
    def depends_on_lag(self) -> bool:
        """Could the verdict that is in still change, if the operator turned out to be slow?"""
        is_judged = self._decision is not None and self._decision[0] in ("pass", "fail")
        return self._late_breach is not None or (is_judged and self.plan.shortest_wait is not None)

    def go_on(self, plan: Plan) -> None:
        """Takes further steps after a pass. They are followed rightly, but the verdict needs a new referee."""
        self.plan, self._decision = plan, None
        self.observed.follow(plan)

    def feed(self, entry: Entry) -> None:
        self.observed.apply(entry)
        self._invariants.observe(entry)
        self.clock.note(entry)
        self.costs.observe(entry)
        self._users_job.observe(entry)
        self._note(entry)
        if self.decided:
            return
        self._timers.note(entry)
        is_due = self.observed.now - self.step_start >= self.step.window
        closing = isinstance(entry, WindowClosed) and entry.step == self.position and is_due
        if closing and self.step.for_:
            self._invariants.window_closed(self.step_start)
        if self._window and not isinstance(entry, Gap):
            # Nothing more will come to explain a breach once the trial is over.
            over = closing or isinstance(entry, Aborted | Ended)
            self._watch(entry, self.observed.now if over else entry.until if isinstance(entry, Synced) else -1)
        if self.decided:
            return
        match entry:
            case Aborted():
                self._decide("error", entry.reason)
            case Unsupported():
                self._untestable = entry.untestable
                self._decide("unsupported", entry.reason)
            case Gap():
                self._decide("error", f"a gap in the watch: {entry.reason}")
            case Lagged() if not self.plan.stepwise and (why := self._timers.outrun(self.clock.lag, passed=True)):
                self._give_up_as_slow(why)
            case StepGiven(step=self.position):
                self._begun, self.step_start = self.position, entry.t
            case ActionBegan(step=self.position):
                self._action_start = self.step_start = entry.t
            case ActionLanded(step=self.position):
                self._landed(Refusal.on(entry))
        while not self.decided and self.position <= self._begun and (condition := self.step.condition):
            if not self._check(condition, entry, closing):
                return
            self._advance()
            closing = False

    def _note(self, entry: Entry) -> None:
        """Keeps the facts that matter even when they come after the verdict."""
        match entry:
            case Header():
                self._confirms = entry.confirms
            case NodeDelay():
                self._node_seconds[entry.step] = entry.seconds
            case Ended():
                self._ended = True
            case Aborted() if self.plan.stepwise and self.passing:  # the test ended before its last line
                self._decide("error", entry.reason)
            case CallsCounted():
                self._calls = entry.counts
            case Crashed():
                self._crash = entry.log
            case Submitted():
                self._changes += entry.changes
            case EventsRead():
                self._warnings += [each["message"] for each in entry.items if each.get("type") == "Warning"]
            case ActionBegan() if entry.step > self._last_expectation:
                self._past_expectations = True
            case FaultHit() if self._hit_in_time(entry):
                self._timely_faults.add(entry.step)

    def _hit_in_time(self, hit: FaultHit) -> bool:
        if hit.at is None:
            return not self._past_expectations
        return len(self._passed) <= self._last_expectation or hit.at <= self._passed[self._last_expectation][1]

    def _landed(self, refusal: Refusal | None) -> None:
        step = self.step
        if step.expect and not refusal:
            self._decide("fail", "the API server accepted it")
        elif refusal and (refusal.flaw or not (step.expect or self.plan.foresees_refusal(step))):
            what = f"{refusal.flaw or 'the API server rejected it'}: {refusal.text}"
            self._decide("fail" if is_the_operators_fault(refusal, step, self.plan) else "error", what)
        else:
            self._advance()

    def _check(self, condition: Condition, entry: Entry, closing: bool) -> bool:
        """Returns True once the step is met, and decides the trial if it cannot be."""
        step, now = self.step, self.observed.now
        if moment := self._moment:
            moment.feed(entry)
            if not (closing or (isinstance(entry, Synced) and entry.until >= moment.t)):
                return False
            self._moment = None
            if Evaluation(moment.observed, self.step_start).is_met(condition):
                return self._is_in_time(condition, moment.t)
        if step.for_ and self._window is None:
            self._window = Window(self.observed, self._breach, entry)
            self._watch(None, -1)
        if step.for_ and (self.decided or not closing):
            return False
        evaluation = Evaluation(self.observed, self.step_start, lasting=bool(step.for_))
        truth = evaluation.is_met(condition, denied=bool(step.never))
        if self._window and self._window.doubt:
            self._decide("error", f"after {span(self._window.doubt.t - self.step_start)}, {self._window.doubt.seen()}")
        elif truth and step.eventually and self._confirms and not closing and condition.reads_several_kinds:
            self._moment = Moment(self.observed)
        elif truth:
            return self._is_in_time(condition, now)
        elif not step.for_ and (evaluation.is_ruled_out(condition) or (closing and truth is False)):
            blamed = not step.given or is_a_finding(condition, self.observed, self.plan.steps[: self.position])
            self._missed_given = not blamed
            self._decide("fail" if blamed else "error", seen(self.observed, condition))
        elif closing:
            self._decide("error", (evaluation.doubts or [seen(self.observed, condition)])[-1])
        return False

    def _is_in_time(self, condition: Condition, met_at: float) -> bool:
        step, after = self.step, met_at - self._action_start
        if step.not_before and after < step.not_before:
            self._decide("fail", f"after only {span(after)}, {seen(self.observed, condition)}")
        elif step.eventually and self._confirms and (woken := self._timers.woken(condition, self.clock.lag)):
            self._give_up_as_slow(woken)
        elif step.measure:
            self._timed[step.measure] = Interval(self._action_start, met_at)
        return not self.decided

    def _give_up_as_slow(self, why: str) -> None:
        self._is_spoilt = True
        self._decide("error", why)

    def _breach(self, observed: Observed) -> Breach | None:
        condition, evaluation = self.step.condition, Evaluation(observed, self.step_start, lasting=True)
        assert condition
        truth = evaluation.is_met(condition, denied=bool(self.step.never))
        if truth is False:
            return Breach(observed.now, partial(seen, observed, condition), certain=True)
        if truth is None and evaluation.unknowable:
            return Breach(observed.now, lambda: evaluation.unknowable[-1], certain=False)
        return None

    def _watch(self, entry: Entry | None, complete_until: float) -> None:
        assert self._window
        breach = self._window.breach(self.observed.now, -1)  # first, as this entry may be too late to explain it
        if entry and not breach:
            self._window.feed(entry)
        if breach := breach or self._window.breach(self.observed.now, complete_until):
            what = f"after {span(breach.t - self.step_start)}, {breach.seen()}"
            if self._timers.has_restarted(self.step_start + self.step.window / self.plan.slowed, breach.t):
                return self._decide("error", f"too slow to tell, as a container has restarted since; {what}", breach.t)
            self._late_breach = breach.t if breach.t - self.step_start >= self.step.window else None
            self._decide("error" if self.step.given else "fail", what, breach.t)

    def _too_slow(self, verdict: Verdict, detail: str) -> str | None:
        """Why the operator or the node was too slow for this verdict to mean anything, if it was."""
        if self._crash is not None or verdict == "unsupported":
            return None
        if (at := self._late_breach) is not None:
            # A window stays open for a slow operator, but what is wrong within it may be right after it.
            is_beyond = at >= self.clock.end(self.step_start, self.step.window, before=at)
            if is_beyond or self.plan.changes_with_time or self.step.given:
                return detail
        shortest = self.plan.shortest_wait
        if self._is_spoilt or (self._confirms and self._missed_given and shortest and shortest < self.observed.now):
            return detail
        is_judged = verdict != "error" or self._missed_given
        return self._timers.outrun(self.clock.lag, verdict == "pass") if is_judged else None

    def _advance(self) -> None:
        self._passed.append((self.step_start, self.observed.now))
        self.position += 1
        self.step_start, self._window = self.observed.now, None
        if self.position == len(self.plan.steps):
            self._decide("pass", "")

    def _decide(self, verdict: Verdict, detail: str, at: float | None = None) -> None:
        self._decision = verdict, detail, self.observed.now if at is None else at
        self._window = self._moment = None
        self._users_job.decided(verdict, self.step, self.step_start)

    def trial(self) -> Trial:
        observed = self.observed
        verdict, detail, end = self._decision or ("error", "the timeline ends here", observed.now)
        step, position = self.step, self.position
        missed = [index for index in observed.faults if index not in self._timely_faults]
        if too_slow := self._too_slow(verdict, detail):
            verdict, detail = "error", f"too slow to tell; {too_slow}"
            position = min(position, len(self.plan.steps) - 1)
        elif self._crash is not None:
            verdict, detail = "fail", f"the operator crashed: {self._crash}"
        elif verdict in ("pass", "fail") and not self._ended:
            verdict, detail = "error", "the timeline was cut off"
        elif verdict in ("pass", "fail") and missed:
            position = missed[0]
            late = "the fault landed only after the last expectation"
            verdict, detail, step = (
                "error",
                late if observed.faults[position] else "the fault never landed",
                self.plan.steps[position],
            )
        elif (
            verdict in ("fail", "error")
            and self._warnings
            and observed.uids
            and not (observed.pods(MAIN) or observed.obstacle)
        ):
            detail += f"; the last warning event: {self._warnings[-1]}"
        notes = list(role_names(observed))
        if self.plan.slowed != 1:
            notes.append(f"run again with the case's times multiplied by {self.plan.slowed:g}")
        if verdict == "pass":
            notes += self._overruns()
            notes += dict.fromkeys(fact for alias in observed.uids for fact in stray_facts(observed.strays(alias)))
        trial = Trial(
            verdict=verdict,
            message=detail or "every expectation held",
            variant=self.plan.variant,
            seconds=round(observed.now, 2),
            steps=self._step_results(verdict, position, end),
            lag=self.clock.lag,
            slowed=self.plan.slowed,
            reason=Reason.TOO_SLOW if too_slow else self._reason(verdict),
            api_calls=self._calls,
            measurements={name: round(end - start, 2) for name, (start, end) in self._timed.items()},
            changes=list(dict.fromkeys(self._changes)),
            untestable=verdict == "unsupported" and self._untestable,
        )
        if verdict in ("fail", "error"):
            crashed = self._crash is not None
            trial.expected, trial.seen = "the operator keeps running" if crashed else step_text(step), detail
            trial.step = "the operator crashed" if crashed else _numbered([*map(step_identity, self._up_to(position))])
            trial.step_id = CRASHED if crashed else _numbered([each.identity for each in self._up_to(position)])
            trial.line = self.plan.line(min(position, len(self.plan.steps) - 1))
            trial.message = (
                f"expected {trial.expected}; saw: {detail}" if verdict == "fail" else f"{trial.step}: {detail}"
            )
        if notes and verdict != "unsupported":
            trial.message += f" ({'; '.join(notes)})"
            trial.seen += f" ({'; '.join(notes)})" if trial.seen else ""
        self.costs.annotate(trial, self._timed)
        if verdict == "fail" and self.plan.case.instead and self._crash is None:
            trial.message += f"; instead, {self.plan.case.instead}"
            trial.seen += f"; instead, {self.plan.case.instead}"
        if observed.reports:
            add_training(trial, observed)
        findings = self.findings()
        trial.broken, trial.signatures = findings.broken, findings.signatures
        trial.exercised = sorted(findings.exercised)
        return self._users_job.annotate(trial)

    def findings(self) -> Findings:
        return self._invariants.conclude()

    def _overruns(self) -> Iterator[str]:
        """Both times of each `eventually` that was met only after its window's own length."""
        for position, (start, end) in enumerate(self._passed):
            step, node = self.plan.steps[position], self._node_seconds.get(position, 0)
            if step.eventually and end - start > step.window and not self.plan.metered:
                why = [f"{span(node)} of that were the node's"] if node else []
                why += [f"the operator was up to {span(self.clock.lag)} behind"] if self.clock.lag else []
                took = f"line {self.plan.line(position)} took {span(end - start)} of its {span(step.window)}"
                yield ", ".join([took, *why])

    def _reason(self, verdict: Verdict) -> Reason | None:
        if self._crash is not None:
            return Reason.DID_NOT_START if self.step.effects.operator in ("upgrade", "rollback") else Reason.CRASH
        if verdict == "unsupported":
            return Reason.SET_UP if self._untestable else Reason.NOT_IN_API
        return None

    def _up_to(self, position: int) -> Sequence[Step]:
        return self.plan.steps[: position + 1]

    def _step_results(self, verdict: Verdict, culprit: int, end: float) -> list[StepResult]:
        times = [*self._passed, (self.step_start, end)]
        results = []
        for position, step in enumerate(self.plan.steps):
            data = {"text": step_text(step), "kind": step.verb if step.condition else "action", "status": "skipped"}
            result = StepResult.model_validate({**data, "line": self.plan.line(position)})
            result.window = step.window if step.condition else None
            result.node_seconds = self._node_seconds.get(position, 0)
            if position < len(times):
                result.start, result.end = times[position]
            if position == culprit and verdict in ("fail", "error"):
                result.status = "failed" if verdict == "fail" else "error"
            elif position < len(self._passed):
                result.status = "passed"
            results.append(result)
        return results


def _numbered(names: list[str]) -> str:
    """The last name, with its number if an earlier one is the same."""
    repeats = names.count(names[-1])
    return names[-1] + (f" #{repeats}" if repeats > 1 else "")
