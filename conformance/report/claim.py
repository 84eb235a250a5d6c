"""The claim that an operator can publish: how a run stands in each profile, as one small file and a badge."""

from functools import cache
from html import escape
from pathlib import Path

import yaml
from pydantic import RootModel

from conformance import bundled
from conformance.errors import InputError
from conformance.gate.provisional import is_provisional
from conformance.gate.transition import obstacles_of
from conformance.judge.invariants import INVARIANTS
from conformance.judge.results import FAILING, Result, Run
from conformance.spec import catalogue
from conformance.spec.case import CaseFile
from conformance.spec.model import Json, Model, load
from conformance.store.files import write_file, writing

PASSED, PARTIAL, NOT_CLAIMED = "passed", "partial", "not claimed"
_FILE, _BADGE = "conformance-claim.yaml", "conformance-badge.svg"
_LETTER, _MARGIN = 6.5, 12  # pixels


class Profile(Model):
    title: str
    entry: list[str]
    cases: list[str]
    but: list[str] = []


@cache
def profiles() -> dict[str, Profile]:
    return load(RootModel[dict[str, Profile]], bundled.FIXTURES / "profiles.yaml").root


def claim_of(run: Run) -> Json:
    environment = run.environment
    if problem := next(iter(obstacles_of(run)), None):
        raise InputError(f"no claim can rest on this run; run it again. {problem}")
    if environment.template or environment.defects or environment.suite != catalogue.LIFECYCLE:
        raise InputError("a claim rests on the lifecycle suite, with neither --template nor --defect")
    files = [each for each in catalogue.load_cases(bundled.CASES) if each.case.level != "advisory"]
    dialects = sorted({each.dialect for each in run.results})
    return {
        "format": 1,
        "operator": {"name": environment.operator, "version": environment.operator_version},
        "harness": {"version": environment.harness_version, "catalogue": environment.catalogue_version},
        "cluster": {"kind": environment.cluster, "node": environment.node, "version": environment.kubernetes_version},
        "date": run.started[:10],
        "command": run.command,
        "apis": {dialect: _standings(run, dialect, files) for dialect in dialects},
    }


def _standings(run: Run, dialect: str, files: list[CaseFile]) -> Json:
    """Only cases that are for any API count, as they are shipped. So two claims can be compared."""
    portable = {each.id: each.document.text for each in files if not each.case.dialects}
    own = (each for each in run.results if each.dialect == dialect)
    results = {each.case: each for each in own if run.sources.get(each.case) in (None, portable.get(each.case))}
    ids = [case for case in (*portable, *INVARIANTS) if not is_provisional(case, dialect)]
    for name in results.keys() & INVARIANTS.keys():
        if (broken_by := results[name].exposed_by) and not {*broken_by} & {*ids}:
            del results[name]
    return {name: _standing(profile, ids, results) for name, profile in profiles().items()}


def _standing(profile: Profile, ids: list[str], results: dict[str, Result]) -> Json:
    if not all(case in results and results[case].verdict != "unsupported" for case in profile.entry):
        return {"result": NOT_CLAIMED}
    cases = [case for case in ids if any(catalogue.matches(case, each) for each in (*profile.entry, *profile.cases))]
    cases = [case for case in cases if case not in profile.but]
    found = [results[case] for case in cases if case in results]
    left_out = [case for case in cases if case not in results and case not in INVARIANTS]
    shortfall = {
        "failed": [each.case for each in found if each.verdict in FAILING],
        "notChecked": sorted([*left_out, *(each.case for each in found if each.untestable or each.verdict == "error")]),
    }
    counts = {
        "passed": sum(each.verdict == "pass" for each in found),
        "notInTheApi": sum(each.verdict == "unsupported" and not each.untestable for each in found),
    }
    result = PARTIAL if any(shortfall.values()) else PASSED
    return {"result": result} | counts | {key: each for key, each in shortfall.items() if each}


def badge(claim: Json) -> str:
    """A profile counts as passed if every API that claims it has passed it."""
    standings = [{api[name]["result"] for api in claim["apis"].values()} - {NOT_CLAIMED} for name in profiles()]
    passed, partial = standings.count({PASSED}), sum(PARTIAL in each for each in standings)
    texts = ["training conformance", f"{passed} of {len(standings)} profiles" + f", {partial} partial" * bool(partial)]
    colour = "#6e7781" if not (passed or partial) else "#9a6700" if partial else "#1a7f37"
    left, right = (round(len(text) * _LETTER) + _MARGIN for text in texts)
    label = escape(": ".join(texts))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" aria-label="{label}">'
        f'<rect width="{left}" height="20" fill="#444"/><rect x="{left}" width="{right}" height="20" fill="{colour}"/>'
        '<g fill="#fff" font-family="Verdana,sans-serif" font-size="11" text-anchor="middle">'
        f'<text x="{left / 2}" y="14">{texts[0]}</text><text x="{left + right / 2}" y="14">{texts[1]}</text>'
        "</g></svg>\n"
    )


def write_claim(claim: Json, out: Path) -> list[Path]:
    files = {
        out / _FILE: yaml.safe_dump(claim, sort_keys=False, default_flow_style=None, width=1000),
        out / _BADGE: badge(claim),
    }
    with writing(out):
        out.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            write_file(path, text)
    return list(files)
