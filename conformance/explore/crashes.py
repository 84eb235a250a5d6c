"""A short cut to the scenario that crashed the operator.

The scheduler would run every interrupted trial again, in ever smaller groups. A case is worth that, but a generated
scenario is not: only the likeliest few run again, each alone, and the scheduler still decides which is guilty.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from conformance.errors import InputError
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.trial.requests import TrialRequest

MOST_SUSPECTS = 3


def likeliest(interrupted: Sequence[TrialRequest], log: str, out: Path) -> list[TrialRequest]:
    def likelihood(request: TrialRequest) -> tuple[bool, float]:
        # A stack trace tends to name the kind whose controller it came from.
        return request.plan.dialect.kind in log, _last_job_change(out, request)

    return sorted(interrupted, key=likelihood, reverse=True)[:MOST_SUSPECTS]


def signature(log: str) -> str:
    """The same for two crashes in one place, whatever their addresses, times and goroutines."""
    return re.sub(r"0x[0-9a-f]+\??|\d+|\s", "", log)


def _last_job_change(out: Path, request: TrialRequest) -> float:
    """A dead operator writes nothing, so the job that changed last is the one that it was working on."""
    try:
        entries = read_timeline(out / request.evidence / FILE_NAME)
    except InputError:
        return 0
    kind = request.plan.dialect.kind
    times = [each["t"] for each in entries if each["type"] == "object" and each["object"]["kind"] == kind]
    return float(entries[0]["started"] + times[-1]) if times else 0
