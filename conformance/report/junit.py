"""`junit.xml`: red exactly where the gate is."""

from collections.abc import Mapping
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from conformance.gate.standing import Gate, Standing
from conformance.judge.results import Result
from conformance.report import your_job
from conformance.report.differences import sentence, where
from conformance.report.text import one_line, printable
from conformance.report.wording import explanation, heading, snapshot_notes

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(gates: Mapping[str, Gate]) -> str:
    """One suite for each run, by its name."""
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
    """`passed`, `failure`, `error` or `skipped`."""
    standing = gate.standing(result)
    if standing.fails_gate:
        return "failure"
    if standing is Standing.ERROR:
        return "error"
    return "passed" if result.verdict == "pass" and standing is not Standing.EXCLUDED else "skipped"


def one_sentence(gate: Gate, result: Result) -> str:
    own = your_job.facts(result)["outcome"] or result.message
    detail = gate.note(result) if result.verdict == "pass" or gate.exclusion(result) else own
    return one_line(f"{your_job.with_caveat(heading(gate, result), result)}: {detail}")


def _suite(name: str, gate: Gate, prefix: str) -> Element:
    suite = Element("testsuite", name=name, time=f"{gate.run.seconds:.3f}")
    if gate.run.started:
        suite.set("timestamp", gate.run.started)
    properties = SubElement(suite, "properties")
    for key, value in gate.run.environment:
        SubElement(properties, "property", name=key, value=" ".join(value) if isinstance(value, list) else str(value))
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
    """The name, outcome and text of what stops the gate without belonging to a result."""
    found = [(f"baseline: {each.entry.label}", "failure", each.advice) for each in gate.orphans]
    if gate.differences:
        lines = [f"{sentence(each)} ({where(each, True)})" for each in gate.differences]
        found.append(("the snapshot", "failure", "\n".join([*lines, *snapshot_notes(gate)])))
    return found + ([("the run", "error", "\n".join(gate.obstacles))] if gate.obstacles else [])
