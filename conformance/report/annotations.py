"""GitHub Actions workflow commands, which put the gate's findings on a pull request."""

import os
from collections.abc import Iterator
from pathlib import Path

from conformance.gate.standing import Gate, label
from conformance.report import your_job
from conformance.report.differences import sentence, where
from conformance.report.text import printable
from conformance.report.wording import explanation, heading
from conformance.store.secrets import redact

_MOST_DIFFERENCES = 10  # GitHub shows no more for a step


def annotations(gate: Gate) -> Iterator[str]:
    for result in gate.to_explain:
        title = f"{heading(gate, result).capitalize()}: {your_job.with_caveat(label(result), result)}"
        yield _command(title, explanation(gate, result), result.file, result.line)
    for stale in gate.stale:
        assert gate.baseline
        yield _command("Stale baseline", stale.advice, gate.baseline.path, stale.entry.line)
    for each in gate.differences[:_MOST_DIFFERENCES]:
        assert gate.run.snapshot
        yield _command("Difference from the snapshot", f"{sentence(each)}\n{where(each, True)}", gate.run.snapshot.path)
    for obstacle in gate.obstacles:
        yield _command("Problem with the run", obstacle)


def _command(title: str, message: str, file: str = "", line: int | None = None) -> str:
    properties = {"title": title}
    # GitHub can place an annotation only on a file of the repository, which a shipped case is not.
    if os.path.isfile(file) and (path := Path(file).absolute()).is_relative_to(Path.cwd()):
        properties |= {"file": path.relative_to(Path.cwd()).as_posix(), "line": str(line or 1)}
    listed = (f"{key}={_escape(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::error {','.join(listed)}::{_escape(message)}"


def _escape(text: str) -> str:
    return printable(redact(text)).replace("%", "%25").replace("\n", "%0A")
