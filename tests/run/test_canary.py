import queue
import time

import pytest

from conformance.run.canary import Canary, Reaction
from conformance.spec.dialect import load_dialect
from conformance.spec.timing import USUAL


class Counted(Canary):
    def __init__(self):
        self.sent = queue.Queue()
        super().__init__(None, load_dialect("job"), "ns", "image", None, USUAL)

    def send(self, seconds):
        reaction = Reaction(time.monotonic(), time.monotonic())
        self.sent.put(reaction)
        return reaction


@pytest.fixture
def canary():
    canary = Counted()
    yield canary
    canary.close()


def test_another_trials_job_stands_in_for_a_canary(canary):
    now = time.monotonic()
    canary.witness(Reaction(now - 1, now))
    assert canary.since(now - 60) == Reaction(now - 1, now)
    assert canary.sent.empty()


@pytest.mark.parametrize(
    ("sent", "took"), [(-61, 1.5), (-59, USUAL.prompt + 1)], ids=["sent before the window", "answered late"]
)
def test_a_job_that_proves_nothing_leaves_it_to_a_canary(canary, sent, took):
    now = time.monotonic()
    canary.witness(Reaction(now + sent, now + sent + took))
    assert canary.since(now - 60) is None
    assert canary.sent.get(timeout=30).sent >= now


def test_a_window_does_not_wait_for_ever_on_other_trials(canary):
    now = time.monotonic()
    canary.witness(Reaction(now - 0.1, now))
    while canary.since(now) is None:
        assert time.monotonic() < now + 30
        time.sleep(0.1)
    assert canary.sent.get_nowait().sent >= now
