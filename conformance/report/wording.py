"""The words that every rendering shares: about a run, the gate's verdict, one result, and one trial."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from pathlib import Path

from conformance import bundled
from conformance.errors import ExitCode
from conformance.gate.causes import KnownCause, cause_of
from conformance.gate.costs import GROWTH, Excess
from conformance.gate.grouping import Group
from conformance.gate.standing import Gate, Standing, unjudged_trials
from conformance.judge.history import History, Span
from conformance.judge.results import FAILING, Environment, Result, Trial, in_words, is_about_your_job, label
from conformance.report import your_job
from conformance.report.text import count
from conformance.store.baseline import Baseline, Entry

MAX_NAMED = 4
MOST_RERUN = 20
IN_DOUBT = "passes, in doubt"
_NOT_SEEN = "not seen before"
GATE_WORDS = {ExitCode.OK: "passed", ExitCode.FAILED: "failed", ExitCode.UNJUDGED: "undecided"}


def setting(environment: Environment) -> str:
    return f"Kubernetes {environment.kubernetes_version}, {environment.cluster} cluster, {environment.node} node"


def particulars(environment: Environment) -> dict[str, str]:
    """List what else a report's heading names, without the empty parts."""
    found = {
        "Image": environment.operator_image + (f" ({digest})" if (digest := environment.operator_digest) else ""),
        "Rights": environment.operator_rights,
        "Tuned with": " ".join(environment.tuning),
        "Job file": environment.template,
        "Upgraded to": environment.upgrade_version,
        "Beside it": ", ".join(f"{name} {version}" for name, version in environment.neighbours.items()),
    }
    return {name: text for name, text in found.items() if text}


def verdict(gate: Gate) -> str:
    return f"Gate {GATE_WORDS[gate.exit_code]}"


def because(gate: Gate) -> str:
    reasons = (
        (gate.having(Standing.NEW_FAILURE), "new failure" if gate.baseline else "failure", ""),
        (gate.having(Standing.UNSEEN), "failure that the baseline never saw", "failures that the baseline never saw"),
        (gate.having(Standing.CHANGED_STEP), "failure at another step", "failures at another step"),
        (gate.having(Standing.LOST_SUPPORT), "behaviour no longer supported", "behaviours no longer supported"),
        (gate.having(Standing.COSTLIER), "case that costs more", "cases that cost more"),
        (gate.differences, "difference from the snapshot", "differences from the snapshot"),
        (gate.stale, "stale baseline entry", "stale baseline entries"),
        (gate.having(Standing.ERROR), "error", ""),
        (gate.obstacles, "problem with the run", "problems with the run"),
    )
    return ", ".join(count(len(found), *nouns) for found, *nouns in reasons if found) or "nothing unexpected"


def answer(gate: Gate) -> tuple[str, str]:
    """Say whether a change that gave this run may be merged, and what to do next."""
    unexpected = {each for each in Standing if each.fails_gate and gate.having(each)}
    number = len(gate.having(Standing.KNOWN))
    known = f" {count(number, 'known failure does', 'known failures do')} not count." if number else ""
    if not gate.baseline and (own := [each for each in gate.run.results if is_about_your_job(each.case)]):
        return your_job.answer(own), ""
    if gate.exit_code is ExitCode.UNJUDGED:
        return "Run it again before you merge.", "Nothing is known to be worse, but not everything could be judged."
    if not gate.baseline and gate.exit_code is ExitCode.FAILED and not gate.differences:
        return "With no baseline, every failure counts.", f"To fail only on what is new: `{update_command(gate)}`"
    if gate.exit_code is ExitCode.OK:
        against = "is worse than in the baseline" if gate.baseline else "fails"
        return "You may merge.", f"Nothing that counts at the level {gate.level} {against}.{known}"
    if gate.differences or unexpected - {Standing.FIXED, Standing.UNSEEN}:
        how = "is worse than the baseline" if unexpected - {Standing.FIXED} else "behaves otherwise than the snapshot"
        return "Do not merge yet.", f"This build {how}.{known}"
    if Standing.UNSEEN in unexpected:
        advice = "What fails is in no baseline, so your change may not be the cause. If your main branch fails it too"
        return "Check before you merge.", f"{advice}: `{update_command(gate)}`"
    if gate.obstacles or gate.having(Standing.ERROR):
        return "Run it again before you merge.", "The baseline is out of date, and not everything could be judged."
    return "Update the baseline, and you may merge.", f"Nothing is worse: `{update_command(gate)}`"


def outside(gate: Gate) -> str:
    parts = (len(gate.exclusions), "exclusion", ""), (len(gate.having(Standing.UNTESTABLE)), "result", " not checked")
    return ", ".join(count(number, noun) + rest for number, noun, rest in parts if number)


def shown_verdict(result: Result) -> str:
    return Standing.UNTESTABLE.value if result.untestable else result.verdict


def verdict_counts(results: Iterable[Result]) -> list[str]:
    verdicts = Counter(map(shown_verdict, results))
    order = ("pass", "fail", "flaky", "error", "unsupported", Standing.UNTESTABLE)
    return [f"{verdicts[each]} {each}" for each in order if each in verdicts]


