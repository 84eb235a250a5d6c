"""Letting a decided trial come to rest, and saving every object that its namespaces have held.

A verdict comes at a racy moment: the operator may be halfway through its answer to the last step.
"""

import json
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from conformance import ownfiles
from conformance.judge.entries import AtRest, Changed
from conformance.judge.timeline import OBJECTS_NAME
from conformance.redaction.redactor import Redactor
from conformance.redaction.shapes import credentials_in
from conformance.spec.model import Json
from conformance.trial.active import ActiveTrial
from conformance.trial.all_kinds import AllKindsWatch, Change
from conformance.trial.answers import answers_since


def record(trial: ActiveTrial, all_kinds: AllKindsWatch, folder: Path) -> None:
    trial.recorder.leave_the_referee()
    is_at_rest = _await_rest(trial, all_kinds) and not _timer_ran_out(trial)
    entries = list(_entries(trial, all_kinds.seen(trial.namespaces)))
    all_kinds.forget(trial.namespaces)
    if is_at_rest and all_kinds.blind_at < trial.recorder.monotonic(0):
        entries.append(AtRest(t=round(trial.recorder.now(), 3)).line())
    lines = (
        json.dumps(each, separators=(",", ":")) + "\n" for each in without_credentials(entries, trial.recorder.redactor)
    )
    ownfiles.claim(folder / OBJECTS_NAME).write_text("".join(lines), "utf-8")


def _await_rest(trial: ActiveTrial, all_kinds: AllKindsWatch) -> bool:
    """Waits until nothing has changed for a while, and the operator has answered sentinel jobs since."""
    timing, slot, began = trial.timing, trial.slot, time.monotonic()
    patience = timing.eventually
    while not (slot.abort or slot.crash or slot.will_ask or trial.operator_down):  # others would wait for this one
        changes = (each.at for each in all_kinds.seen(trial.namespaces) if each.object["kind"] != "Event")
        changed = max(trial.recorder.monotonic(trial.recorder.changed_at), *changes, 0)
        trial.poll()
        is_answered, now = not answers_since(trial, changed - trial.recorder.monotonic(0)), time.monotonic()
        allowance = trial.recorder.referee.clock.allowance
        # Longer than the second for which the Job controller batches changes; and a case may hold a pod back for good.
        stillness = timing.catch_up if trial.node_delay() else timing.reordering
        if is_answered and now - changed >= max(stillness, allowance):
            return True
        if allowance > timing.prompt or trial.sentinel.lag.is_backlogged(now):
            patience = timing.overtime  # it is the machine that is slow, and not the job that is restless
        if now - began > patience:
            break
        time.sleep(timing.tick)
    return False


def _timer_ran_out(trial: ActiveTrial) -> bool:
    """Whether one did after the verdict. On a quicker run it would not have yet."""
    then, now = trial.recorder.referee.observed, trial.recorder.look(trial.observed.fork)
    reached = {state for alias in now.uids for state in now.states(alias) - then.states(alias)}
    return trial.plan.has_timer and not reached.isdisjoint({"Failed", "Deleted"})


def _entries(trial: ActiveTrial, changes: list[Change]) -> Iterator[Json]:
    """Only a job's status is the operator's work, and most versions of a pod differ in nothing else."""
    latest: dict[str, object] = {}
    for each in changes:
        item, zero = each.object, trial.recorder.monotonic(0)
        kept = {key: value for key, value in item.items() if key != "status" or trial.observed.is_job(item)}
        kept["metadata"] = {key: value for key, value in item["metadata"].items() if key != "resourceVersion"}
        if each.event == "DELETED" or latest.get(item["metadata"]["uid"]) != kept:
            latest[item["metadata"]["uid"]] = kept
            yield Changed(t=round(each.at - zero, 3), event=each.event, object=kept).line()


def without_credentials(entries: list[Json], known: Redactor) -> list[Json]:
    clean: list[Json] = _Remembering(known.values.union(credentials_in(entries))).json(entries)
    return clean


class _Remembering(Redactor):
    """Searches each text once: an operator's SSH key has dozens of spellings to look for."""

    def __init__(self, values: Iterable[str]) -> None:
        super().__init__(values)
        self._done: dict[str, str] = {}

    def text(self, text: str) -> str:
        if text not in self._done:
            self._done[text] = super().text(text)
        return self._done[text]
