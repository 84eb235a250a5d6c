"""Choosing the survey's submissions for a run, from the installed CRDs and the checkout's examples."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

import yaml

from conformance.errors import InputError
from conformance.judge.aggregate import with_trials
from conformance.judge.results import Result, Trial
from conformance.kube.rest import resource_path
from conformance.operator.source import files_in, parse_manifests
from conformance.options import Options
from conformance.spec import catalogue, paths
from conformance.spec.case import Case
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.survey import AREA, submissions
from conformance.store.embedded import check_shape
from conformance.suite.submission import SurveyRequest
from conformance.trial.all_kinds import AllKindsWatch
from conformance.trial.setup import Setup

_CRDS = resource_path("apiextensions.k8s.io/v1", "customresourcedefinitions")
_DEEPEST = 40


def chosen(
    setup: Setup, patterns: Sequence[str], options: Options, all_kinds: AllKindsWatch, say: Callable[[str], None]
) -> list[SurveyRequest]:
    """Odd values may crash an operator, so nothing is submitted to a cluster on which others depend."""
    found = list(_requests(setup, patterns, options, all_kinds, say)) if setup.cluster.owned else []
    why = "" if setup.cluster.owned else "; the survey needs a cluster that the run has created"
    for pattern in patterns if options.patterns and not options.shard else ():
        if not any(catalogue.matches(each.plan.id, pattern) for each in found):
            raise InputError(f"no generated submission matches '{pattern}'{why}")
    if why:
        say(f"No submissions are generated{why}.")
    return found


def results_of(requests: Sequence[SurveyRequest]) -> list[Result]:
    """Waits for the outcomes."""
    trials: dict[tuple[str, str], list[Trial]] = {}
    for each in requests:
        trials.setdefault(each.cell, []).append(each.outcome.result())
    blank = Result(case="", dialect="", level="advisory", verdict="error", message="")
    return [with_trials(blank.model_copy(update={"case": c, "dialect": d}), each) for (c, d), each in trials.items()]


def _requests(
    setup: Setup, patterns: Sequence[str], options: Options, all_kinds: AllKindsWatch, say: Callable[[str], None]
) -> Iterator[SurveyRequest]:
    """Yields the submissions for each dialect that is served from a CRD."""
    wanted, (shard, shards) = setup.operator.spec.survey, options.shard or (1, 1)
    files = list(_examples(setup, say))
    # The scheduler goes by a plan. This one asks for nothing.
    case = Case.model_construct(title=AREA, level="advisory", basis="", steps=[])
    for dialect in (each.canary.dialect for each in setup.sentinels.values()):
        if paths.JOB not in (schemas := dict(_schemas(setup, dialect))):
            continue
        for each in submissions(dialect, schemas, files, wanted)[shard - 1 :: shards]:
            if _is_among(each.id, patterns) and not _is_among(each.id, wanted.skip):
                plan = Plan.model_construct(id=each.id, case=case, dialect=dialect, lines=[])
                name = re.sub(r"[^\w.=,-]+", "_", each.id.partition("/")[2], flags=re.ASCII)[:150]
                folder = f"evidence/{AREA}/{dialect.name}/{name}-{each.digest}"
                for repeat in range(1, options.repeat + 1):
                    evidence = f"{folder}_repeat{repeat}" if repeat > 1 else folder
                    yield SurveyRequest(plan, evidence, repeat, submission=each, all_kinds=all_kinds)


def _is_among(case: str, patterns: Sequence[str]) -> bool:
    return any(catalogue.matches(case, each) for each in patterns)


def _examples(setup: Setup, say: Callable[[str], None]) -> Iterator[tuple[str, list[Json]]]:
    operator = setup.operator
    for path in files_in(operator.checkout, operator.spec.survey.examples) if operator.checkout else ():
        try:
            check_shape(text := path.read_bytes(), _DEEPEST)
            items = json.loads(json.dumps(parse_manifests(text, "it")))
            yield path.stem, [each for each in items if isinstance(each["kind"], str) and each["metadata"].keys()]
        except (OSError, ValueError, TypeError, AttributeError, yaml.YAMLError, InputError) as error:
            say(f"The survey leaves out {path}: {' '.join(str(error).split())}")


def _schemas(setup: Setup, dialect: Dialect) -> Iterator[tuple[str, Json]]:
    own = {"apiVersion": dialect.api_version, "kind": dialect.kind}
    for name, item in ({paths.JOB: own} | dialect.companions).items():
        group, _, version = item["apiVersion"].rpartition("/")
        plural = (setup.api.resource(item["apiVersion"], item["kind"]) or {}).get("name")
        definition = setup.api.find(f"{_CRDS}/{plural}.{group}") or {}
        if schema := paths.read(definition, f"spec.versions[name={version}].schema.openAPIV3Schema"):
            yield name, schema
