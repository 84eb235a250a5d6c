"""`conformance repro`: a manifest, a script and an issue text that upstream can use without the harness."""

import json
import math
from importlib import resources
from pathlib import Path

import yaml

from conformance.cluster.disruption import EXIT
from conformance.errors import InputError, NeedsHarnessError
from conformance.gate.causes import cause_of
from conformance.judge.replay import plan_of
from conformance.judge.results import INVARIANT_PREFIX, Reason, Trial, label
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.redaction.shapes import REDACTED
from conformance.report import wording
from conformance.report.evidence import telling_line
from conformance.report.explain import Choice
from conformance.report.markdown import escape, fenced
from conformance.report.text import is_web_link
from conformance.report.wording import history
from conformance.spec import paths, workload
from conformance.spec.dialect import Dialect
from conformance.spec.job import MAIN
from conformance.spec.model import Json
from conformance.spec.model import Json as Entry
from conformance.spec.shell import Shell, call, json_path
from conformance.spec.steps import Step, step_text
from conformance.store.files import write_file

_MANIFEST_HEAD = (
    "# Each container runs a small script, which exits as CONFORMANCE_SCRIPT says, or else when repro.sh tells it to.\n"
)

_SCRIPT_HEAD = """#!/bin/sh
# Plays the steps at the end of this file on kubectl's current context, in a namespace of its own. See report.md.
# Exits with 1 if the bug shows, with 0 if it does not, and with 2 if it could not tell.
# KEEP=1 leaves the namespace. GRACE is the seconds added to each time limit for a slow node; the default is 15.
"""


def write_repro(choice: Choice, out: Path) -> str:
    """Returns what the script cannot show, if anything."""
    result = choice.result
    trial = result.trials[0] if result.trials else None
    if trial is None or not choice.sheet.evidence(result, trial).history:
        raise InputError(f"{label(result)} has no timeline to reproduce: {result.message}")
    entries = read_timeline(choice.sheet.root / str(trial.evidence) / FILE_NAME)
    submitted = next((each for each in entries if each["type"] == "submitted" and each["job"] == MAIN), None)
    if submitted is None:
        raise InputError(f"{label(result)} ended before its job was submitted: {result.message}")
    # A cluster-wide object was owned by the trial's namespace, and would be collected at once.
    manifests = [paths.merged(each, {"metadata": {"ownerReferences": None}}) for each in submitted["manifests"]]
    manifest = yaml.dump_all(manifests, Dumper=yaml.CSafeDumper, sort_keys=False)
    shell = Shell(plan_of(entries), _first_stored(entries, submitted) or manifests[-1], len(manifests) > 1)
    last = next((at for at, step in enumerate(trial.steps) if step.status in ("failed", "error")), len(trial.steps))
    text, limit = _script(shell, last, _unseen(choice, trial))
    files = {"job.yaml": _MANIFEST_HEAD + manifest, "repro.sh": text}
    files["report.md"] = _issue_text(choice, trial, limit, REDACTED in manifest + text)
    for name, content in files.items():
        if (out / name).exists() and (out / name).read_bytes() != content.encode(errors="backslashreplace"):
            raise InputError(f"{out / name} is already there, and differs; move it, or choose another --out")
    for name, content in files.items():
        write_file(out / name, content)
    (out / "repro.sh").chmod(0o755)
    return limit


def _first_stored(entries: list[Entry], submitted: Entry) -> Json | None:
    objects = (each["object"] for each in entries if each["type"] == "object")
    return next((each for each in objects if each["metadata"]["uid"] == submitted.get("uid")), None)


def _unseen(choice: Choice, trial: Trial) -> str:
    if choice.result.case.startswith(INVARIANT_PREFIX):
        return f"an invariant is judged on the whole timeline; look for this: {choice.result.message}"
    crashed = trial.reason in (Reason.CRASH, Reason.DID_NOT_START)
    return "kubectl does not see an operator crash; look at its log" if crashed else ""


