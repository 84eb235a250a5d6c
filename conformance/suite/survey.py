"""Running the survey: each generated submission gets a namespace, and leaves an account in place of a verdict."""

import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import yaml

from conformance import ownfiles
from conformance.cluster.namespaces import create_namespace, delete_namespace
from conformance.errors import ConformanceError, InfrastructureError, InputError
from conformance.judge.aggregate import with_trials
from conformance.judge.results import Result, Trial
from conformance.kube.rest import MERGE_PATCH, ApiError, resource_path
from conformance.kube.waiting import require
from conformance.operator.source import files_in, parse_manifests
from conformance.options import Options
from conformance.redaction.redactor import Redactor
from conformance.spec import catalogue, paths
from conformance.spec.case import Case
from conformance.spec.dialect import Dialect
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.survey import AREA, Submission, submissions
from conformance.spec.variations import digest_of
from conformance.store.accounts import ADMISSION, END, Fields, Masks, account
from conformance.store.embedded import check_shape
from conformance.store.files import ACCOUNT, MANIFEST
from conformance.trial.after_verdict import without_credentials
from conformance.trial.all_kinds import AllKindsWatch
from conformance.trial.lag import NEW
from conformance.trial.requests import Slot, TrialRequest
from conformance.trial.setup import Setup
from conformance.trial.writes import is_webhook_down, path_to

ADMITTED = "admitted"
_CRDS = resource_path("apiextensions.k8s.io/v1", "customresourcedefinitions")
_NO_PODS = {"metadata": {"name": "no-pods"}, "spec": {"hard": {"pods": "0"}}}
_NEXT_COMPLAINT = re.compile(r"(?:, |: \[)(?=(?:spec|metadata)\b[^ ]*: |<nil>: )")
_NOT_MADE = ("Event", "ResourceQuota")
_DEEPEST = 40


@dataclass(frozen=True, eq=False)
class SurveyRequest(TrialRequest):
    submission: Submission = field(kw_only=True)
    all_kinds: AllKindsWatch = field(kw_only=True)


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


def _requests(
    setup: Setup, patterns: Sequence[str], options: Options, all_kinds: AllKindsWatch, say: Callable[[str], None]
) -> Iterator[SurveyRequest]:
    """Yields the submissions for each dialect that is served from a CRD."""
    wanted, (shard, shards) = setup.operator.spec.survey, options.shard or (1, 1)
    files = list(_examples(setup, say))
    for dialect in (each.canary.dialect for each in setup.sentinels.values()):
        if paths.JOB not in (schemas := dict(_schemas(setup, dialect))):
            continue
        # The scheduler goes by a plan. This one asks for nothing.
        case = Case.model_construct(title=AREA, level="advisory", basis="", steps=[])
        for each in submissions(dialect, schemas, files, wanted)[shard - 1 :: shards]:
            if _is_among(each.id, patterns) and not _is_among(each.id, wanted.skip):
                plan = Plan.model_construct(id=each.id, case=case, dialect=dialect, lines=[])
                folder = re.sub(r"[^\w.=,-]+", "_", each.id.partition("/")[2], flags=re.ASCII)[:150]
                for repeat in range(1, options.repeat + 1):
                    evidence = f"evidence/{AREA}/{dialect.name}/{folder}-{each.digest}" + f"_repeat{repeat}" * (
                        repeat > 1
                    )
                    yield SurveyRequest(plan, evidence, repeat, submission=each, all_kinds=all_kinds)


def serve_kinds(setup: Setup, all_kinds: AllKindsWatch) -> None:
    """Lets the operator make its neighbours' objects with no neighbour there. The cases are over by now."""
    api = setup.api
    for each in (each for each in setup.operator.spec.survey.kinds if not api.resource(each.api_version, each.kind)):
        (group, _, version), plural = each.api_version.partition("/"), f"{each.kind.lower()}s"
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        spec = {"group": group, "scope": "Namespaced", "names": {"kind": each.kind, "plural": plural}}
        versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
        api.call("POST", _CRDS, {"metadata": {"name": f"{plural}.{group}"}, "spec": spec | {"versions": versions}})
        is_served = partial(api.resource, each.api_version, each.kind)
        require(is_served, setup.timing.start, f"the cluster does not serve {each.kind}")
        all_kinds.follow(each.api_version, {"name": plural, "kind": each.kind})


