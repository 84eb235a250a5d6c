"""The verdict on one trial: a fold over its timeline, the same live and afterwards."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from conformance.errors import InputError
from conformance.judge.evaluate import Evaluation, Truth, ruled_out
from conformance.judge.invariants import Invariants
from conformance.judge.results import StepResult, Trial, Verdict
from conformance.judge.seen import seen
from conformance.judge.timeline import Entry, read_timeline
from conformance.judge.world import World
from conformance.spec.conditions import Condition
from conformance.spec.describe import span, step_identity, step_text
from conformance.spec.plan import Plan
from conformance.spec.steps import Step


class Referee:
    """Steps are taken in order. A window closes only on a `close` entry, which vouches that it was fully watched."""

    def __init__(self, plan: Plan, started: float = 0) -> None:
        self.plan = plan
        self.world = World(plan, started)
        self.position = 0
        self.step_start = 0.0
        self._action_start = 0.0
        self._invariants = Invariants(self.world)
        self._passed: list[tuple[float, float]] = []
        self._decision: tuple[Verdict, str, float] | None = None
        self._crash: str | None = None
        self._calls: dict[str, int] = {}
        self._ended = False

    @property
    def decided(self) -> bool:
        return self._decision is not None

    @property
    def step(self) -> Step:
        return self.plan.steps[min(self.position, len(self.plan.steps) - 1)]

    def feed(self, entry: Entry) -> None:
        self.world.apply(entry)
        self._invariants.observe(entry)
        kind = entry["type"]
        self._ended |= kind == "end"
        self._calls = entry["counts"] if kind == "calls" else self._calls
        self._crash = entry["log"] if kind == "crash" else self._crash
        if self.decided:
            return
        current = entry.get("step") == self.position
        if kind in ("abort", "unsupported"):
            self._decide("error" if kind == "abort" else "unsupported", entry["reason"])
        elif kind == "gap":
            self._decide("error", f"a gap in the watch: {entry['reason']}")
        elif kind == "action" and current:
            self._action_start = self.step_start = entry["t"]
        elif kind == "landed" and current:
            self._landed(entry.get("rejected"))
        closing = kind == "close" and current
        while not self.decided and self.step.condition and self._check(self.step.condition, closing):
            self._advance()
            closing = False

    def _landed(self, rejection: str | None) -> None:
        step = self.step
        foreseen = any(
            "Rejected" in (each.job or []) if step.submit else each.patch and step.updates
            for _, each in self.plan.case.conditions()
        )
        if step.expect and not rejection:
            self._decide("fail", "the API server accepted it")
        elif rejection and not (step.expect or foreseen):
            self._decide("error", f"the API server rejected it: {rejection}")
        else:
            self._advance()

    def _check(self, condition: Condition, closing: bool) -> bool:
        """True once the step is met; decides the trial if it cannot be."""
        step, now = self.step, self.world.now
        evaluation = Evaluation(self.world, self.step_start)
        truth = evaluation.holds(condition)
        overdue = now - self.step_start >= step.window
        closing = closing and overdue
        broken: Verdict = "error" if step.given else "fail"
        if step.for_ and truth is bool(step.never):
            what = f"after {span(now - self.step_start)}, {seen(self.world, condition)}"
            # A window stays open for a slow operator, but what is wrong within it may be right after it.
            self._decide(*(("error", f"too slow to tell; {what}") if overdue else (broken, what)))
        elif not step.for_ and truth:
            if not step.not_before or now - self._action_start >= step.not_before:
                return True
            self._decide("fail", f"after only {span(now - self._action_start)}, {seen(self.world, condition)}")
        elif not step.for_ and ruled_out(condition, self.world):
            self._decide(broken, seen(self.world, condition))
        elif closing:
            return self._close(condition, truth, evaluation.doubts, broken)
        return False

    def _close(self, condition: Condition, truth: Truth, doubts: list[str], broken: Verdict) -> bool:
        if truth is None:
            self._decide("error", doubts[-1])
        elif not self.step.for_:
            self._decide(broken, seen(self.world, condition))
        return not self.decided

    def _advance(self) -> None:
        self._passed.append((self.step_start, self.world.now))
        self.position += 1
        self.step_start = self.world.now
        if self.position == len(self.plan.steps):
            self._decide("pass", "")

    def _decide(self, verdict: Verdict, detail: str) -> None:
        self._decision = (verdict, detail, self.world.now)

    def trial(self) -> Trial:
        verdict, detail, end = self._decision or ("error", "the timeline ends here", self.world.now)
        step, position = self.step, self.position
        missed = [index for index, landed in self.world.faults.items() if not landed]
        if self._crash is not None:
            verdict, detail = "fail", f"the operator crashed: {self._crash}"
        elif verdict in ("pass", "fail") and not self._ended:
            verdict, detail = "error", "the timeline was cut off"
        elif verdict in ("pass", "fail") and missed:
            position = missed[0]
            verdict, detail, step = "error", "the fault never landed", self.plan.steps[position]
        trial = Trial(
            verdict=verdict,
            message=detail or "every expectation held",
            variant=self.plan.variant,
            seconds=round(self.world.now, 2),
            steps=self._step_results(verdict, position, end),
            api_calls=self._calls,
        )
        if verdict in ("fail", "error"):
            crashed = self._crash is not None
            trial.expected, trial.seen = "the operator keeps running" if crashed else step_text(step), detail
            trial.step = "the operator crashed" if crashed else self._identity(position)
            trial.line = self.plan.line(min(position, len(self.plan.steps) - 1))
            trial.message = (
                f"expected {trial.expected}; saw: {detail}" if verdict == "fail" else f"{trial.step}: {detail}"
            )
        trial.broken, trial.exercised = self._invariants.conclude()
        return trial

    def _identity(self, position: int) -> str:
        """A step's words, numbered if an earlier step has the same."""
        texts = [step_identity(step) for step in self.plan.steps[: position + 1]]
        repeats = texts.count(texts[-1])
        return texts[-1] + (f" #{repeats}" if repeats > 1 else "")

    def _step_results(self, verdict: Verdict, culprit: int, end: float) -> list[StepResult]:
        times = [*self._passed, (self.step_start, end)]
        results = []
        for position, step in enumerate(self.plan.steps):
            data = {"text": step_text(step), "kind": step.verb if step.condition else "action", "status": "skipped"}
            result = StepResult.model_validate({**data, "line": self.plan.line(position)})
            result.window = step.window if step.condition else None
            if position < len(times):
                result.start, result.end = times[position]
            if position == culprit and verdict in ("fail", "error"):
                result.status = "failed" if verdict == "fail" else "error"
            elif position < len(self._passed):
                result.status = "passed"
            results.append(result)
        return results


def plan_of(entries: list[Entry]) -> Plan:
    return Plan.model_validate(entries[0]["plan"])


def judge(entries: Iterable[Entry], plan: Plan, started: float = 0) -> Trial:
    referee = Referee(plan, started)
    for entry in entries:
        referee.feed(entry)
    return referee.trial()


def judge_file(path: Path) -> tuple[Plan, Trial]:
    entries = read_timeline(path)
    try:
        plan = plan_of(entries)
        return plan, judge(entries, plan, entries[0]["started"])
    except (KeyError, TypeError, ValidationError) as error:
        raise InputError(f"{path}: a damaged timeline ({str(error).splitlines()[0]})") from error
