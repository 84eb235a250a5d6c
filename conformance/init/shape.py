"""The part of a dialect that writes jobs, as far as the sample and the CRD tell it, and the ways left to try."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from conformance.init.draft import Draft
from conformance.init.sample import ROLE, Field, Place, Sample
from conformance.spec import paths
from conformance.spec.dialect import load_dialect
from conformance.spec.job import LEADER, WORKER

_LEADS = r"(?i)master|chief|launcher|leader|driver|head|coordinator|submitter"
_WORKS = r"(?i)worker|trainer|node|executor"
_COUNT = (
    r"^(replicas?|replicaCount|size|count|instances|parallelism|workers|nodes|num(Nodes|Workers|Replicas|Pods|Tasks))$"
)
_LIMIT = r"backoffLimit$|retr(y|ies)$|retry(Limit|Count)$|attempts$|restart(s|Limit)$"
_DELAY = r"^(fail|retry|restart).*(grace|pause|delay)"
# How a policy may be named, if not as we name it.
_ALIKE = {
    "ttlSecondsAfterFinished": r"ttl|timeToLive|keepFor|retention",
    "activeDeadlineSeconds": r"deadline|timeLimit|timeout|maxRun",
    "backoffLimit": _LIMIT,
    "maxRestarts": _LIMIT,
    "cleanPodPolicy": r"clean.*policy",
    "suspend": r"suspend|^paused?$|^hold$",
    "managedBy": r"^managedBy$",
}
_CLEAN_UP = {"None": ("None", "Never"), "Running": ("Running",), "All": ("All", "Always")}
_ABOUT = {
    "name": "What `conformance init` could not settle is marked TODO or CHECK. docs/dialects.md explains each key.",
    **dict.fromkeys(("apiVersion", "kind", "container"), ""),
    "set": "Fields for every job.",
    "companions": "Objects to create before each job.",
    "references": "",
    "owners": "The kinds between the job and its pods.",
    "roles": "Cases speak of a leader and workers. ${role} is the role's name.",
    **dict.fromkeys(("oneRole", "otherRoles"), ""),
    "restartPolicies": "How to ask for each. Never means that a failed pod is not retried.",
    "policy": "The path of each policy.",
    **dict.fromkeys(("policyValues", "ownManager"), ""),
    "conditions": "",
    "states": "How the status tells each state: a condition's type, or a field and its values.",
    **dict.fromkeys(("times", "selectors", "index"), ""),
    "features": "What the API promises beyond its fields. Each brings in cases.",
    "lacks": "What most APIs promise, and this one does not.",
}


@dataclass(frozen=True)
class Shape:
    """One way to write a job."""

    sample: Sample
    roles: dict[str, tuple[Place, str]]  # each with its name
    annotations: dict[str, str]  # of the sample, and of other examples
    extras: tuple[str, ...] = ()  # the paths of the sample's optional fields that are kept
    count: int = 0  # which of the likely fields takes the replicas
    limited: bool = False  # every retry limit is set to none

    @property
    def place(self) -> Place:
        return self.roles[WORKER][0]

    def _fields_of(self, key: str) -> list[Field]:
        return self.roles[key][0].fields(self._position(key))

    def _position(self, key: str) -> int:
        return sorted(self.roles).index(key)

    @cached_property
    def fields(self) -> list[Field]:
        """These are the fields that every role has, or the job as a whole."""
        others = {each.path for each in self._fields_of(min(self.roles))}
        found = [each for each in self._fields_of(WORKER) if each.path in others or not each.in_role]
        own = self.sample.documents[paths.JOB]
        if self.place.location[0] != paths.JOB:
            found += Place(self.sample, (paths.JOB, "spec")).fields()
        for key, value in self.annotations.items():
            given = paths.read(own, path := paths.below("metadata.annotations", key))
            found.append(Field(path, key.rpartition("/")[2], {"type": "string", "default": value}, given, beside=False))
        return found

    def counts(self, key: str) -> list[list[str]]:
        """Returns the fields that may take the role's replicas, the likeliest first."""
        place, own = self.roles[key][0], self._fields_of(key)
        numbers = [each for each in own if each.type == "integer" and not each.is_named(_LIMIT)]
        near = [
            each for each in numbers if each.beside and (each.in_role or len(self.roles) == 1 or not place.role_step)
        ]
        far = [each for each in self.fields if each.type == "integer" and not each.in_role and len(self.roles) == 1]
        found = [
            [each.path]
            for each in far
            if each.is_named(_COUNT) and paths.split_document(each.path)[0] != place.location[0]
        ]
        if place.in_a_batch_job:
            found.append([f"{place.path(-1, self._position(key))}.{name}" for name in ("parallelism", "completions")])
        found += [[each.path] for each in near if each.is_named(_COUNT)]
        found += [[each.path] for each in far if each.is_named("count$|replicas$|nodes$") and not each.is_named(_LIMIT)]
        found += [[each.path] for each in near if each.value and not each.is_named("|".join(_ALIKE.values()))]
        return [each for at, each in enumerate(found) if each not in found[:at]][:3]

    @cached_property
    def policies(self) -> dict[str, Field]:
        found: dict[str, Field] = {}
        plain = [each for each in self.fields if each.type in ("integer", "string", "boolean")]
        for is_exact in (True, False):
            for name, alike in _ALIKE.items():
                # Of the policies of a role's own Job, only these speak for the whole job.
                usable = [
                    each for each in plain if not each.in_role or name in ("backoffLimit", "activeDeadlineSeconds")
                ]
                fitting = [each for each in usable if each.is_named(f"^{name}$" if is_exact else alike)]
                if free := [each for each in fitting if each not in found.values()]:
                    found.setdefault(name, min(free, key=lambda each: (each.in_role, each.path.count("."))))
        return found

    @cached_property
    def restart_field(self) -> Field | None:
        named = (each for each in self.fields if each.is_named("^(restartPolicy|onError|onFailure)$"))
        return next((each for each in named if each.beside and each.type == "string"), None)

    @cached_property
    def limits(self) -> dict[str, Any]:
        """These are the fields that allow retries, each with its value for none."""
        found = (self.policies[name] for name in ("backoffLimit", "maxRestarts") if name in self.policies)
        return {each.path: _typed(each, int(each.is_named("attempts"))) for each in found}

    def optional(self) -> list[Field]:
        """Returns what else the sample sets. A case means the API's default wherever it says nothing."""
        spoken_for = {each.path for each in (*self.policies.values(), self.restart_field) if each}
        spoken_for |= {path for key in self.roles for each in self.counts(key)[:1] for path in each}
        own = (each for key in self.roles for each in self._fields_of(key))
        found = {each.path: each for each in (*own, *self.fields) if each.value is not None}
        return [each for each in found.values() if each.path not in spoken_for and not each.is_named(_DELAY)]

    def draft(self, name: str) -> Draft:
        draft, sample, place = Draft(_ABOUT), self.sample, self.place
        for key, value in {"name": name, **sample.kind.to_json()}.items():
            draft.put(key, value=value)
        draft.put("container", value=sample.at(place.location)["spec"]["containers"][0].get("name", "main"))
        kept = {each.path for each in self.optional() if each.required or each.path in self.extras}
        for path, value in self._delays("^re").items():
            draft.put("set", path, value=value, note="A case waits only seconds for a retry.")
        for each in (each for each in self.fields if not each.in_role and each.path in kept):
            draft.put("set", each.path, value=each.value)
        self._companions(draft)
        for key in (LEADER, WORKER):
            self._role(draft, key, key if key in self.roles else WORKER, kept)
        if len(self.roles) == 1:
            check = "if a job can have a leader beside its workers, start from such a sample."
            if len(self.sample.templates) > 1:
                check = "the sample's other roles are left out. If one leads, put it under `leader`, and remove this."
            draft.put("oneRole", value=True, note=f"CHECK: {check}")
        elif place.name_field and place.name_field[0].lower().endswith("name"):
            draft.put("otherRoles", value="any")
        self._retries(draft)
        for policy, field in self.policies.items():
            draft.put("policy", policy, value=field.path)
            if form := _form(policy, field):
                draft.put("policyValues", policy, value=form)
            elif policy == "cleanPodPolicy" and not field.schema.get("enum"):
                note = "If the API has other words for None, Running and All, list those that it has:"
                draft.put("policyValues", policy, value={"None": "Never", "All": "Always"}, note=note, on=False)
        return draft

    def _delays(self, of: str) -> dict[str, Any]:
        known = (each for each in self.fields if not each.in_role and (each.value or each.schema.get("default")))
        return {
            each.path: "0s" if each.type == "string" else 0
            for each in known
            if each.is_named(_DELAY) and each.is_named(of)
        }

    def _companions(self, draft: Draft) -> None:
        for name, item in self.sample.documents.items():
            named = [
                each for each in self.fields if each.value == item["metadata"].get("name") and ":" not in each.path
            ]
            if name == paths.JOB or not named:
                continue
            # Each trial gets one of its own, so a cluster-wide kind gives way to its twin in a namespace.
            kind, path = item["kind"].removeprefix("Cluster"), named[0].path
            head = {"apiVersion": item["apiVersion"], "kind": kind, "metadata": {"name": "${name}"}}
            rest = {key: value for key, value in item.items() if key not in head and self.place.location[0] != name}
            draft.put("companions", name, value=head | rest)
            draft.put("references", name, value=path)
            draft.put("set", path, value="${name}")
            for each in self.fields:
                if each.path == f"{path.rpartition('.')[0]}.kind":
                    draft.put("set", each.path, value=kind)

    def _role(self, draft: Draft, key: str, like: str, kept: set[str]) -> None:
        (place, name), at, position = self.roles[like], ("roles", key), self._position(like)
        if name:
            draft.put(*at, "name", value=name)
        draft.put(*at, "template", value=place.path(position=position))
        if replicas := next(iter(self.counts(like)[self.count :]), None):
            draft.put(*at, "replicas", value=replicas if replicas[1:] else replicas[0])
        else:
            draft.put(
                *at, "replicas", value="spec.replicas", note="TODO: the field that says how many pods it has.", on=False
            )
        if self.restart_field:
            draft.put(*at, "restartPolicy", value=self.restart_field.path)
        for each in self._fields_of(like):
            if place.in_a_batch_job and each.in_role and each.beside and each.key == "replicas":
                draft.put(*at, "copies", value=each.path)
                draft.put(*at, "set", each.path, value=1)
            elif each.in_role and each.path in kept:
                draft.put(*at, "set", each.path, value=each.value)
        if place.in_a_batch_job:
            batch = load_dialect("job")
            draft.put(*at, "set", f"{place.path(-1, position)}.completionMode", value="Indexed")
            draft.put("owners", value=[{"apiVersion": batch.api_version, "kind": batch.kind}])
            draft.put("index", value=batch.index.to_json())

    def restart_values(self) -> dict[str, list[str]]:
        """Returns what may be written for each restart policy, the likeliest first."""
        schema = self.restart_field.schema if self.restart_field else {}
        words = [str(each) for each in schema.get("enum") or []]
        if words:
            alike = {"Never": "(?i)never|abort|fail$|no", "OnFailure": "(?i)OnFailure|replace|retry|restart"}
            found = {name: sorted(words, key=lambda word: not re.match(each, word)) for name, each in alike.items()}
            return found | {name: [name] for name in ("Always", "ExitCode") if name in words}
        told = [name for name in ("Always", "ExitCode") if name in schema.get("description", "")]
        return {"Never": ["Never"], "OnFailure": ["OnFailure", "Never"]} | {name: [name] for name in told}

    def _retries(self, draft: Draft) -> None:
        for name, (value, *_) in self.restart_values().items():
            draft.put("restartPolicies", name, value={} if value == name else {"value": value})
        never = self._delays("^fail")  # under another policy, that time lets a retry come first
        for path, value in self.limits.items():
            is_the_backoff = "backoffLimit" in self.policies and path == self.policies["backoffLimit"].path
            if is_the_backoff and (self.limited or self.place.in_a_batch_job):
                never[path] = value
            elif self.limited:
                draft.put("set", path, value=value, note="A case that sets no maxRestarts means none.")
        draft.lines["restartPolicies", "Never"].value |= {"set": never} if never else {}
        if self.place.in_a_batch_job and ROLE in self.place.path():
            [(path, rules)] = load_dialect("job").restart_policies["ExitCode"].set.items()
            fields = {self.place.path(-1) + path.removeprefix("spec"): rules}
            draft.put("restartPolicies", "ExitCode", value={"value": "Never", "set": fields})


