"""Windows, `settle` and the lag, on a clock and a cluster that the test moves."""

import heapq
import itertools
from types import SimpleNamespace

import pytest
import yaml
from scripts import Script

from conformance.errors import InfrastructureError
from conformance.judge.entries import Aborted, ActionLanded, Sampled, parse
from conformance.kube import waiting
from conformance.spec.timing import USUAL
from conformance.trial import active, answers, recorder, sentinel, windows
from conformance.trial.active import ActiveTrial, DecidedError
from conformance.trial.lag import CHANGED, ENDED, NEW, USUAL_EVENTS, Lag, deletion_of
from conformance.trial.recorder import Recorder

NEVER_FAILS = "{never: {job: Failed}, for: 2s}"
SUCCEEDS = "eventually: {job: Succeeded}"


class Sentinel(sentinel.Sentinel):
    """Gives every sort of event once a second, and is answered as `lags` says at that time."""

    def __init__(self, world, lags):
        super().__init__(None, SimpleNamespace(dialect=world.script.plan.dialect, is_served=lambda: True), USUAL, 1)
        self._world, self._lags, self._next = world, lags, 0

    def keep_measuring(self, deleted=()):
        world = self._world
        if world.now >= self._next:
            self._next = world.now + 1
            for event in USUAL_EVENTS:
                probe, lag = self.lag.send(event, world.now), self._lags(event, world.now - world.began)
                if lag < USUAL.canary:
                    world.after(lag, lambda probe=probe: setattr(probe, "answered", world.now))
                else:
                    world.after(USUAL.canary, lambda probe=probe: setattr(probe, "given_up", True))


class Trial(ActiveTrial):
    def pause(self, done, seconds, needs_pods=False):
        self.setup.world.sleep(max(seconds, 0.01))
        self.poll()
        if self.recorder.referee.decided:
            raise DecidedError
        return bool(done())


class World:
    def __init__(self, path, monkeypatch, steps, lags, job, metered=False):
        self.now = self.began = 1000.0
        self._due, self._order = [], itertools.count()
        fake = SimpleNamespace(monotonic=lambda: self.now, time=lambda: self.now, sleep=self.sleep)
        for module in (active, answers, recorder, sentinel, waiting):
            monkeypatch.setattr(module, "time", fake)
        self.script = Script(*steps, job=job and yaml.safe_load(job))
        self.script.plan = self.script.plan.model_copy(update={"metered": metered})
        self.recorder = Recorder(path, self.script.plan, "ns")
        lag_of = lags if callable(lags) else lambda event, _: 0.05 if event == NEW else lags
        setup = SimpleNamespace(
            world=self,
            timing=USUAL,
            sentinels={self.script.plan.dialect.name: Sentinel(self, lag_of)},
            operator=SimpleNamespace(proxy=None),
            neighbours=SimpleNamespace(needed_by=lambda _: []),
            nodes=SimpleNamespace(lost=()),
        )
        slot = SimpleNamespace(asked=0, under_way=True, crash=None, abort=None, namespace="ns")
        self.trial, self._played = Trial(setup, slot, self.recorder), 1
        self.trial.meter = SimpleNamespace(sample=Sampled)
        self._play(self.script)

    def _play(self, script):
        for entry in script.entries[self._played :]:
            entry.get("object", {}).get("metadata", {})["resourceVersion"] = str(next(self._order) + 1)
            self.recorder.add(parse(entry))
        self._played = len(script.entries)

    def after(self, seconds, act):
        heapq.heappush(self._due, (self.now + seconds, next(self._order), act))

    def at(self, seconds, change):
        self.after(seconds, lambda: self._play(change(self.script)))
        return self

    def sleep(self, seconds):
        end = self.now + seconds
        while self._due and self._due[0][0] <= end:
            self.now, _, act = heapq.heappop(self._due)
            act()
        self.now = end

    def run(self):
        referee, logs = self.recorder.referee, SimpleNamespace(read_for=lambda *_, **__: None)
        try:
            while not referee.decided:
                if action := referee.step.action:
                    action.perform(self.trial)
                    self.recorder.add(ActionLanded(step=referee.position))
                else:
                    windows.watch_window(self.trial, referee.position, referee.step, logs)
        except DecidedError:
            pass
        except InfrastructureError as error:
            self.recorder.add(Aborted(reason=str(error)))
        if referee.depends_on_lag:
            answers.await_lag(self.trial)
        self.recorder.close()
        return self.recorder.trial()


@pytest.fixture
def world(tmp_path, monkeypatch):
    return lambda *steps, lags=0.05, job=None, **more: World(
        tmp_path / "timeline", monkeypatch, steps, lags, job, **more
    )


def test_a_prompt_operator_keeps_a_window_near_its_length(world):
    trial = world(NEVER_FAILS).run()
    assert trial.verdict == "pass" and 2 <= trial.seconds < 2.5


