"""Handling SIGINT, SIGTERM and SIGHUP, which stop the work but never the clean-up."""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupts:
    def __init__(self) -> None:
        self.received: str | None = None
        self.wind_down: Callable[[str], None] | None = None  # until this is set, a signal raises KeyboardInterrupt
        self._breaking_off = False

    def break_off(self) -> None:
        """Raises KeyboardInterrupt in the main thread, from any other."""
        self._breaking_off = True
        _thread.interrupt_main()

    def _handle(self, number: int, _: object) -> None:
        if self._breaking_off:
            self._breaking_off = False
            raise KeyboardInterrupt
        if self.received:
            return
        self.received = f"the run was interrupted by {signal.Signals(number).name}"
        if self.wind_down is None:
            raise KeyboardInterrupt
        self.wind_down(self.received)

    @contextmanager
    def handled(self) -> Iterator[None]:
        wanted = set(SIGNALS) if threading.current_thread() is threading.main_thread() else set()  # no other gets any
        if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # under nohup
            wanted.discard(signal.SIGHUP)
        previous = {number: signal.signal(number, self._handle) for number in wanted}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
