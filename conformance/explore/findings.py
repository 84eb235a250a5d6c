"""The case files that an exploration writes: one for each cause that it found, and one for each open lead."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from conformance import ownfiles
from conformance.errors import InputError
from conformance.explore.casefile import script
from conformance.explore.model import Scenario
from conformance.explore.profile import Profile
from conformance.explore.search import PATIENCE_SECONDS, Finding, Tally
from conformance.judge.results import INVARIANT_PREFIX, Trial
from conformance.report.text import printable
from conformance.spec.model import Json

FOLDER, LEADS_FOLDER = "findings", "leads"
MARK = "# Found by conformance explore"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


@dataclass
class _Mapping:
    items: Json
    on_one_line: bool


_Dumper.add_representer(_Mapping, lambda to, it: to.represent_mapping(to.DEFAULT_MAPPING_TAG, it.items, it.on_one_line))


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(MARK.encode())


def clear(folder: Path) -> None:
    """Removes an earlier exploration's findings, and refuses a folder that holds anything else."""
    paths = sorted(folder.iterdir()) if folder.is_dir() else [folder] * folder.exists()
    for path in paths:
        if not _is_ours(path):
            raise InputError(f"{path} is not a finding of an earlier exploration; move it, or choose another --out")
    for path in paths:
        path.unlink()


def seen(scenario: Scenario, trial: Trial) -> str:
    return " ".join(printable(trial.broken.get(INVARIANT_PREFIX + scenario.rule, trial.seen)).split())


def write(
    folder: Path, findings: Sequence[Finding], profiles: Mapping[str, Profile], seed: int
) -> dict[str, list[Finding]]:
    """Dialects that fail the same case share its file. Returns the findings by case id."""
    cases: dict[str, Json] = {}
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        dialect, name = finding.scenario.dialect, finding.cause.id
        case: Json = script(finding.scenario, profiles[dialect], patience=PATIENCE_SECONDS).data | {"dialects": []}
        if cases.setdefault(name, case) != case:
            cases[name := f"{name}.{dialect}"] = case
        grouped.setdefault(name, []).append(finding)
    for stale in folder.glob("*.yaml"):
        if stale.stem not in grouped and _is_ours(stale):
            stale.unlink()
    for name, group in grouped.items():
        case = cases[name] | {"dialects": sorted(each.scenario.dialect for each in group)}
        folder.mkdir(exist_ok=True)
        (folder / f"{name}.yaml").write_text(_comment(group, seed) + _case_text(case), "utf-8")
    return grouped


def _comment(group: Sequence[Finding], seed: int) -> str:
    lines = [f"{MARK} with --seed {seed}."]
    for each in group:
        note = f"{each.scenario.dialect} failed {len(each.trials)} of {each.reruns} reruns"
        note += "" if each.minimal else " (not fully shrunk)"
        lines.append(_remark(note, each.scenario, each.trials[0]))
    return "\n".join(lines) + "\n"


def _remark(note: str, scenario: Scenario, trial: Trial) -> str:
    return textwrap.fill(f"{note}: {seen(scenario, trial)[:600]}", 116, initial_indent="# ", subsequent_indent="#   ")


def _case_text(case: Json) -> str:
    steps = [{verb: _compact(value) for verb, value in step.items()} for step in case["steps"]]
    styled = case | {"steps": [_Mapping(step, on_one_line=False) for step in steps]}
    return yaml.dump(styled, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=120)


def _compact(value: object) -> object:
    if not isinstance(value, dict):
        return value
    if branches := value.keys() & {"anyOf", "allOf"}:
        return {key: [_compact(each) for each in value[key]] for key in branches}
    return _Mapping(value, on_one_line=True)


def write_leads(out: Path, tally: Tally, profiles: Mapping[str, Profile]) -> None:
    """Keeps each failure that became no finding, with its evidence: that may be all there is of a rare race."""
    notes = dict.fromkeys(tally.unconfirmed, "not seen again") | dict.fromkeys(tally.unexamined, "not examined")
    for number, (lead, note) in enumerate(notes.items(), 1):
        path = out / LEADS_FOLDER / f"{number:03}-{lead.dialect}-{lead.rule}.yaml"
        text = _case_text(script(lead, profiles[lead.dialect], patience=PATIENCE_SECONDS).data)
        if trial := tally.failed_in.get(lead):
            text = f"{_remark(f'Failed, and was {note}', lead, trial)}\n{text}"
            ownfiles.copy(out / str(trial.evidence), path.with_suffix(""))
        path.parent.mkdir(exist_ok=True)
        ownfiles.claim(path).write_text(text, "utf-8")