@pytest.mark.parametrize("lag", [1.5, 4, 10, 25])
def test_a_late_wrong_status_fails_though_new_jobs_are_served_at_once(world, lag):
    assert world(NEVER_FAILS, lags=lag).at(lag + 1, lambda s: s.job("Failed")).run().verdict == "fail"


@pytest.mark.parametrize("lag", [1.5, 4, 10])
def test_a_window_stays_open_through_every_pass_of_a_slow_operator(world, lag):
    slow = world(NEVER_FAILS, lags=lag).at(lag, lambda s: s.job("Running")).at(2 * lag, lambda s: s.job("Restarting"))
    assert slow.at(3 * lag, lambda s: s.job("Failed")).run().verdict == "fail"


@pytest.mark.parametrize("slow_event", USUAL_EVENTS)
def test_any_one_slow_sort_of_event_holds_the_window(world, slow_event):
    slow = world(NEVER_FAILS, lags=lambda event, _: 8 if event == slow_event else 0.05)
    assert slow.at(8, lambda s: s.job("Failed")).run().verdict == "fail"


def test_an_operator_that_stalls_just_as_the_window_opens_is_waited_for(world):
    stalls = world("wait: 5s", NEVER_FAILS, lags=lambda _, t: 0.05 if t < 5 else max(17 - t, 0.05))
    assert stalls.at(17, lambda s: s.job("Failed")).run().verdict == "fail"


@pytest.mark.parametrize("lag", [4, 10])
def test_a_slow_correct_operator_passes_and_the_result_says_why_it_took_so_long(world, lag):
    slow = world(SUCCEEDS, lags=lag).at(lag, lambda s: s.job("Running")).at(2 * lag, lambda s: s.job("Restarting"))
    trial = slow.at(3 * lag, lambda s: s.job("Succeeded")).run()
    assert (trial.verdict, trial.lag) == ("pass", lag)
    assert f"took {3 * lag}s of its 10s, the operator was up to {lag}s behind" in trial.message


@pytest.mark.parametrize(("succeeds_at", "verdict"), [(12.9, "pass"), (15, "fail")])
def test_a_prompt_operators_passes_add_three_lags_to_an_eventually(world, succeeds_at, verdict):
    busy = world(SUCCEEDS, lags=1)
    for seconds in (2, 4, 6, 8):
        busy.at(seconds, lambda s: s.job("Running"))
    assert busy.at(succeeds_at, lambda s: s.job("Succeeded")).run().verdict == verdict


@pytest.mark.parametrize(("succeeds_at", "verdict"), [(55, "pass"), (70, "fail")])
def test_a_slow_operator_has_time_for_the_try_that_refusals_put_off(world, succeeds_at, verdict):
    refused = world("fault: {reject: update, resource: job/status, status: 409, times: 3}", SUCCEEDS, lags=6)
    refused.recorder.add(ActionLanded(step=1))
    for seconds in (1, 2, 3.5, 9):
        refused.at(seconds, lambda s: s.add("fault", step=1, text="rejected"))
    assert refused.at(succeeds_at, lambda s: s.job("Succeeded")).run().verdict == verdict


def test_a_prompt_operator_may_finish_what_it_began_as_the_time_ran_out(world):
    busy = world(SUCCEEDS, lags=1)
    for seconds in (2, 4, 6, 8, 12.5, 13.5):
        busy.at(seconds, lambda s: s.job("Running"))
    assert busy.at(14.5, lambda s: s.job("Succeeded")).run().verdict == "pass"


@pytest.mark.parametrize("lag", [0.05, 4, 10])
def test_an_operator_that_has_answered_and_done_nothing_fails(world, lag):
    assert world(SUCCEEDS, lags=lag).run().verdict == "fail"


@pytest.mark.parametrize(("step", "verdict"), [(NEVER_FAILS, "error"), ("settle: main", "error"), (SUCCEEDS, "fail")])
def test_an_operator_that_never_answers_a_pods_end_is_not_acquitted(world, step, verdict):
    deaf = world(step, SUCCEEDS, lags=lambda event, _: 99 if event == ENDED else 0.05)
    assert deaf.run().verdict == verdict


@pytest.mark.parametrize("step", [NEVER_FAILS, SUCCEEDS])
def test_with_no_answer_at_all_nothing_is_known(world, step):
    assert world(step, lags=lambda *_: 99).run().verdict == "error"


def test_an_ignored_change_spoils_no_trial_that_made_none(world):
    assert world(NEVER_FAILS, lags=lambda event, _: 99 if event == CHANGED else 0.05).run().verdict == "pass"


@pytest.mark.parametrize(("step", "verdict"), [(NEVER_FAILS, "pass"), (SUCCEEDS, "fail")])
def test_an_operator_that_never_rests_cannot_keep_a_window_open(world, step, verdict):
    looping = world(step)
    for tick in range(1, 400):
        looping.at(tick / 20, lambda s: s.job("Running"))
    trial = looping.run()
    assert trial.verdict == verdict and trial.seconds < 14