def results_of(requests: Sequence[SurveyRequest]) -> list[Result]:
    """Waits for the outcomes."""
    trials: dict[tuple[str, str], list[Trial]] = {}
    for each in requests:
        trials.setdefault(each.cell, []).append(each.outcome.result())
    blank = Result(case="", dialect="", level="advisory", verdict="error", message="")
    return [with_trials(blank.model_copy(update={"case": c, "dialect": d}), each) for (c, d), each in trials.items()]


def namespace_prefix(setup: Setup) -> str:
    return f"conformance-{setup.cluster.run_id}-{AREA}"


def _is_among(case: str, patterns: Sequence[str]) -> bool:
    return any(catalogue.matches(case, each) for each in patterns)


def _owner(item: Json) -> str:
    return str(paths.read(item, "metadata.ownerReferences[0].uid") or "")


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


def run_submission(setup: Setup, slot: Slot) -> Trial:
    request, began = slot.request, time.monotonic()
    assert isinstance(request, SurveyRequest)
    slot.namespace = f"{namespace_prefix(setup)}-{slot.number:04}"
    attempt = _Attempt(setup, slot, request)
    try:
        try:
            sections = attempt.run()
        except ConformanceError:
            if not slot.crash:
                raise
            sections = {ADMISSION: {"the operator": "died"}}
        attempt.save(sections)
    except (ConformanceError, OSError) as error:
        return request.unrun("error", str(error))
    finally:
        attempt.clear()
    seen = "the operator died" if slot.crash else ADMITTED if attempt.job else "refused"
    seen += ", and the operator panicked" * any(each.startswith("panic") for each in sections.get(END, ()))
    seconds = round(time.monotonic() - began, 1)
    return Trial(verdict="pass", message=seen, repeat=request.repeat, evidence=request.evidence, seconds=seconds)


