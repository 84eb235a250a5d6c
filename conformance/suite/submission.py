"""Making one of the survey's submissions. It gets a namespace, and leaves an account in place of a verdict."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass, field

import yaml

from conformance import ownfiles
from conformance.cluster.namespaces import create_namespace, delete_namespace
from conformance.errors import ConformanceError, InfrastructureError
from conformance.judge.results import Trial
from conformance.kube.rest import MERGE_PATCH, ApiError, resource_path
from conformance.kube.waiting import require
from conformance.redaction.redactor import Redactor
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.survey import AREA, Submission
from conformance.spec.variations import digest_of
from conformance.store.accounts import ADMISSION, END, Fields, Masks, account
from conformance.store.files import ACCOUNT, MANIFEST
from conformance.trial.after_verdict import without_credentials
from conformance.trial.all_kinds import AllKindsWatch
from conformance.trial.lag import NEW
from conformance.trial.requests import Slot, TrialRequest
from conformance.trial.setup import Setup
from conformance.trial.writes import is_webhook_down, path_to

ADMITTED = "admitted"
_NO_PODS = {"metadata": {"name": "no-pods"}, "spec": {"hard": {"pods": "0"}}}
_NEXT_COMPLAINT = re.compile(r"(?:, |: \[)(?=(?:spec|metadata)\b[^ ]*: |<nil>: )")
_NOT_MADE = ("Event", "ResourceQuota")
_NO_ANSWER = (0, 401, 429, 503, 504)

Sections = dict[str, Fields]


@dataclass(frozen=True, eq=False)
class SurveyRequest(TrialRequest):
    submission: Submission = field(kw_only=True)
    all_kinds: AllKindsWatch = field(kw_only=True)


def namespace_prefix(setup: Setup) -> str:
    return f"conformance-{setup.cluster.run_id}-{AREA}"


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
        self._setup, self._api, self._timing = setup, setup.api, setup.timing
        self._slot, self._request, self._submission = slot, request, request.submission
        self._sentinel = setup.sentinels[request.plan.dialect.name]
        self._namespace, self._manifests = slot.namespace, request.submission.manifests
        self._masks = Masks({self._namespace: "<namespace>", self._manifests[-1]["metadata"]["name"]: "<job>"})
        self._told: Sections = {ADMISSION: {}}  # what the API server answered
        self.job: Json | None = None

    def run(self) -> Sections:
        self._prepare_namespace()
        self.job, self._slot.under_way = self._submit(), True
        made = self._made(self.job, self._await_rest()) if self.job else {}
        if self.job and self._submission.updates and (job := self._api.find(path_to(self._api, self.job))):
            self._try_updates(job)
        if self._slot.alone:  # it is suspected of a crash, which the scheduler has yet to notice
            self._await_answer(time.monotonic() + self._timing.linger)
        panics = self._setup.operator.panics.take(self._namespace, 0) or []
        if END in made:
            made[END] |= {f"panic: {self._masks.text(each['text'])}": "logged" for each in panics}
        told: Sections = without_credentials([*self._manifests, self._told], Redactor(()))[-1]
        return made | told | {f"schema of {path}": each for path, each in self._submission.rules.items()}

    def save(self, sections: Sections) -> None:
        (folder := self._setup.out / self._request.evidence).mkdir(parents=True, exist_ok=True)
        stored = {"digest": self._submission.digest, "sections": sections}
        manifests = without_credentials(self._manifests, Redactor(()))
        ownfiles.claim(folder / ACCOUNT).write_text(json.dumps(stored, indent=1), "utf-8")
        ownfiles.claim(folder / MANIFEST).write_text(yaml.dump_all(manifests, Dumper=yaml.CSafeDumper), "utf-8")

    def clear(self) -> None:
        self._request.all_kinds.forget([self._namespace])
        with suppress(ApiError):
            if self.job:  # at once, so that one which loops or crashes the operator stops doing so
                self._api.delete(path_to(self._api, self.job))
            if not self._setup.cluster.ends_with_run:
                delete_namespace(self._api, self._namespace)

    def _prepare_namespace(self) -> None:
        api = self._api
        create_namespace(api, self._setup.cluster.run_id, self._namespace, restricted=False, case=self._submission.id)
        if self._submission.is_example:
            api.call("POST", quotas := resource_path("v1", "resourcequotas", self._namespace), _NO_PODS)
            complaint = "the cluster did not take up the ResourceQuota"
            require(lambda: api.get(f"{quotas}/no-pods")["status"].get("used"), self._timing.start, complaint)

    def _submit(self) -> Json | None:
        """Returns the job, unless it or a companion was refused."""
        answers, stored = self._told[ADMISSION], None
        for item in self._manifests:
            path = self._api.path_of(item["apiVersion"], item["kind"], self._namespace)
            stored, answers[item["kind"]] = self._send("POST", path, item, is_racing=bool(answers))
            if stored is None:
                break
        return stored

    def _try_updates(self, job: Json) -> None:
        shape, submitted = self._submission.shape, self._submission.documents[paths.JOB]
        for change in self._submission.updates:
            _, answer = self._send("PATCH", path_to(self._api, job), paths.merge_patch(job, shape.changed(job, change)))
            # As with a submission, one that a later harness words otherwise is not compared.
            digest = digest_of(shape.changed(submitted, change))[:4]
            self._told[f"update {digest} to {change.label}"] = {"answer": answer}

    def _send(self, method: str, path: str, body: Json, is_racing: bool = False) -> tuple[Json | None, str]:
        """A webhook may be overloaded, or not have seen the companions yet; so it is asked again once it keeps up."""
        more = ({"dryRun": "All"}, MERGE_PATCH) if method == "PATCH" else ()
        sent, is_last = time.monotonic(), False
        while True:
            try:
                return self._api.call(method, path, body, *more), ADMITTED
            except ApiError as error:
                may_pass = is_webhook_down(error) or not error.status or (is_racing and "webhook" in error.detail)
                if may_pass and not is_last:
                    self._slot.under_way = is_last = True
                    self._await_answer(sent)
                elif error.status in _NO_ANSWER:
                    raise
                else:  # the API server lists its complaints in any order
                    head, *complaints = _NEXT_COMPLAINT.split(self._masks.text(error.detail).removesuffix("]"))
                    return None, "; ".join([f"{error.status} {head}", *sorted(complaints)])

    def _await_answer(self, moment: float) -> None:
        """Returns once the operator has answered a sentinel job that came after this moment."""
        sentinel, timing = self._sentinel, self._timing
        while not (trouble := self._slot.abort or self._slot.crash) and time.monotonic() < moment + timing.ready:
            sentinel.keep_measuring()
            answered, now = sentinel.answered_since(NEW, moment), time.monotonic()
            has_settled = answered and now >= answered + timing.other_workers
            if has_settled and not sentinel.lag.is_awaited(NEW, now, timing.prompt):
                return
            time.sleep(timing.poll)
        raise InfrastructureError(trouble or f"the operator did not answer {NEW} within {timing.ready:g}s")

    def _await_rest(self) -> bool:
        """The operator has nothing to add once it has answered since the last change, and all has stayed still."""
        began = changed = time.monotonic()
        while True:
            self._await_answer(changed)
            allowance = 1.5 * self._sentinel.lag.seconds(time.monotonic())
            time.sleep(max(0, changed + max(self._timing.reordering, allowance) - time.monotonic()))
            seen = self._request.all_kinds.seen([self._namespace])
            latest = max((each.at for each in seen if each.object["kind"] != "Event"), default=changed)
            if latest <= changed:
                return bool(seen) and self._request.all_kinds.blind_at < began
            if (changed := latest) > began + self._timing.eventually + 8 * allowance:
                return False

    def _made(self, job: Json, is_at_rest: bool) -> Sections:
        """Of what others make from the operator's objects, only new pods count, since its webhook may change them."""
        uid, own, pods = job["metadata"]["uid"], {}, []
        seen = self._request.all_kinds.seen([self._namespace])
        seen = [each for each in seen if each.object["kind"] not in _NOT_MADE]
        owners = {each.object["metadata"]["uid"]: _owner(each.object) for each in seen}
        for each in sorted(seen, key=lambda each: each.object["apiVersion"]):  # two groups may share a kind and a name
            item, entry = each.object, {"type": "object", "t": 0, "event": each.event, "object": each.object}
            if _owner(item) in ("", uid):
                own[item["metadata"]["uid"], each.event == "ADDED"] = entry  # the first and the last
            elif (item["kind"], each.event, owners.get(_owner(item))) == ("Pod", "ADDED", uid):
                # It comes after the ending, so as not to be in it.
                pods.append(entry | {"t": 1, "object": paths.merged(item, {"metadata": {"ownerReferences": None}})})
        timeline: list[Json] = [
            {"type": "header", "namespace": self._namespace, "plan": {"dialect": {}}},
            {"type": "submitted", "job": "main", "uid": uid, "manifests": self._manifests},
        ]
        header, submitted, *objects = without_credentials([*timeline, *own.values(), *pods], Redactor(()))
        return account([header, submitted], objects + [{"type": "rest", "t": 0}] * is_at_rest).sections


def _owner(item: Json) -> str:
    return str(paths.read(item, "metadata.ownerReferences[0].uid") or "")
