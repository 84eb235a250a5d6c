from types import SimpleNamespace

from conformance.operator import faults
from conformance.spec.actions import Fault


def test_repeated_refusals_last_for_their_time_from_the_first_and_for_their_number(monkeypatch):
    clock = SimpleNamespace(now=0, time=lambda: 0)
    clock.monotonic = lambda: clock.now
    monkeypatch.setattr(faults, "time", clock)

    def refused_at(*times):
        book = faults.FaultBook()
        book.arm("ns", Fault(reject="update", resource="pods", status=500, times=2), "pods", lasts=5)
        return [clock.now for clock.now in times if book.rejection("ns", "update", "PUT", "pods")]

    assert refused_at(10, 11, 12, 14, 16) == [10, 11, 12, 14]
    assert refused_at(10, 20, 30) == [10, 20]