def totals(results: Iterable[Result]) -> str:
    return ", ".join(verdict_counts(results)) or "no results"


def some_cases(results: Sequence[Result], most: int = MAX_NAMED) -> str:
    cases = list(dict.fromkeys(your_job.with_caveat(result.case, result) for result in results))
    more = f" and {len(cases) - most} more" if len(cases) > most else ""
    return ", ".join(cases[:most]) + more


def update_command(gate: Gate) -> str:
    """Return the command that writes the run into the baseline, or into a new file if that is a shipped one."""
    file = gate.baseline.path if gate.baseline and not _is_shipped(gate.baseline) else "baseline.yaml"
    return shlex.join(["conformance", "baseline", str(gate.folder or "RUN"), "--out", file])


def _is_shipped(baseline: Baseline) -> bool:
    return Path(baseline.path).is_relative_to(bundled.BASELINES)


def stale_advice(gate: Gate, entry: Entry) -> str:
    why = f"{entry.label} now passes" if gate.in_catalogue(entry.case) else f"{entry.case} is not in the catalogue"
    return f"{why}; {_removal(gate)}"


def _removal(gate: Gate) -> str:
    """It names no line, as removing one entry moves the others."""
    assert gate.baseline
    if _is_shipped(gate.baseline):
        return f"{Path(gate.baseline.path).stem} is a shipped baseline, so make your own: {update_command(gate)}"
    return f"remove its entry from {gate.baseline.path}, or run: {update_command(gate)}"


def cause_status(cause: KnownCause | None) -> str:
    if cause is None:
        return _NOT_SEEN
    known = "known in this release" if cause.is_in_this_release else f"known in {cause.seen_in}"
    return f"{known}, fixed in {cause.fixed_in}" if cause.fixed_in else known


def history(cause: KnownCause | None) -> str:
    if cause is None:
        return _NOT_SEEN
    where = f"see {', '.join(cause.links)}" if cause.links else f"no upstream report found; see {cause.source}"
    return f"{cause_status(cause)}, {where}"


def _why(cause: KnownCause) -> str:
    """Another release's cause is only a lead, since many bugs fail at the same step."""
    lead = f"{cause.seen_in} failed at the same step, for a cause that may not be this one: "
    return ("" if cause.is_in_this_release else lead) + cause.why


def earlier_causes(gate: Gate, group: Group) -> list[KnownCause]:
    """List what made other releases fail where a group with no known cause does."""
    found = (cause_of(gate.run.environment, each) for each in ([] if group.cause else group.results))
    return list(dict.fromkeys(filter(None, found)))


def rerun(group: Group) -> str:
    """Join the results' own commands, which differ only in the `--dialect` and `--case` that they end with."""
    try:
        commands = [shlex.split(each.rerun) for each in group.results[:MOST_RERUN] if each.rerun]
    except ValueError:  # a results file may hold any text
        commands = []
    chosen = [pair for words in commands for pair in pairwise(words) if pair[0] in ("--dialect", "--case")]
    if not chosen:
        return group.results[0].rerun
    common = takewhile(lambda word: word not in ("--dialect", "--case"), commands[0])
    return shlex.join([*common, *(word for pair in sorted(set(chosen), reverse=True) for word in pair)])


def headline(group: Group) -> str:
    if group.clues and not group.cause:
        cases = len({each.case for each in group.results})
        return f"{count(cases, 'behaviour fails', 'behaviours fail')} where {group.clues[0].words}"
    return group.cause.why if group.cause else group.reason or group.results[0].title or group.results[0].case


def clues(group: Group) -> list[str]:
    """Say why results whose cause has no name are taken for one bug."""
    return [
        each.words + (f" (true of only {count(each.passing, 'passing case')})" if each.passing else "")
        for each in group.clues
    ]


def report_name(url: str) -> str:
    """Name an issue or a pull request as people do, as in `kubeflow/trainer#3358`."""
    return re.sub(r"^https://github\.com/([^/]+/[^/]+)/(?:issues|pull)/(\d+).*", r"\1#\2", url).removeprefix("https://")


def tally(groups: Sequence[Group]) -> str:
    return f"{from_causes(groups)}, {sum(each.cause is None for each in groups)} {_NOT_SEEN}"


def from_causes(groups: Sequence[Group], noun: str = "failure") -> str:
    return f"{count(sum(len(each.results) for each in groups), noun)} from {count(len(groups), 'cause')}"


def named(result: Result) -> str:
    return your_job.with_caveat(label(result), result)


def location(result: Result) -> str:
    """Name a shipped case as a clone has it, since reports are handed on and the installation's path is private."""
    shipped = re.search(rf"^/.*/((?:cases|fixtures/as-written)/{re.escape(result.case)}\.yaml)$", result.file)
    file = shipped[1] if shipped else result.file
    return f"{file}:{result.line}" if file and result.line else file