class _Attempt:
    def __init__(self, setup: Setup, slot: Slot, request: SurveyRequest) -> None:
        self._setup, self._slot, self._request, self._api = setup, slot, request, setup.api
        self._namespace, self._manifests = slot.namespace, request.submission.manifests
        self._masks = Masks({self._namespace: "<namespace>", self._manifests[-1]["metadata"]["name"]: "<job>"})
        self.job: Json | None = None

    def run(self) -> dict[str, Fields]:
        api, submission, timing = self._api, self._request.submission, self._setup.timing
        create_namespace(api, self._setup.cluster.run_id, self._namespace, restricted=False, case=submission.id)
        if submission.is_example:
            quotas = resource_path("v1", "resourcequotas", self._namespace)
            api.call("POST", quotas, _NO_PODS)
            complaint = "the cluster did not take up the ResourceQuota"
            require(lambda: api.get(f"{quotas}/no-pods")["status"].get("used"), timing.start, complaint)
        answers: Fields = {}
        for item in self._manifests:
            path = api.path_of(item["apiVersion"], item["kind"], self._namespace)
            stored, answers[item["kind"]] = self._send("POST", path, item, is_racing=bool(answers))
            if stored is None:
                break
        self.job, self._slot.under_way = stored, True
        sections = self._made(stored, self._await_rest()) if stored else {}
        if stored and (job := api.find(path_to(api, stored)) if submission.updates else None):
            for change in submission.updates:
                patch = paths.merge_patch(job, submission.shape.changed(job, change))
                # As with a submission, one that a later harness words otherwise is not compared.
                digest = digest_of(submission.shape.changed(submission.documents[paths.JOB], change))[:4]
                sections[f"update {digest} to {change.label}"] = {
                    "answer": self._send("PATCH", path_to(api, job), patch)[1]
                }
        if self._slot.alone:  # it is suspected of a crash, which the scheduler has yet to notice
            self._await_answer(time.monotonic() + timing.linger)
        panics = self._setup.operator.panics.take(self._namespace, 0) or []
        if END in sections:
            sections[END] |= {f"panic: {self._masks.text(each['text'])}": "logged" for each in panics}
        return sections | {ADMISSION: answers} | {f"schema of {path}": each for path, each in submission.rules.items()}

    def _send(self, method: str, path: str, body: Json, is_racing: bool = False) -> tuple[Json | None, str]:
        """A webhook may be overloaded, or not have seen the companions yet; so it is asked again once it keeps up."""
        more = ({"dryRun": "All"}, MERGE_PATCH) if method == "PATCH" else ()
        sent, is_last = time.monotonic(), False
        while True:
            try:
                return self._api.call(method, path, body, *more), ADMITTED
            except ApiError as error:
                if not is_last and (
                    is_webhook_down(error) or not error.status or (is_racing and "webhook" in error.detail)
                ):
                    self._slot.under_way = is_last = True
                    self._await_answer(sent)
                elif error.status in (0, 401, 429, 503, 504):
                    raise
                else:  # the API server lists its complaints in any order
                    head, *complaints = _NEXT_COMPLAINT.split(self._masks.text(error.detail).removesuffix("]"))
                    return None, "; ".join([f"{error.status} {head}", *sorted(complaints)])

    def _await_answer(self, moment: float) -> None:
        """Returns once the operator has answered a sentinel job that came after this moment."""
        sentinel, timing = self._setup.sentinels[self._request.plan.dialect.name], self._setup.timing
        while not (trouble := self._slot.abort or self._slot.crash) and time.monotonic() < moment + timing.ready:
            sentinel.keep_measuring()
            answered, now = sentinel.answered_since(NEW, moment), time.monotonic()
            if (
                answered
                and now >= answered + timing.other_workers
                and not sentinel.lag.is_awaited(NEW, now, timing.prompt)
            ):
                return
            time.sleep(timing.poll)
        raise InfrastructureError(trouble or f"the operator did not answer {NEW} within {timing.ready:g}s")

    def _await_rest(self) -> bool:
        """The operator has nothing to add once it has answered since the last change, and all has stayed still."""
        began, timing = time.monotonic(), self._setup.timing
        lag, changed = self._setup.sentinels[self._request.plan.dialect.name].lag, began
        while True:
            self._await_answer(changed)
            allowance = 1.5 * lag.seconds(time.monotonic())
            time.sleep(max(0, changed + max(timing.reordering, allowance) - time.monotonic()))
            seen = self._request.all_kinds.seen([self._namespace])
            latest = max((each.at for each in seen if each.object["kind"] != "Event"), default=changed)
            if latest <= changed:
                return bool(seen) and self._request.all_kinds.blind_at < began
            if (changed := latest) > began + timing.eventually + 8 * allowance:
                return False

    def _made(self, job: Json, is_at_rest: bool) -> dict[str, Fields]:
        """Of what others make from the operator's objects, only new pods count, since its webhook may change them."""
        uid, own, pods = job["metadata"]["uid"], {}, []
        seen = [
            each for each in self._request.all_kinds.seen([self._namespace]) if each.object["kind"] not in _NOT_MADE
        ]
        owners = {each.object["metadata"]["uid"]: _owner(each.object) for each in seen}
        for each in sorted(seen, key=lambda each: each.object["apiVersion"]):  # two groups may share a kind and a name
            item, entry = each.object, {"type": "object", "t": 0, "event": each.event, "object": each.object}
            if _owner(item) in ("", uid):
                own[item["metadata"]["uid"], each.event == "ADDED"] = entry  # the first and the last
            elif (item["kind"], each.event, owners.get(_owner(item))) == ("Pod", "ADDED", uid):
                pods.append(entry | {"object": paths.merged(item, {"metadata": {"ownerReferences": None}})})
        timeline: list[Json] = [
            {"type": "header", "namespace": self._namespace, "plan": {"dialect": {}}},
            {"type": "submitted", "job": "main", "uid": uid, "manifests": self._manifests},
        ]
        header, submitted, *objects = without_credentials([*timeline, *own.values()], Redactor(()))
        rest = [{"type": "rest", "t": 0}] * is_at_rest
        pods = [each | {"t": 1} for each in without_credentials(pods, Redactor(()))]  # after the ending, and not in it
        return account([header, submitted], objects + pods + rest).sections

    def save(self, sections: dict[str, Fields]) -> None:
        (folder := self._setup.out / self._request.evidence).mkdir(parents=True, exist_ok=True)
        told = {name: sections[name] for name in sections if name == ADMISSION or name.startswith("update")}
        *manifests, told = without_credentials([*self._manifests, told], Redactor(()))
        kinds = [each.api_version for each in self._setup.operator.spec.survey.kinds]
        stored = {"digest": digest_of([self._request.submission.documents, kinds]), "sections": sections | told}
        ownfiles.claim(folder / ACCOUNT).write_text(json.dumps(stored, indent=1), "utf-8")
        ownfiles.claim(folder / MANIFEST).write_text(yaml.dump_all(manifests, Dumper=yaml.CSafeDumper), "utf-8")

    def clear(self) -> None:
        self._request.all_kinds.forget([self._namespace])
        with suppress(ApiError):
            if self.job and not __import__("os").environ.get(
                "KEEP"
            ):  # at once, so that one which loops or crashes the operator stops doing so
                self._api.delete(path_to(self._api, self.job))
            if not self._setup.cluster.ends_with_run:
                delete_namespace(self._api, self._namespace)
