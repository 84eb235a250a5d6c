"""How a tool that the Makefile runs ends."""

import sys
from collections.abc import Callable

from conformance.errors import ConformanceError


def exit_with(tool: Callable[[], int]) -> None:
    try:
        sys.exit(tool())
    except ConformanceError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
