"""Polling with a limit."""

import time
from collections.abc import Callable


def until(check: Callable[[], object], seconds: float) -> bool:
    """Whether `check` came true in time. It is asked often at first, then twice a second."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not check():
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.2, 0.5)
    return True
