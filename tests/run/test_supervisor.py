"""The desk and its supervisor, with a stand-in for the operator, the API server and the trials."""

from types import SimpleNamespace

import pytest
from scripts import UP, plan_for

from conformance.cluster import readiness
from conformance.cluster.api import ApiError
from conformance.cluster.waiting import until
from conformance.judge.results import Trial
from conformance.run.desk import Desk
from conformance.run.supervisor import Supervisor
from conformance.run.tickets import Ticket

PASSED = Trial(verdict="pass", message="")
ETCD_IS_DOWN = ApiError("GET /readyz", 500, "[+]ping ok\n[-]etcd failed: reason withheld")


class Setting:
    def __init__(self):
        self.log = self.refusal = None
        api = SimpleNamespace(open=self.answer)
        cluster = SimpleNamespace(kubeconfig="none", connect=lambda: api)
        operator = SimpleNamespace(proxy=None, watched=False, death=lambda: self.log, start=self.start)
        self.desk = Desk(SimpleNamespace(run_id="r", time_scale=1, cluster=cluster), operator, {}, 1)
        self.supervisor = Supervisor(self.desk, lambda: None, print)
        plan = plan_for([UP, {"eventually": {"job": "Failed"}}])
        self.desk.enqueue([Ticket(plan, "one"), Ticket(plan, "two")], last=True)

    def start(self):
        self.log = None

    def answer(self, *_, **__):
        if self.refusal:
            raise self.refusal
        return SimpleNamespace(drain_conn=lambda: None)

    def drain(self):
        while assignment := self.desk.claim():
            self.desk.finish(assignment.number, PASSED)


@pytest.fixture
def setting(monkeypatch):
    monkeypatch.setattr(readiness, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(readiness, "_PROBE_SECONDS", 0.01)
    yield (setting := Setting())
    setting.supervisor.stop()


@pytest.mark.parametrize("error", [BrokenPipeError(), SystemExit(1)])
def test_a_failing_progress_callback_ends_the_run_and_loses_no_outcome(setting, error):
    def show(*_):
        raise error

    setting.desk.on_outcome = show
    setting.drain()
    assert (sorted(setting.desk.outcomes), setting.desk.outcomes["one"]) == (["one", "two"], PASSED)
    assert repr(error) in setting.supervisor.problems[0]


def test_an_invariant_broken_before_a_crash_outlasts_the_retry(setting):
    desk, first = setting.desk, setting.desk.claim()
    setting.log = "panic"
    assert until(lambda: desk.seats[first.number].abort, 30)
    desk.finish(first.number, Trial(verdict="error", message="the operator died", broken={"invariant/x": "two pods"}))
    setting.drain()
    outcome = desk.outcomes["one"]
    assert (outcome.verdict, list(outcome.broken), outcome.exercised) == ("pass", ["invariant/x"], ["invariant/x"])


@pytest.mark.parametrize("log", [None, "leader election lost"])
@pytest.mark.parametrize(
    ("refusal", "words"), [(ETCD_IS_DOWN, "etcd has not"), (ApiError("", 0, ""), "API server has")]
)
def test_a_frozen_control_plane_is_named_and_the_operator_is_not(setting, refusal, words, log):
    setting.refusal, setting.log = refusal, log
    assert until(lambda: setting.desk.cancelled, 30)
    [problem] = setting.supervisor.problems
    assert words in problem and "operator" not in problem


@pytest.mark.parametrize("refusal", [ApiError("", 403, "forbidden"), ApiError("", 500, "[-]shutdown failed")])
def test_a_refused_probe_is_no_trouble(setting, refusal):
    setting.refusal = refusal
    assert readiness.Readiness(setting.desk.venue.cluster.connect(), 1).await_answer() is None