def _typed(field: Field, number: int) -> int | str:
    return str(number) if field.type == "string" else number


def _form(policy: str, field: Field) -> Any:
    words = field.schema.get("enum") or []
    if policy == "cleanPodPolicy":
        found = {ours: word for ours, alike in _CLEAN_UP.items() for word in alike if word in words}
        return found if words and not {*words} >= _CLEAN_UP.keys() else None
    if field.is_named("attempts"):
        return "${valuePlusOne}"
    is_duration = "Seconds" in policy and field.type == "string" and not field.is_named("seconds")
    return "${value}s" if is_duration else None


def shapes(sample: Sample, annotations: dict[str, str]) -> list[Shape]:
    """Returns the sets of roles to try, the best first."""
    places = [Place(sample, each) for each in sample.templates]

    def find(pattern: str, among: Sequence[Place]) -> Place | None:
        return next((each for each in among if re.search(pattern, each.name or each.path())), None)

    leader = find(_LEADS, places)
    others = [each for each in places if each != leader]
    worker = find(_WORKS, others) or next(iter(others), None)
    only = worker or places[0]
    own = (
        {LEADER: (leader, leader.name), WORKER: (worker, worker.name)}
        if leader and worker
        else {WORKER: (only, only.name)}
    )
    sets = [own] if len(own) > 1 else [*_with_a_twin(only), own]
    # A role that does not sound like a leader is taken for one only if the job cannot do without it.
    sets += [{LEADER: (each, each.name), **own} for each in places if len(own) == 1 and each != only]
    found = [Shape(sample, roles, annotations) for roles in sets]
    has_limit = any(
        each.schema.get("default") or each.value for each in found[0].policies.values() if each.is_named(_LIMIT)
    )
    # A word beside a role's template says what sort of role it is, and rarely what becomes of the job.
    words = tuple(each.path for each in found[-1].optional() if each.in_role and each.beside and each.type == "string")
    return [replace(each, limited=has_limit and not each.restart_field, extras=words) for each in found]


def _with_a_twin(place: Place) -> Iterator[dict[str, tuple[Place, str]]]:
    """A sample with one role may come from an API that can have more."""
    if place.role_step is None or place.location[0] != paths.JOB:
        return
    if place.in_a_list and (not place.name_field or place.name_field[0].lower().endswith("name")):
        yield {LEADER: (place, ""), WORKER: (place, "")}
    elif place.name:
        spell = str.capitalize if place.name[0].isupper() else str.lower
        pairs = [(place.name, spell("worker"))] if re.search(_LEADS, place.name) else []
        for leader, worker in pairs or [(spell(each), place.name) for each in ("master", "chief", "launcher")]:
            yield {LEADER: (place, leader), WORKER: (place, worker)}
