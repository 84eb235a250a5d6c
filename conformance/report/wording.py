"""The words that every rendering shares."""

import shlex
from collections.abc import Sequence
from itertools import takewhile

from conformance.gate.causes import NOT_SEEN, cause_of
from conformance.gate.standing import FAILING, Gate, Standing
from conformance.judge.history import History, Span
from conformance.judge.results import Environment, Result, Run, Trial, is_about_your_job
from conformance.report import your_job
from conformance.report.text import count
from conformance.spec.timing import USUAL

MAX_NAMED = 4


def operator_name(environment: Environment) -> str:
    version = environment.operator_version
    name = environment.operator if version in ("", "unknown") else f"{environment.operator} {version}"
    return f"{name} with {', '.join(environment.defects)}" if environment.defects else name


def setting(environment: Environment) -> str:
    return f"Kubernetes {environment.kubernetes_version}, {environment.cluster} cluster, {environment.node} node"


def particulars(environment: Environment) -> dict[str, str]:
    """What else a report's heading names, without the empty parts."""
    found = {
        "Image": environment.operator_image + (f" ({digest})" if (digest := environment.operator_digest) else ""),
        "Rights": environment.operator_rights,
        "Job file": environment.template,
        "Upgraded to": environment.upgrade_version,
        "Beside it": ", ".join(f"{name} {version}" for name, version in environment.neighbours.items()),
    }
    return {name: text for name, text in found.items() if text}


def common_changes(run: Run) -> list[str]:
    """What the harness changed in the user's job file for every trial that changed it at all."""
    lists = [trial.changes for result in run.results for trial in result.trials if trial.changes]
    first = dict.fromkeys(lists[0] if lists and run.environment.template else [])
    return [change for change in first if all(change in others for others in lists)]


def left_out(gate: Gate) -> list[tuple[Standing, str]]:
    """What the gate's verdict does not cover: one sentence for each exclusion, and for each limit of the set-up."""
    found, excluded = [], gate.having(Standing.EXCLUDED)
    for exclusion in gate.exclusions:
        verdicts = sorted({each.verdict for each in excluded if gate.exclusion(each) is exclusion})
        found.append((Standing.EXCLUDED, f"{exclusion.label} ({', '.join(verdicts) or 'not run'}): {exclusion.reason}"))
    by_reason: dict[str, list[Result]] = {}
    for result in (each for each in gate.having(Standing.UNTESTABLE) if not is_about_your_job(each.case)):
        by_reason.setdefault(result.message, []).append(result)
    for reason, results in by_reason.items():
        recorded = sum(gate.is_recorded(each.case, each.dialect) for each in results)
        amount = count(len(results), "result") + (f", {recorded} in the baseline" if recorded else "")
        found.append((Standing.UNTESTABLE, f"{some_cases(results)} ({amount}): {reason}"))
    return found


def snapshot_notes(gate: Gate) -> list[str]:
    """What a reader should know of the snapshot, beside the differences."""
    if not (check := gate.run.snapshot):
        return []
    found = count(len(gate.differences), "difference") if gate.differences else "no difference"
    notes = [f"{found} from {check.path} in {count(check.compared, 'account')}."]
    if gate.differences:
        notes.append(f"If they are intended: {gate.accept_command}")
    elif check.differences:
        notes.append(f"{count(len(check.differences), 'difference')} could not be confirmed, and did not count.")
    if check.unknown:
        named = ", ".join(check.unknown[:MAX_NAMED]) + (", …" if len(check.unknown) > MAX_NAMED else "")
        notes.append(
            f"It lacks {count(len(check.unknown), 'new or changed case')} ({named}); to add: {gate.accept_command}"
        )
    return notes


def doubtful_fixes(gate: Gate) -> str:
    """Empty if there are none."""
    results = gate.doubtful_fixes
    advice = "That may be an effect of a new failure, so keep their entries in the baseline until it is mended."
    return f"{count(len(results), 'known failure')} passed: {some_cases(results)}. {advice}" if results else ""


