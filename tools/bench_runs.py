"""Timing real commands, and measuring the CPU and memory of their processes."""

import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from conformance.cluster.tools import CONTROL_PLANE
from conformance.errors import ExitCode, InfrastructureError
from conformance.judge.results import INVARIANT_PREFIX
from conformance.operator.panics import last_words
from conformance.store.runs import read_run

CONFORMANCE = (sys.executable, "-m", "conformance")
SAMPLE_SECONDS = 0.5


@dataclass
class Measurement:
    seconds: float
    slowest_case: float = 0
    verdicts: dict[str, int] = field(default_factory=dict)
    harness_mb: float = 0
    """Peak PSS of the command and its descendants, the scripted node included and the control plane not."""
    control_plane_mb: float = 0
    own_cpu: float = 0
    """The CPU seconds of the command's own process."""
    all_cpu: float = 0
    """The same with those of its descendants."""
    cpu_by_program: dict[str, float] = field(default_factory=dict)
    """As last sampled, so each may be short by a fraction of a second."""

    @property
    def cpu_for_each_result(self) -> float:
        return self.all_cpu / sum(number for verdict, number in self.verdicts.items() if verdict != "unsupported")


def time_command(
    argv: Sequence[str | Path], log: Path, exit_codes: Container[int] = (0,), weigh: bool = False
) -> Measurement:
    """Weighing costs CPU, so it is done only where memory is asked for."""
    timing, ended = Measurement(0), threading.Event()
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        began = time.monotonic()
        process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        root = psutil.Process(process.pid)
        threading.Thread(target=_sample, args=(root, timing, ended, weigh), daemon=True).start()
        try:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # its times can be read until it is reaped
            timing.seconds, cpu = time.monotonic() - began, root.cpu_times()
            timing.own_cpu = cpu.user + cpu.system
            timing.all_cpu = timing.own_cpu + cpu.children_user + cpu.children_system
            code = process.wait()
        finally:
            ended.set()
            process.terminate()  # if we were interrupted; a run then cleans up after itself
            process.wait()
    if code not in exit_codes:
        raise InfrastructureError(f"exit code {code}; {log} ends with:\n{last_words(log.read_text(errors='replace'))}")
    return timing


def _sample(root: psutil.Process, timing: Measurement, ended: threading.Event, weigh: bool) -> None:
    cpu: dict[tuple[str, int], float] = {}
    while not ended.wait(SAMPLE_SECONDS):
        megabytes = {True: 0.0, False: 0.0}  # by whether it is the control plane's
        with suppress(psutil.NoSuchProcess):
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.NoSuchProcess, psutil.AccessDenied):  # either means that it has just ended
                    name = process.name()
                    cpu["harness" if process is root else name, process.pid] = sum(process.cpu_times()[:2])
                    megabytes[name in CONTROL_PLANE] += process.memory_full_info().pss / 1e6 if weigh else 0
        timing.harness_mb = max(timing.harness_mb, megabytes[False])
        timing.control_plane_mb = max(timing.control_plane_mb, megabytes[True])
        timing.cpu_by_program = {
            name: round(sum(seconds for (other, _), seconds in cpu.items() if other == name), 1) for name, _ in cpu
        }


def time_run(
    flags: Sequence[str], out: Path, must_pass: bool = False, weigh: bool = False, command: Sequence[str] = CONFORMANCE
) -> Measurement:
    """`conformance run`, from the start of its process to the end. A run that stopped early has no figure."""
    log = out.with_suffix(".log")
    ran = (ExitCode.OK, ExitCode.FAILED, ExitCode.UNJUDGED)
    (out / "results.json").unlink(missing_ok=True)  # a crash must not pass for an earlier run's results
    timing = time_command([*command, "run", *flags, "--out", out], log, ran, weigh)
    if not (out / "results.json").exists() or not (run := read_run(out)).complete:
        raise InfrastructureError(f"the run is incomplete; {log} ends with:\n{last_words(log.read_text())}")
    results = [each for each in run.results if not each.case.startswith(INVARIANT_PREFIX)]
    if must_pass and (others := [f"{each.case}: {each.verdict}" for each in results if each.verdict != "pass"]):
        raise InfrastructureError(f"every case must pass for the time to count, but {', '.join(others)}; see {log}")
    timing.slowest_case = max(each.seconds for each in results)
    timing.verdicts = dict(Counter(each.verdict for each in results))
    return timing
