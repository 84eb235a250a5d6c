"""What a program says of itself: the flags in its help, and its last words."""

import os
import re
import subprocess
from collections.abc import Sequence

from conformance.errors import InputError

LOG_LINES = 30
_ANSWER_SECONDS = 60
_CRASH = re.compile(r"^(?:panic: |fatal error: )", re.MULTILINE)


def ask(command: Sequence[str], flag: str) -> subprocess.CompletedProcess[str]:
    # A program that ignores the flag and starts work must not find the user's own cluster.
    env = {**environment(), "KUBECONFIG": os.devnull}
    try:
        return subprocess.run(
            [*command, flag],
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_ANSWER_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot run {' '.join(command)} {flag}: {error}") from error


def environment() -> dict[str, str]:
    """Ours, without what would lead a client to the cluster that we ourselves run in."""
    return {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_SERVICE_")}


def listed_in(help_text: str, args: Sequence[str]) -> list[str]:
    """Those of `args` whose flag the help lists. Go prints one dash where it takes two."""
    flags = set(re.findall(r"(?<![\w-])--?(\w[\w.-]*)", help_text))
    return [arg for arg in args if arg.lstrip("-").partition("=")[0] in flags]


def last_words(log: str) -> str:
    """The head of a Go panic, whose tail is only other goroutines; or else the end of the log."""
    if crash := _CRASH.search(log):
        return "\n".join(log[crash.start() :].splitlines()[:LOG_LINES])
    return "\n".join(log.splitlines()[-LOG_LINES:])
