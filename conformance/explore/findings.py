"""The folder of findings: one case file for each cause."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from conformance.errors import InputError
from conformance.explore.casefile import script
from conformance.explore.investigation import PATIENCE_SECONDS, Finding
from conformance.explore.profile import Profile
from conformance.explore.scenario import Scenario
from conformance.judge.results import INVARIANT_PREFIX, Trial
from conformance.report.text import printable
from conformance.spec.model import Json

FOLDER = "findings"
MARK = "# Found by conformance explore"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


class _Inline(dict[str, object]):
    """A mapping that is written on one line."""


_Dumper.add_representer(_Inline, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True))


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
        (folder / f"{name}.yaml").write_text(_comment(group, seed) + case_text(case), "utf-8")
    return grouped


def _comment(group: Sequence[Finding], seed: int) -> str:
    lines = [f"{MARK} with --seed {seed}."]
    for each in group:
        note = f"{each.scenario.dialect} failed {len(each.trials)} of {each.reruns} reruns"
        note += "" if each.minimal else " (not fully shrunk)"
        lines.append(remark(note, each.scenario, each.trials[0]))
    return "\n".join(lines) + "\n"


def remark(note: str, scenario: Scenario, trial: Trial) -> str:
    return textwrap.fill(f"{note}: {seen(scenario, trial)[:600]}", 116, initial_indent="# ", subsequent_indent="#   ")


def case_text(case: Json) -> str:
    steps = [{verb: _compact(value) for verb, value in step.items()} for step in case["steps"]]
    return yaml.dump(
        case | {"steps": [_Step(step) for step in steps]},
        Dumper=_Dumper,
        sort_keys=False,
        default_flow_style=None,
        width=120,
    )


def _compact(value: object) -> object:
    if not isinstance(value, dict):
        return value
    if branches := value.keys() & {"anyOf", "allOf"}:
        return {key: [_compact(each) for each in value[key]] for key in branches}
    return _Inline(value)


class _Step(dict[str, object]):
    """A mapping that is written a key to a line."""


_Dumper.add_representer(_Step, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, False))
