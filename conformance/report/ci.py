"""What CI servers read: `junit.xml` and GitHub's annotations. Both are red exactly where the gate is."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from conformance.gate.standing import Gate, Standing
from conformance.judge.results import Environment, Result
from conformance.report import your_job
from conformance.report.sections import sentence, snapshot_notes, where
from conformance.report.text import one_line, printable, redact
from conformance.report.wording import explanation, heading, named, note, stale_advice

_MOST_DIFFERENCES = 10  # GitHub shows no more for a step
_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(gates: Mapping[str, Gate]) -> str:
    """Make one suite for each run, by its name."""
    root = Element("testsuites", name="conformance")
    for name, gate in gates.items():
        root.append(_suite(name, gate, prefix=f"{name}." if len(gates) > 1 else ""))
    for element in (root, *root):
        element.attrib |= {key: str(len(element.findall(f".//{tag}"))) for key, tag in _COUNTS.items()}
    for element in root.iter():
        element.attrib = {key: printable(value) for key, value in element.attrib.items()}
        element.text = element.text and printable(element.text)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def outcome(gate: Gate, result: Result) -> str:
    """Return `passed`, `failure`, `error` or `skipped`."""
    standing = gate.standing(result)
    if standing.fails_gate:
        return "failure"
    if standing is Standing.ERROR:
        return "error"
    return "passed" if result.verdict == "pass" and standing is not Standing.EXCLUDED else "skipped"


def one_sentence(gate: Gate, result: Result) -> str:
    own = your_job.facts(result)["outcome"] or result.message
    detail = note(gate, result) if result.verdict == "pass" or gate.exclusion(result) else own
    return one_line(f"{your_job.with_caveat(heading(gate, result), result)}: {detail}")


def _suite(name: str, gate: Gate, prefix: str) -> Element:
    suite = Element("testsuite", name=name, time=f"{gate.run.seconds:.3f}")
    if gate.run.started:
        suite.set("timestamp", gate.run.started)
    listed = SubElement(suite, "properties")
    listed.extend(Element("property", name=key, value=text) for key, text in properties(gate.run.environment).items())
    for result in gate.run.results:
        case = SubElement(suite, "testcase", classname=prefix + result.dialect, name=result.case)
        case.attrib |= {"time": f"{result.seconds:.3f}"} | ({"file": result.file} if result.file else {})
        if (tag := outcome(gate, result)) != "passed":
            SubElement(case, tag, message=one_sentence(gate, result)).text = explanation(gate, result)
        elif any(your_job.facts(result).values()):
            SubElement(case, "system-out").text = explanation(gate, result)
    for title, tag, text in run_findings(gate):
        case = SubElement(suite, "testcase", classname=prefix + "gate", name=title, time="0")
        SubElement(case, tag, message=one_line(text)).text = text
    return suite


def run_findings(gate: Gate) -> list[tuple[str, str, str]]:
    """List the name, outcome and text of whatever stops the gate without belonging to a result."""
    found = [(f"baseline: {each.label}", "failure", stale_advice(gate, each)) for each in gate.orphans]
    if gate.differences:
        lines = [f"{sentence(each)} ({where(each, True)})" for each in gate.differences]
        found.append(("the snapshot", "failure", "\n".join([*lines, *snapshot_notes(gate)])))
    return found + ([("the run", "error", "\n".join(gate.obstacles))] if gate.obstacles else [])


def properties(environment: Environment) -> dict[str, str]:
    return {key: " ".join(value) if isinstance(value, list) else str(value) for key, value in environment}


def annotations(gate: Gate) -> Iterator[str]:
    for result in gate.to_explain:
        title = f"{heading(gate, result).capitalize()}: {named(result)}"
        yield _command(title, explanation(gate, result), result.file, result.line)
    for entry in gate.stale:
        assert gate.baseline
        yield _command("Stale baseline", stale_advice(gate, entry), gate.baseline.path, entry.line)
    for each in gate.differences[:_MOST_DIFFERENCES]:
        assert gate.run.snapshot
        yield _command("Difference from the snapshot", f"{sentence(each)}\n{where(each, True)}", gate.run.snapshot.path)
    for obstacle in gate.obstacles:
        yield _command("Problem with the run", obstacle)


def _command(title: str, message: str, file: str = "", line: int | None = None) -> str:
    fields = {"title": title}
    # GitHub can place an annotation only on a file of the repository, which a shipped case is not.
    if os.path.isfile(file) and (path := Path(file).absolute()).is_relative_to(Path.cwd()):
        fields |= {"file": path.relative_to(Path.cwd()).as_posix(), "line": str(line or 1)}
    listed = (f"{key}={_escape(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in fields.items())
    return f"::error {','.join(listed)}::{_escape(message)}"


def _escape(text: str) -> str:
    return printable(redact(text)).replace("%", "%25").replace("\n", "%0A")