@pytest.mark.parametrize("lag", [1.5, 10])
def test_settle_ends_only_after_the_operators_last_pass(world, lag):
    slow = world("settle: main", "{always: {job: Running}, for: 1s}", lags=lag)
    slow.at(lag, lambda s: s.job("Restarting")).at(2 * lag, lambda s: s.job("Running"))
    assert slow.run().verdict == "pass"


@pytest.mark.parametrize(("on_term", "verdict"), [("ignore", "fail"), ("143", "pass")])
def test_the_clock_stops_for_a_slow_node_and_not_for_a_grace_period(world, on_term, verdict):
    stopping = {"deletionTimestamp": "soon", "deletionGracePeriodSeconds": 16, "on_term": on_term}
    node = world(SUCCEEDS).at(1, lambda s: s.pod("Running", **stopping)).at(17, lambda s: s.gone("p1"))
    trial = node.at(18, lambda s: s.job("Succeeded")).run()
    assert trial.verdict == verdict
    if verdict == "pass":
        assert 15.5 < trial.steps[1].node_seconds < 16.5
        assert "took 18s of its 10s" in trial.message and "of that were the node's" in trial.message


@pytest.mark.parametrize(("lag", "verdict"), [(0.05, "pass"), (4, "error")])
def test_a_termination_that_the_operator_may_have_missed_is_no_pass(world, lag, verdict):
    trial = world(NEVER_FAILS, lags=lag, job="roles: {leader: {onTerm: ignore, gracePeriod: 2}}").run()
    assert (trial.verdict, trial.reason == "too-slow") == (verdict, verdict == "error")


@pytest.mark.parametrize(
    ("code", "lag", "shown", "verdict"),
    [("1", 1, 0.5, "pass"), ("1", 4, 1, "error"), ("1", 4, 6, "pass"), ("143", 4, 1, "pass")],
)
def test_an_exit_code_that_was_gone_before_the_operator_looked_is_no_pass(world, code, lag, shown, verdict):
    stopping = world(NEVER_FAILS, lags=lag)
    stopping.at(0.5, lambda s: s.pod("Failed", on_term=code, deletionTimestamp="2026-01-01T00:00:00Z"))
    stopping.at(0.5 + shown, lambda s: s.gone("p1"))
    assert stopping.run().verdict == verdict


def answered(lag, event, sent, seconds):
    lag.send(event, sent).answered = sent + seconds


def test_a_slow_answer_is_remembered_for_a_while_and_then_forgotten():
    lag = Lag(USUAL)
    answered(lag, ENDED, 100, 4)
    answered(lag, ENDED, 105, 0.5)
    assert (lag.seconds(120), lag.seconds(130)) == (4, 0.5)


def test_a_slow_answer_to_a_deletion_counts_only_for_trials_that_had_one():
    lag = Lag(USUAL)
    answered(lag, deletion_of("Service"), 100, 8)
    assert (lag.seconds(110), lag.seconds(110, [deletion_of("Service")])) == (0, 8)


def test_an_event_that_went_unanswered_says_nothing_of_a_later_time():
    lag = Lag(USUAL)
    lag.send(ENDED, 100).given_up = True
    assert (lag.is_ignored(ENDED), lag.is_ignored(ENDED, since=99), lag.is_ignored(ENDED, since=300)) == (
        True,
        True,
        False,
    )


def test_only_lag_beyond_the_operators_best_holds_new_trials_back():
    lag = Lag(USUAL)
    answered(lag, NEW, 100, 5)
    lag.send(NEW, 106)
    assert (lag.is_backlogged(112), lag.is_backlogged(114)) == (False, True)


TWENTY = "roles: {worker: {replicas: 20}}"


@pytest.mark.parametrize(("made", "verdict", "seconds"), [(20, "pass", 60), (19, "fail", 67)])
def test_a_metered_window_runs_only_from_the_last_progress(world, made, verdict, seconds):
    slow = world("eventually: {pod: worker, created: 20}", job=TWENTY, metered=True)
    for index in range(made):
        slow.at(3 * (index + 1), lambda s, index=index: s.pod("Running", f"p{index}", "worker", index))
    trial = slow.run()
    assert trial.verdict == verdict and seconds <= trial.seconds < seconds + 1


def test_an_operator_that_only_writes_does_not_hold_a_metered_window_open(world):
    looping = world("eventually: {quiet: 3s}", job=TWENTY, metered=True)
    for second in range(1, 200):
        looping.at(second, lambda s: s.job("Running"))
    trial = looping.run()
    assert trial.verdict == "fail" and trial.seconds < 30


@pytest.mark.parametrize(("backlog", "verdict"), [(100, "pass"), (1000, "error")])
def test_a_silent_operator_with_a_backlog_is_not_blamed(world, backlog, verdict):
    behind = world(SUCCEEDS, job=TWENTY, metered=True).at(backlog, lambda s: s.job("Succeeded"))
    behind.trial.sentinel.canary.is_served = lambda: behind.now > behind.began + backlog
    assert behind.run().verdict == verdict
