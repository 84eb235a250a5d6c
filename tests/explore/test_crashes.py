import json
import threading
from types import SimpleNamespace

from conformance.explore.model import TTL, Group, Move, Scenario
from conformance.explore.profile import profile_of
from conformance.explore.runner import MOST_SUSPECTS, ScenarioRunner, signature
from conformance.judge.referee import Referee
from conformance.spec.dialect import load_dialect

PANIC = "panic: nil\ngoroutine {} [running]:\npytorch.(*PyTorchJobReconciler).{}(0x{})\n\tjob.go:332"


def test_a_signature_tells_places_apart_and_not_occasions():
    assert signature(PANIC.format(7, "Cleanup", "2dd1f?")) == signature(PANIC.format(433, "Cleanup", "aa"))
    assert signature(PANIC.format(7, "Cleanup", "aa")) != signature(PANIC.format(7, "Create", "aa"))


def test_the_kind_that_a_crash_names_is_tried_first_and_only_for_the_crash(tmp_path):
    scheduler = SimpleNamespace(lock=threading.RLock(), cancelled=None, add=(interrupted := []).extend)
    profiles = {name: profile_of(load_dialect(name)) for name in ("tfjob", "pytorchjob")}
    runner = ScenarioRunner(scheduler, profiles, tmp_path, 1)
    moves = (Move("submit"), Move("exit", "leader", 1))
    futures = [
        runner.run(Scenario(name, (Group("leader"),), moves, ((TTL, 6),))) for name in ["pytorchjob", *["tfjob"] * 4]
    ]
    for moment, request in enumerate(interrupted):  # the PyTorchJob changed least recently
        change = {"type": "object", "t": moment, "object": {"kind": request.plan.dialect.kind}}
        lines = [{"type": "header", "t": 0, "format": 1, "started": 0}, change]
        (tmp_path / request.evidence).mkdir(parents=True)
        (tmp_path / request.evidence / "timeline.jsonl").write_text("".join(json.dumps(each) + "\n" for each in lines))
    slots = [SimpleNamespace(request=each) for each in interrupted]
    suspects = [request for [request] in scheduler.after_crash(slots, PANIC.format(7, "Cleanup", "aa"))]
    assert [each.evidence for each in suspects] == [interrupted[n].evidence for n in (0, 4, 3)][:MOST_SUSPECTS]
    assert suspects[0].plan.waiting_seconds < interrupted[0].plan.waiting_seconds
    scheduler.on_outcome(suspects[0], suspects[0].unrun("pass", ""))
    assert futures[0].result(0).trial.verdict == "error"  # no rule was checked, so it must not count as a pass


def test_a_refused_move_leaves_the_scenario_unjudged(tmp_path):
    scheduler = SimpleNamespace(lock=threading.RLock(), cancelled=None, add=(requests := []).extend)
    runner = ScenarioRunner(scheduler, {"job": profile_of(load_dialect("job"))}, tmp_path, 1)
    future = runner.run(Scenario("job", (Group("worker"),), (Move("submit"), Move("scale", number=2))))
    referee = Referee(requests[0].plan, 0)
    refused = referee.trial().model_copy(update={"verdict": "fail", "message": "the API server rejected it"})
    scheduler.on_outcome(requests[0], refused)
    assert (future.result(0).trial.verdict, future.result(0).trial.message) == ("error", refused.message)