def heading(gate: Gate, result: Result) -> str:
    """Give a result's standing as a short phrase."""
    match standing := gate.standing(result):
        case Standing.NEW_FAILURE if result.verdict == "flaky":
            return "flaky"
        case Standing.NEW_FAILURE if not gate.baseline:
            return "failure"
        case Standing.KNOWN:
            return "known failure"
        case Standing.FIXED if gate.new_failure_beside(result):
            return IN_DOUBT
        case Standing.UNGATED:
            return f"uncounted {result.verdict}"
        case Standing.BELOW_LEVEL:
            return f"{result.level} {result.verdict}"
        case Standing.EXCLUDED:
            return f"excluded {result.verdict}"
        case Standing.OK:
            return "pass"
    return str(standing)


def note(gate: Gate, result: Result) -> str:
    """Say what the baseline and the gate's level add to a result's own message."""
    standing, entry, notes = gate.standing(result), gate.entry(result), []
    if standing is Standing.UNGATED:
        if not any(map(is_about_your_job, result.exposed_by or [result.case])):
            return "It is provisional: new since the last release, so it counts only once a baseline has it."
        return "The baseline has no your-job/ result, so this does not count."
    if entry and (cases := ", ".join(gate.newly_exposing(result))):
        known = ", ".join(entry.exposed_by or []) or "no case"
        ways = f"Known to be broken only in other ways than it is by {cases}."
        notes.append(ways if entry.signatures else f"The baseline expects only {known} to break this; now {cases} too.")
    notes.append(_against_the_baseline(gate, result))
    if standing is Standing.BELOW_LEVEL:
        notes.append(f"The gate's level is {gate.level}, so this {result.level} result does not count.")
    return " ".join(filter(None, notes))


def _against_the_baseline(gate: Gate, result: Result) -> str:
    entry = gate.entry(result)
    recorded = f"The baseline has this {'failing' if entry else 'passing'}"
    match gate.standing_at_any_level(result):
        case Standing.CHANGED_STEP if entry:
            return f"Known to fail at “{in_words(entry.pins or ())}”, but now fails at “{result.step}”."
        case Standing.UNSEEN:
            what = "the cases that broke this" if result.exposed_by else "this case"
            return (
                f"The baseline never saw {what} pass or fail on {result.dialect}, as happens with a newer "
                f"catalogue, so your change may not be the cause. To record it: {update_command(gate)}"
            )
        case Standing.EXCLUDED if exclusion := gate.exclusion(result):
            return f"Excluded from the gate: {exclusion.reason}"
        case Standing.UNTESTABLE if gate.is_recorded(*result.cell):
            return f"{recorded}; this set-up cannot tell."
        case Standing.FIXED if gate.new_failure_beside(result):
            return "A new failure can make a known one pass without a fix, so keep its entry until that is mended."
        case Standing.FIXED:
            return f"This known failure now passes; {_removal(gate)}"
        case Standing.COSTLIER:
            found = "; ".join(map(_excess, gate.excesses(result)))
            return f"It passes, but costs more: {found}. If that is intended: {update_command(gate)}"
        case Standing.LOST_SUPPORT:
            return f"{recorded}, and now it cannot run."
        case Standing.ERROR if result.verdict != "error":
            return f"A known failure, but another trial could not be judged: {unjudged_trials(result)[0].message}"
        case Standing.KNOWN if not entry and (race := gate.race_behind(result)):
            return f"The known race of {race.case} struck here; the case passed when it ran again."
        case Standing.KNOWN if entry and entry.reason:
            return f"Known failure: {entry.reason}"
    return ""


def _excess(excess: Excess) -> str:
    variant, name, value, known = excess
    against = f"usually {known.usual:g}, limit {known.limit:g}"
    if variant == GROWTH:
        return f"the total behind {name} grows as the size to the power {value:g} ({against})"
    return f"{name} is {value:g}{f' with {variant}' if variant else ''} ({against})"


def facts(gate: Gate, result: Result) -> dict[str, str]:
    """List what a reader needs to know about one result, by name, without the empty parts."""
    compared = result.verdict in FAILING and result.expected and result.seen
    restates = compared and result.verdict == "fail" and result.seen in result.message
    cause = cause_of(gate.run.environment, result)
    is_new = result.verdict in FAILING and not is_about_your_job(result.case)
    found = your_job.facts(result) | {
        "cause" if result.verdict in ("error", "unsupported") else "message": "" if restates else result.message,
        "expected": result.expected if compared else "",
        "seen": result.seen if compared else "",
        "why": _why(cause) if cause else "",
        "history": history(cause) if cause or is_new else "",
        "exposed by": ", ".join(result.exposed_by),
        "gate": note(gate, result),
        "at": location(result),
        "rerun": result.rerun,
    }
    return {name: text for name, text in found.items() if text}


def next_commands(gate: Gate, result: Result, *commands: str) -> dict[str, str]:
    """Spell out the named commands for a result, if it is red."""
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
    if span.state == "Restarting" and span.state not in span.detail:  # the pod's phase is still the last attempt's
        return f"Restarting ({span.detail.partition('(')[2]}"
    return span.detail if span.state in span.detail else f"{span.state}, {span.detail}".rstrip(", ")


def chronicle(past: History) -> str:
    """Give the timeline's picture as text."""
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
