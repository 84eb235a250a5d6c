"""Polling with a limit."""

import time
from collections.abc import Callable


def until(check: Callable[[], object], seconds: float, longest_pause: float = 0.5) -> bool:
    """Whether `check` came true in time. It is asked often at first, then less often."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while not check():
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.2, longest_pause)
    return True
