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
from conformance.judge.costs import is_write
from conformance.judge.results import Trial
from conformance.kube.rest import JSON, MERGE_PATCH, ApiError, resource_path
from conformance.kube.waiting import require
from conformance.redaction.redactor import Redactor
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.survey import AREA, CLUSTER_WIDE, Submission
from conformance.spec.variations import digest_of
from conformance.spec.workload import DOMAIN
from conformance.store.accounts import ADMISSION, END, SCHEMA, Fields, Masks, account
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
_DRY_RUN = {"dryRun": "All"}
_WAKING = {"metadata": {"annotations": {f"{DOMAIN}/woken": "yes"}}}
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
        is_probed = self._submission.updates or not self._submission.varied  # it would double the time of the others
        if is_probed and self.job and (job := self._api.find(path_to(self._api, self.job))):
            made |= self._writes(job) if END in made else {}
            self._try_updates(job)
        if self._slot.alone:  # it is suspected of a crash, which the scheduler has yet to notice
            self._await_answer(time.monotonic() + self._timing.linger)
        panics = self._setup.operator.panics.take(self._namespace, 0) or []
        if END in made:
            made[END] |= {f"panic: {self._masks.text(each['text'])}": "logged" for each in panics}
        told: Sections = without_credentials([*self._manifests, self._told], Redactor(()))[-1]
        return made | told | {SCHEMA + path: each for path, each in self._submission.rules.items()}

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
        api, answers, stored = self._api, self._told[ADMISSION], None
        for item in () if paths.JOB in self._submission.varied else self._manifests[:-1]:
            if api.resource(item["apiVersion"], twin := CLUSTER_WIDE + item["kind"]):  # it has a webhook of its own
                path = api.path_of(item["apiVersion"], twin)
                _, answers[twin] = self._send("POST", path, item | {"kind": twin}, _DRY_RUN)
        for item in self._manifests:
            path = api.path_of(item["apiVersion"], item["kind"], self._namespace)
            stored, answers[item["kind"]] = self._send("POST", path, item, is_racing=stored is not None)
            if stored is None:
                break
        return stored

    def _writes(self, job: Json) -> Sections:
        """Returns the sorts of write that brought the job to rest, and those that follow a change of no meaning."""
        if not (ledger := self._setup.operator.ledger):
            return {}
        before = ledger.calls(self._namespace)
        calls = {"writes at first": before}
        if self._send("PATCH", path_to(self._api, job), _WAKING)[0] and self._await_rest():
            calls["writes when woken at rest"] = ledger.calls(self._namespace) - before
        return {name: {call: "sent" for call in each if is_write(call)} for name, each in calls.items()}

    def _try_updates(self, job: Json) -> None:
        shape, submitted = self._submission.shape, self._submission.documents[paths.JOB]
        for change in self._submission.updates:
            patch = paths.merge_patch(job, shape.changed(job, change))
            _, answer = self._send("PATCH", path_to(self._api, job), patch, _DRY_RUN)
            # As with a submission, one that a later harness words otherwise is not compared.
            digest = digest_of(shape.changed(submitted, change))[:4]
            self._told[f"update {digest} to {change.label}"] = {"answer": answer}

    def _send(
        self, method: str, path: str, body: Json, query: Json | None = None, is_racing: bool = False
    ) -> tuple[Json | None, str]:
        """A webhook may be overloaded, or not have seen the companions yet; so it is asked again once it keeps up."""
        sent, is_last = time.monotonic(), False
        while True:
            try:
                data, warnings = self._api.reply(method, path, body, query, MERGE_PATCH if method == "PATCH" else JSON)
                words = sorted(f"warning {self._masks.text(each.partition(' - ')[2])}" for each in warnings)
                return json.loads(data), "; ".join([ADMITTED, *words])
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
