"""The words that every rendering shares."""

from conformance.judge.results import Environment, Result
from conformance.report.gate import FAILING, Gate, Standing


def operator_name(environment: Environment) -> str:
    version = environment.operator_version
    name = environment.operator if version in ("", "unknown") else f"{environment.operator} {version}"
    return f"{name} with {', '.join(environment.defects)}" if environment.defects else name


def setting(environment: Environment) -> str:
    return f"Kubernetes {environment.kubernetes_version}, {environment.cluster} cluster, {environment.node} node"


def location(result: Result) -> str:
    return f"{result.file}:{result.line}" if result.file and result.line else result.file


def heading(gate: Gate, result: Result) -> str:
    """A result's standing as a short phrase."""
    match standing := gate.standing(result):
        case Standing.NEW_FAILURE if result.verdict == "flaky":
            return "flaky"
        case Standing.NEW_FAILURE if not gate.baseline:
            return "failure"
        case Standing.KNOWN:
            return "known failure"
        case Standing.BELOW_LEVEL:
            return f"{result.level} {result.verdict}"
        case Standing.OK:
            return "pass"
    return str(standing)


def facts(gate: Gate, result: Result) -> dict[str, str]:
    """What a reader needs to know about one result, by name, without the empty parts."""
    compared = result.verdict in FAILING and result.expected and result.seen
    restates = compared and result.verdict == "fail" and result.seen in result.message
    found = {
        "cause" if result.verdict in ("error", "unsupported") else "message": "" if restates else result.message,
        "expected": result.expected if compared else "",
        "seen": result.seen if compared else "",
        "exposed by": ", ".join(result.exposed_by),
        "gate": gate.note(result),
        "at": location(result),
        "rerun": result.rerun,
    }
    return {name: text for name, text in found.items() if text}


def explanation(gate: Gate, result: Result) -> str:
    return "\n".join(f"{name}: {text}" for name, text in facts(gate, result).items())
