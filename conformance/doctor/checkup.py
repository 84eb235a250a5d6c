"""The findings of one check-up, printed as they come."""

from collections.abc import Callable

from rich.console import Console

from conformance.errors import ConformanceError, ExitCode
from conformance.report.terminal import print_fact, say
from conformance.report.text import count


class CannotTellError(Exception):
    """The check found nothing wrong, and cannot say that all is well."""


class Checkup:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._problems: list[ConformanceError] = []

    def check(self, subject: str, look: Callable[[], str], remedy: str = "") -> bool:
        """Shows what `look` returns or raises. An error that names its own remedy needs none here."""
        try:
            self._show("ok", "green", subject, look())
        except CannotTellError as doubt:
            self._show("warning", "yellow", subject, str(doubt))
        except ConformanceError as error:
            self._problems.append(error)
            self._show("PROBLEM", "bold red", subject, str(error) + (f"\nRemedy: {remedy}" if remedy else ""))
            return False
        return True

    @property
    def is_clear(self) -> bool:
        return not self._problems

    def note(self, text: str) -> None:
        say(self._console, (f"{'':8}{text}", "dim"))

    def conclude(self) -> ExitCode:
        """Prints the conclusion, and returns the code with which the run would stop."""
        if not self._problems:
            say(self._console, ("Nothing found that would stop this run.", "bold green"))
            return ExitCode.OK
        say(self._console, (f"This run cannot work: {count(len(self._problems), 'problem')}.", "bold red"))
        return min(problem.exit_code for problem in self._problems)

    def _show(self, mark: str, style: str, subject: str, text: str) -> None:
        print_fact(self._console, (f"{mark:8}", style), f"{subject}: {text}")