def some_cases(results: Sequence[Result]) -> str:
    cases = list(dict.fromkeys(your_job.with_caveat(result.case, result) for result in results))
    more = f" and {len(cases) - MAX_NAMED} more" if len(cases) > MAX_NAMED else ""
    return ", ".join(cases[:MAX_NAMED]) + more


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
        case Standing.UNGATED:
            return f"uncounted {result.verdict}"
        case Standing.BELOW_LEVEL:
            return f"{result.level} {result.verdict}"
        case Standing.EXCLUDED:
            return f"excluded {result.verdict}"
        case Standing.OK:
            return "pass"
    return str(standing)


def facts(gate: Gate, result: Result) -> dict[str, str]:
    """What a reader needs to know about one result, by name, without the empty parts."""
    compared = result.verdict in FAILING and result.expected and result.seen
    restates = compared and result.verdict == "fail" and result.seen in result.message
    cause = cause_of(gate.run.environment, result)
    is_new = result.verdict in FAILING and not is_about_your_job(result.case)
    found = your_job.facts(result) | {
        "cause" if result.verdict in ("error", "unsupported") else "message": "" if restates else result.message,
        "expected": result.expected if compared else "",
        "seen": result.seen if compared else "",
        "why": cause.why if cause else "",
        "history": cause.pointer if cause else NOT_SEEN if is_new else "",
        "exposed by": ", ".join(result.exposed_by),
        "gate": gate.note(result),
        "at": location(result),
        "rerun": result.rerun,
    }
    return {name: text for name, text in found.items() if text}


def next_commands(gate: Gate, result: Result, *commands: str) -> dict[str, str]:
    """Those that take a result of this run, by name."""
    about = [str(gate.folder), result.case, "--dialect", result.dialect]
    more = {"repro": ["--out", f"repro-{result.case.rpartition('/')[2]}"]}
    is_red = gate.folder and result.verdict in (*FAILING, "error")
    return {name: shlex.join(["conformance", name, *about, *more.get(name, [])]) for name in commands if is_red}


def explanation(gate: Gate, result: Result) -> str:
    return "\n".join(f"{name}: {text}" for name, text in facts(gate, result).items())


def trial_name(result: Result, trial: Trial) -> str:
    repeated = any(each.repeat > 1 for each in result.trials)
    return ", ".join(filter(None, (trial.variant, f"repeat {trial.repeat}" if repeated else ""))) or "trial"


def state_text(span: Span) -> str:
    return span.detail if span.state in span.detail else f"{span.state}, {span.detail}".rstrip(", ")


def chronicle(past: History) -> str:
    """The timeline picture as text."""
    lines = [(mark.t, mark.kind, mark.text) for mark in past.marks]
    lines += [(span.start, lane.label, state_text(span)) for lane in past.lanes for span in lane.spans]
    lines += [(lane.deleted_at, lane.label, "deleted") for lane in past.lanes if lane.deleted_at is not None]
    width = max((len(who) for _, who, _ in lines), default=0)
    lines.sort(key=lambda line: line[0])
    return "\n".join(f"{t:7.2f}s  {who:{width}}  {what}".rstrip() for t, who, what in lines)


def events(past: History) -> str:
    lines = []
    for event in past.events:
        times = f" (x{event['count']})" if (event.get("count") or 1) > 1 else ""
        kind, reason, about, message = (event.get(key) or "" for key in ("type", "reason", "object", "message"))
        lines.append(f"{kind:8}{reason}  {about}: {message}{times}")
    return "\n".join(lines)


def deciding_lines(result: Result, source: str) -> range:
    """The lines of the step that decided a result: its first, and those indented under it."""
    if result.verdict not in (*FAILING, "error") or not result.line:
        return range(0)
    indents = [len(line) - len(line.lstrip()) for line in source.split("\n")[result.line - 1 :]]
    length = 1 + len(list(takewhile(lambda indent: indent > indents[0], indents[1:])))
    return range(result.line, result.line + length)


def slowness(run: Run) -> str:
    """Why the run took long, if the operator was behind."""
    trials = [trial for each in run.results if not each.exposed_by for trial in each.trials]
    lag, slowed = max((each.lag for each in trials), default=0), sum(each.slowed > 1 for each in trials)
    if lag <= USUAL.prompt * run.environment.time_scale:
        return ""
    again = f", and {count(slowed, 'trial')} ran again with longer times" if slowed else ""
    return f"the operator was up to {lag:.1f}s behind, so windows stayed open for longer{again}."
