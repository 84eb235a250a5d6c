"""Sampling what the operator, the cluster and the harness have used since a trial began."""

import gc
import os
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conformance.cluster import local
from conformance.judge.costs import API_SERVER, CONTROLLERS, HARNESS, IDLE, OPERATOR, OTHERS
from conformance.judge.entries import Sampled
from conformance.kube.rest import resource_path
from conformance.kube.waiting import until
from conformance.operator.ledger import CLUSTER_WIDE
from conformance.trial.canary import Canary
from conformance.trial.setup import Setup

_PROC = Path("/proc")  # without it, CPU and memory are not measured
_WHOSE = {local.ETCD: API_SERVER, local.API_SERVER: API_SERVER, local.NODE: HARNESS}


def private_memory(pid: int) -> int:
    """Returns the resident bytes that no file backs. The kernel drops the others at will, such as the program's own."""
    resident, of_files = map(int, (_PROC / f"{pid}/statm").read_bytes().split()[1:3])
    return (resident - of_files) * os.sysconf("SC_PAGE_SIZE")


class Meter:
    """Metered trials run one at a time, so all that is used meanwhile, and every cluster-wide request, is theirs."""

    def __init__(self, setup: Setup, namespaces: list[str], started: float) -> None:
        self._setup, self._namespaces, self._started = setup, namespaces, started
        self._ticks: dict[int, tuple[str, int]] = {}  # by process, kept after it has ended
        self._first = self._totals()

    def sample(self) -> Sampled:
        operator, now, first = self._setup.operator, self._totals(), self._first
        cpu = {who: round(seconds - first.cpu.get(who, 0), 2) for who, seconds in now.cpu.items()}
        found = Sampled(cpu=cpu, memory=now.memory, rate_limit=None if operator.tuning else operator.spec.rate_limit)
        if operator.ledger:
            found.calls = dict(Counter(now.calls) - Counter(first.calls))
            found.sums = dict(Counter(now.sums) - Counter(first.sums))
            at, found.wrote = operator.ledger.last_write(*self._namespaces)
            found.wrote_at = max(round(at - self._started, 3), 0)
        return found

    def _totals(self) -> Sampled:
        found = Sampled()
        if ledger := self._setup.operator.ledger:
            ledger.refresh()
            found.calls, found.sums = (each(CLUSTER_WIDE, *self._namespaces) for each in (ledger.calls, ledger.sums))
        with suppress(OSError):
            found.cpu, found.memory = self._use_of_the_machine()
        return found

    def _use_of_the_machine(self) -> tuple[dict[str, float], dict[str, int]]:
        ticks, memory = Counter[str](), Counter[str]()
        for pid, who in self._processes().items():
            with suppress(OSError):  # it has just ended
                fields = (_PROC / f"{pid}/stat").read_bytes().rpartition(b")")[2].split()
                self._ticks[pid] = who, int(fields[11]) + int(fields[12])
                memory[who] += private_memory(pid)
        for who, used in self._ticks.values():
            ticks[who] += used
        machine = [int(each) for each in (_PROC / "stat").read_bytes().split(maxsplit=9)[1:9]]
        ticks[IDLE] = machine[3] + machine[4]
        ticks[OTHERS] = sum(machine) - ticks.total()
        return {who: used / os.sysconf("SC_CLK_TCK") for who, used in ticks.items()}, memory

    def _processes(self) -> dict[int, str]:
        operator = self._setup.operator
        whose = _WHOSE | ({local.CONTROLLERS: OPERATOR} if operator.spec.built_in else {})
        found = {pid: whose.get(name, CONTROLLERS) for name, pid in local.processes(self._setup.cluster).items()}
        found |= {pid: CONTROLLERS if at else OPERATOR for at, pid in enumerate(operator.processes()) if pid}
        return found | {os.getpid(): HARNESS}


def await_calm(setup: Setup, canary: Canary, is_cancelled: Callable[[], object]) -> None:
    """Waits until the last metered trial's pods have gone, and the operator has finished with them."""
    ledger, timing = setup.operator.ledger, setup.timing

    def is_calm() -> bool:
        if ledger:
            ledger.refresh()
            if time.time() - ledger.last_write(*setup.draining)[0] < timing.reordering:
                return False
        left = (setup.api.get(resource_path("v1", "pods", each), limit=1)["items"] for each in setup.draining)
        return not any(left) and canary.is_served()

    until(lambda: not setup.draining or is_cancelled() or is_calm(), timing.drain)
    setup.draining.clear()
    gc.collect()  # what that trial saw is in cycles, which a run seldom looks for
