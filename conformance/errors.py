"""The failures that reach a user as one message and a fixed exit code."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNJUDGED = 3


class ConformanceError(Exception):
    exit_code: ExitCode = ExitCode.UNJUDGED


class InputError(ConformanceError):
    """A flag or a file is wrong."""

    exit_code = ExitCode.BAD_INPUT


class InfrastructureError(ConformanceError):
    """The cluster, the operator or the machine let us down, so nothing is known."""


class NeedsHarnessError(Exception):
    """A reproduction with kubectl alone cannot do a step. The message says for what it needs the harness."""
