"""The one way to wait: try, pause a little longer each time, and give up at a deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

from conformance.errors import InfrastructureError

T = TypeVar("T")


class _Deadline:
    def __init__(self, seconds: float, first_pause: float, longest_pause: float) -> None:
        self._end = time.monotonic() + seconds
        self._pause, self._longest_pause = first_pause, longest_pause

    def pause(self, at_least: float = 0) -> bool:
        """Sleeps until the next attempt. Returns False at once if there is no time for one."""
        if time.monotonic() + at_least >= self._end:
            return False
        time.sleep(max(self._pause, at_least))
        self._pause = min(self._pause * 1.2, self._longest_pause)
        return True


def until(check: Callable[[], object], seconds: float, longest_pause: float = 0.5) -> bool:
    """Returns whether `check` came true in time."""
    deadline = _Deadline(seconds, 0.02, longest_pause)
    while not check():
        if not deadline.pause():
            return False
    return True


def require(check: Callable[[], object], seconds: float, failure: str, detail: Callable[[], str] = str) -> None:
    """Waits until `check` comes true, or raises an error that reads "`failure` in N s: `detail`"."""
    if not until(check, seconds):
        words = detail()
        raise InfrastructureError(f"{failure} in {seconds:g} s" + (f": {words}" if words else ""))


def retry(action: Callable[[], T], may_repeat: Callable[[InfrastructureError], bool], seconds: float) -> T:
    """Returns what `action` returns, or raises its last error. An error's `retry_after` lengthens the pause."""
    deadline = _Deadline(seconds, 0.2, 2)
    while True:
        try:
            return action()
        except InfrastructureError as error:
            if not (may_repeat(error) and deadline.pause(getattr(error, "retry_after", 0))):
                raise