def _issue_text(choice: Choice, trial: Trial, limit: str, has_secrets: bool) -> str:
    sheet, result = choice.sheet, choice.result
    environment, evidence = sheet.gate.run.environment, sheet.evidence(result, trial)
    assert evidence.history
    versions = {"Operator": sheet.name, "Job API": result.dialect, "Cluster": wording.setting(environment)}
    versions |= {"Image": wording.particulars(environment).get("Image", ""), "Case": f"{result.case} {trial.variant}"}
    steps = [step for step in trial.steps if step.status != "skipped"]
    marks = {"passed": "", "failed": " **(this fails)**", "error": " **(it stopped here)**"}
    parts = [
        f"# {'Holds' if result.verdict == 'pass' else 'Does not hold'}: {escape(result.title or result.case)}",
        "## Versions",
        "\n".join(f"- {name}: {escape(text)}" for name, text in versions.items() if text),
        "## Steps",
        "\n".join(f"{number}. {escape(step.text)}{marks[step.status]}" for number, step in enumerate(steps, 1)),
        "## Expected",
        escape(result.expected or result.title) + (f"\n\nBasis: <{result.basis}>" if is_web_link(result.basis) else ""),
        "## Seen",
        escape(result.seen or result.message),
    ]
    if line := telling_line(evidence.operator_log):
        parts.append(f"The operator logged: {escape(line)}")
    if cause := cause_of(environment, result):
        parts.append(f"A likely cause: {escape(cause.why)} It is {history(cause)}")
    parts += [
        "## To reproduce",
        "With the operator installed, and `job.yaml` beside the script, run `sh repro.sh`. It needs only kubectl, and "
        "makes and removes a namespace of its own. "
        "It exits with 1 if the bug shows, 0 if not, and 2 if it could not tell.",
        f"The script cannot show it all: {escape(limit)}." if limit else "",
        f"Credentials were replaced by `{REDACTED}`; any value will do in their place." if has_secrets else "",
        "## Timeline",
        fenced(wording.chronicle(evidence.history), "text"),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _script(shell: Shell, last: int, unseen: str) -> tuple[str, str]:
    """Returns the script up to the step `last`, and what it cannot show, if anything. No step would show `unseen`."""
    lines, limit = ["# The steps.", "begin"], unseen
    steps = shell.plan.steps[: last + 1]
    if stand_in := shell.plan.dialect.stand_in:
        steps, limit = [], f"the operator needs the harness's {stand_in} to answer for the pods"
    for position, step in enumerate(steps):
        try:
            lines += ["", call("say", step_text(step)), *_lines(shell, step, decides=position == last)]
        except NeedsHarnessError as error:
            limit = f"the step “{step_text(step)}” needs the harness, for {error}"
            break
    lines += ["", call("cannot", limit) if limit else "echo 'NOT REPRODUCED: every step held'"]
    settings = [f"{name}={call(value)}" for name, value in _settings(shell.plan.dialect).items()]
    functions = resources.files(__name__).joinpath("repro.sh").read_text("utf-8")
    return "\n".join([_SCRIPT_HEAD, *settings, "", functions, *lines, ""]), limit


def _lines(shell: Shell, step: Step, decides: bool) -> list[str]:
    otherwise = "bug" if decides or step.is_expectation else 'cannot "this did not come about: $step"'
    if step.action:
        command = f"act {step.action.by_hand(shell)}"
        command += "; update_refusal=$refusal" if step.effects.is_update else ""
        if step.expect:
            return [command, "refused || bug"]
        return [command] if shell.plan.foresees_refusal(step) else [command, f"! refused || {otherwise}"]
    assert step.condition
    test = step.condition.shell_test(shell, denied=bool(step.never))
    lines = [f"holds() {{ ! {{ {test}; }}; }}" if step.never else f"holds() {{ {test}; }}"]
    lines.append(f"{'stays' if step.for_ else 'comes_true'} {math.ceil(step.window)} || {otherwise}")
    return lines + ([f"not_before {math.floor(step.not_before)} || bug"] if step.not_before else [])


def _settings(dialect: Dialect) -> dict[str, str]:
    """Returns what the script's functions need to know of the API."""
    index = dialect.index
    group, _, version = dialect.api_version.rpartition("/")
    keys = "".join(
        f"{{{{with .metadata.{where}}}}}{{{{with index . {json.dumps(key)}}}}}{{{{.}}}},{{{{end}}}}{{{{end}}}}"
        for key in index.keys
        for where in ("labels", "annotations")
    )
    role = f'{{{{if eq .name "{workload.ROLE}"}}}}{{{{.value}}}} {{{{$c}}}}{{{{end}}}}'
    pod = (
        "{{.metadata.name}} {{.metadata.uid}} "
        "{{if .metadata.deletionTimestamp}}Terminating{{else}}{{.status.phase}}{{end}} "
        f"i,{keys}" + ("{{.metadata.name}}" if index.from_name else "") + " "
        "0{{range .status.containerStatuses}}+{{.restartCount}}{{end}}"
        "{{range .status.initContainerStatuses}}+{{.restartCount}}{{end}} "
        "{{range .spec.containers}}{{$c := .name}}{{range .env}}" + role + '{{end}}{{end}}{{"\\n"}}'
    )
    states = "".join(f" {name}={json_path(state.path)}" for name, state in dialect.states.items())
    return {
        "kind": f"{dialect.kind}.{version}.{group}",
        "pod_line": pod,
        "state_line": states + ' {"\\n"}',
        "exit_program": EXIT[-1],
    }
