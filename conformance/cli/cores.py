"""Sharing work on many files among the machine's cores."""

import os
import signal
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_WORTH_A_PROCESS = 100  # files
_AT_A_TIME = 30


def map_on_cores(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """In order. The function, the items and the results have to be picklable."""
    count = min(os.cpu_count() or 1, len(items) // _WORTH_A_PROCESS)
    if count < 2:
        return list(map(function, items))
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork has all that was imported. Ctrl-C is left to the parent.
    with ProcessPoolExecutor(count, get_context("fork"), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        return list(pool.map(function, items, chunksize=_AT_A_TIME))
