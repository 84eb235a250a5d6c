"""The account of a trial: all that the operator did, in a form that two runs of one build share.

It has a section for each object as it was first made, which no race touches; one for what admission refused; and one
for how things stood at each moment of rest, such as the end. Events, and conditions that a job only passed through,
depend on timing, so they are kept apart. An object is a flat list of fields, with all that differs between runs masked.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.judge.results import Result, Trial
from conformance.judge.timeline import FILE_NAME, OBJECTS_NAME, read_timeline
from conformance.spec import paths, workload
from conformance.spec.model import Json
from conformance.spec.model import Json as Entry
from conformance.spec.timing import USUAL
from conformance.store.archive import unpacked
from conformance.store.embedded import document_in
from conformance.store.files import ACCOUNT

Fields = dict[str, str]
Key = tuple[str, str]  # a dialect, and a case with its parameter values

ADMISSION, END = "admission", "at the end"
SCHEMA = "schema of "  # and the path of a field
_AFTER = "after step "
_ONLY_DESCRIBES = ("title", "level", "basis", "reproduces", "dialects", "needs")
_IN_EVERY_NAMESPACE = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}
_CLUSTERS_OWN = re.compile(r"default-scheduler|kubelet|.*(node|taint|endpoint|volume|autoscaler|garbage).*")
_SHAPES = {
    "uid": r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b",
    "time": r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z| ?[+-]\d\d:?\d\d(?: [A-Z]{3,4})?)?(?: m=\+[\d.]+)?",
    "hash": r"\b[0-9a-f]{32,}\b",
    "address": r"\b(?!0\.0\.0\.0)(?:\d{1,3}\.){3}\d{1,3}(?:(?<=127\.0\.0\.1):\d{5})?\b",
    "pointer": r"\b0x[0-9a-f]{8,}\b",
}
_SHAPE = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items()))
# The API server's book-keeping, and what the scheduler and the network assign.
_NOT_THE_OPERATORS = re.compile(
    r"kind$|metadata\.(name|namespace|uid|resourceVersion|generation|creationTimestamp|deletion\w+)$"
    r"|.*\.creationTimestamp$|spec\.(nodeName$|clusterIPs|ipFamil)|.*(\.nodePort$|\[kube-api-access-)"
    r"|.*\[/var/run/secrets/kubernetes\.io/serviceaccount\]"
)
_RUN_ID = re.compile(r"^conformance-([0-9a-f]{8})-")
_WITHIN = " > "  # between a field that holds a document as text, and a path in that document
_BOOK_KEEPING = re.compile(r"(^|\.)metadata\.(resourceVersion$|generation$|creationTimestamp$|managedFields)")
_WORKLOAD = f"state={workload.MOUNT}/"
_ITEM_KEYS = ("mountPath", "name", "type")
_ORDERED = ("containers", "initContainers")


@dataclass
class Account:
    sections: dict[str, Fields] = field(default_factory=dict)
    signals: set[str] = field(default_factory=set)  # events and passing conditions


@dataclass
class Sampled:
    """The accounts of one case, which has several if it ran several times."""

    digest: str  # of what the case does; accounts of different cases cannot be compared
    accounts: list[Account] = field(default_factory=list)


Samples = dict[Key, Sampled]


@dataclass
class _Life:
    versions: list[Json] = field(default_factory=list)
    is_gone: bool = False


def key_of(case: str, dialect: str, variant: str) -> Key:
    return dialect, f"{case} [{variant}]" if variant else case


def case_of(key: Key) -> str:
    return key[1].partition(" [")[0]


def trials_of(results: Iterable[Result], with_errors: bool = True) -> list[tuple[Key, Trial]]:
    """List the trials that can have an account."""
    skipped = ("unsupported",) if with_errors else ("unsupported", "error")
    return [
        (key_of(result.case, result.dialect, trial.variant), trial)
        for result in results
        for trial in result.all_trials
        if trial.evidence and trial.verdict not in skipped and not result.is_invariant
    ]


def is_whole(folder: Path, trials: Iterable[tuple[Key, Trial]]) -> bool:
    """Whether the run was made with --account."""
    root = unpacked(folder)
    return any((root / str(each.evidence) / name).is_file() for _, each in trials for name in (OBJECTS_NAME, ACCOUNT))


def add_samples(samples: Samples, folder: Path, trials: Iterable[tuple[Key, Trial]], whole: bool = True) -> Samples:
    """Read the trials' accounts into `samples`. Unless `whole`, they are made from the timelines alone."""
    for key, trial in trials:
        evidence = unpacked(folder) / str(trial.evidence)
        try:
            read = _as_stored(evidence) if (evidence / ACCOUNT).is_file() else _of_trial(evidence, trial, whole)
        except (LookupError, TypeError, ValueError, AttributeError, OSError) as error:
            raise InputError(f"{evidence}: damaged evidence ({error!r})") from error
        if read is None:
            continue
        digest, found = read
        if samples.setdefault(key, Sampled(digest)).digest != digest:
            raise InputError(f"{key[1]} is not the same case in all of these runs; name runs of one catalogue")
        samples[key].accounts.append(found)
    return samples


def _as_stored(evidence: Path) -> tuple[str, Account]:
    """A generated submission has no timeline; its account was made as it ran."""
    stored = json.loads((evidence / ACCOUNT).read_bytes())
    sections = {name: {path: str(text) for path, text in each.items()} for name, each in stored["sections"].items()}
    sections |= {name: _all_opened(each) for name, each in sections.items() if name != ADMISSION}
    return str(stored["digest"]), Account(sections)


def _of_trial(evidence: Path, trial: Trial, whole: bool) -> tuple[str, Account] | None:
    if not (evidence / FILE_NAME).is_file() or (whole and not (evidence / OBJECTS_NAME).is_file()):
        return None
    timeline = read_timeline(evidence / FILE_NAME)
    if trial.slowed != 1 or any(each["type"] == "gap" for each in timeline):  # a slowed job has other timers
        return None
    lines = (evidence / OBJECTS_NAME).read_bytes().splitlines() if whole else []
    found = account(timeline, list(map(json.loads, lines)) if whole else None)
    if trial.verdict == "fail":
        found.sections.pop(END, None)  # it stopped half way, amid a bug that often is a race
    if trial.verdict == "error" and not _is_an_unmet_given(trial, timeline):
        found.sections.pop(END, None)  # where it stopped may be the harness's doing
        found.sections.pop(ADMISSION)
    return _digest(timeline[0]["plan"]), found


def _is_an_unmet_given(trial: Trial, timeline: list[Entry]) -> bool:
    is_given = any(each.kind == "given" and each.status == "error" for each in trial.steps)
    return is_given and not any(each["type"] == "abort" for each in timeline)


def _digest(plan: Entry) -> str:
    case = {key: value for key, value in plan["case"].items() if key not in _ONLY_DESCRIBES}
    inputs = [case, plan.get("manifest") or [], plan.get("template") or []]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:8]


class Masks:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` has what to write for each name that this trial alone has."""
        self._names = names
        either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        self._name = re.compile(rf"(?<![a-z0-9])(?:{either})(?![a-z0-9])")
        self._known: dict[str, str] = {}

    def text(self, text: str) -> str:
        if text not in self._known:
            named = self._name.sub(lambda found: self._names[found[0]], text)
            self._known[text] = _SHAPE.sub(lambda found: f"<{found.lastgroup}>", named)
        return self._known[text]

    def fields(self, item: Json) -> Fields:
        leaves = (leaf for key, value in item.items() for leaf in _leaves(key, value))
        return {self.text(path): self.text(text) for path, text in leaves if not _NOT_THE_OPERATORS.match(path)}


@lru_cache(maxsize=4096)
def opened(path: str, text: str) -> tuple[tuple[str, str], ...]:
    """Return the fields of the document that a masked text holds; or else the field as it is."""
    if (document := document_in(text)) is None:
        return ((path, text),)
    leaves = [(inner.removeprefix("."), value) for inner, value in _leaves("", document)]
    kept = [(f"{path}{_WITHIN}{inner}", value) for inner, value in leaves if not _BOOK_KEEPING.search(inner)]
    return tuple(field for each in kept for field in opened(*each))


def _all_opened(fields: Fields) -> Fields:
    """This comes after masking and comparing, as it has to for the texts in an earlier release's snapshot."""
    return dict(field for each in fields.items() for field in opened(*each))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from _leaves(f"{path}.{key}" if key.isidentifier() else f"{path}[{key}]", each)
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        yield from _items(path, value)
    elif isinstance(value, list):
        # The scripted workload is the harness's, and a new release of that must not look like a change in the operator.
        yield path, json.dumps(["<workload>" if _WORKLOAD in str(each) else each for each in value], ensure_ascii=False)
    elif value is not None:
        yield path, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _items(path: str, items: list[Json]) -> Iterator[tuple[str, str]]:
    """Flatten a list by its items' names where they have one, so that a new item does not move the others."""
    if path == "metadata.ownerReferences":
        yield path, "; ".join(sorted(map(_owner, items)))
        return
    key = next((key for key in _ITEM_KEYS if all(isinstance(each.get(key), str) for each in items)), None)
    if key and len(items) > 1 and path.endswith(_ORDERED):
        yield path, ", ".join(each[key] for each in items)
    seen: Counter[str] = Counter()
    for position, item in enumerate(items):
        seen[name := item[key] if key else str(position)] += 1
        rest = {field: value for field, value in item.items() if field != key}
        here = f"{path}[{name}]" if seen[name] == 1 else f"{path}[{name} #{seen[name]}]"
        yield from _leaves(here, rest["value"] if rest.keys() == {"value"} else rest)


def _owner(reference: Json) -> str:
    flags = (key for key in ("controller", "blockOwnerDeletion") if reference.get(key))
    return " ".join([*(str(reference.get(key)) for key in ("apiVersion", "kind", "name", "uid")), *flags])


def account(timeline: Sequence[Entry], objects: Sequence[Entry] | None = None) -> Account:
    """Make a trial's account. Without `objects`, it covers only the kinds that the case watched."""
    header, lives = timeline[0], _lives(timeline if objects is None else objects)
    jobs = {each["uid"]: each["job"] for each in timeline if each["type"] == "submitted" and "uid" in each}
    masks = Masks(_names(timeline, lives, jobs))
    given = [item for each in timeline if each["type"] == "submitted" for item in each["manifests"]]
    found, namespace = Account({ADMISSION: dict(_refusals(timeline, masks))}), header["namespace"]
    for subject, same in _by_subject(lives, jobs, masks, namespace).items():
        first = same[0].versions[0]
        asked = next((masks.fields(each) for each in given if _is_manifest_of(each, first)), {})
        found.sections[subject] = _all_opened(_changed(asked, masks.fields(_without_status(first))))
    if objects is None:
        return found
    for moment, until in _rests(timeline, objects):
        subjects = _by_subject(_lives([each for each in objects if each["t"] <= until]), jobs, masks, namespace)
        found.sections[moment] = _all_opened(dict(_state(subjects, jobs, masks)))
    versions = (version for uid in jobs if uid in lives for version in lives[uid].versions)
    found.signals = {text for each in versions for text in _conditions(each, header["plan"]["dialect"], masks)}
    found.signals.update(_events(lives, jobs, masks))
    for alias in jobs.values():  # it is the same signal whichever job has it
        found.signals = {each.replace(f"<{alias}>", "<job>").replace(">-other", ">") for each in found.signals}
    return found


def is_moment(section: str) -> bool:
    return section == END or section.startswith(_AFTER)


def _rests(timeline: Sequence[Entry], objects: Sequence[Entry]) -> Iterator[tuple[str, float]]:
    """A window closes only once the operator is known to be awake, so one that ends in stillness is a rest too."""
    stillness = USUAL.reordering * timeline[0]["plan"].get("time_scale", 1)
    changes = [each["t"] for each in objects if each["type"] == "object" and each["object"]["kind"] != "Event"]
    last_action = max((each["step"] for each in timeline if each["type"] == "action"), default=0)
    for close in (each for each in timeline if each["type"] == "close" and each["step"] < last_action):
        if not any(close["t"] - stillness < at <= close["t"] for at in changes):
            yield f"{_AFTER}{close['step']}", close["t"]
    if objects and objects[-1]["type"] == "rest":
        yield END, objects[-1]["t"]


def _state(subjects: dict[str, list[_Life]], jobs: dict[str, str], masks: Masks) -> Iterator[tuple[str, str]]:
    """Yield what became of each object, and each field that has changed since it was made."""
    for subject, same in subjects.items():
        first, last = same[0].versions[0], same[-1]
        final = _in_one_order(last.versions[-1], last.versions[0])
        if last.is_gone or "deletionTimestamp" in final["metadata"]:
            final = _without_status(last.versions[0])  # how far it had got when it was deleted is a race
        final = _in_short(final) if first["metadata"]["uid"] in jobs else _without_status(final)
        yield subject, _fate(same)
        for path, value in _changed(masks.fields(_without_status(first)), masks.fields(final)).items():
            yield f"{subject}: {path}", value


def _in_one_order(now: Any, before: Any) -> Any:
    """Tolerations have no names and no order, and an update may shuffle them. The earlier ones keep their places."""
    if not (isinstance(now, dict) and isinstance(before, dict)):
        return now
    ordered = {key: _in_one_order(value, before.get(key)) for key, value in now.items()}
    if isinstance(tolerations := now.get("tolerations"), list):
        earlier = before.get("tolerations") or []
        by_text = sorted(tolerations, key=lambda each: json.dumps(each, sort_keys=True))
        ordered["tolerations"] = sorted(by_text, key=lambda each: [*earlier, each].index(each))
    return ordered


def _lives(entries: Sequence[Entry]) -> dict[str, _Life]:
    lives: dict[str, _Life] = {}
    for entry in (each for each in entries if each["type"] == "object"):
        life = lives.setdefault(entry["object"]["metadata"]["uid"], _Life())
        life.versions.append(entry["object"])
        life.is_gone = entry["event"] == "DELETED"
    return lives


def _names(timeline: Sequence[Entry], lives: dict[str, _Life], jobs: dict[str, str]) -> dict[str, str]:
    names = {(namespace := timeline[0]["namespace"]): "<namespace>"}
    names |= dict.fromkeys(_RUN_ID.findall(namespace), "<run>")  # it is in the labels of cluster-wide objects
    for entry in timeline:
        names |= entry["names"] if entry["type"] == "renamed" else {}
        if entry["type"] == "submitted":
            stored = lives[entry["uid"]].versions[0] if entry.get("uid") in lives else entry["manifests"][-1]
            if name := stored["metadata"].get("name"):
                names.setdefault(name, "<job>" if entry["job"] == "main" else f"<{entry['job']}>")
    known = Masks(dict(names))
    names |= {uid: f"<uid of {alias}>" for uid, alias in jobs.items()}
    for uid, life in lives.items():
        if uid not in jobs and (prefix := life.versions[0]["metadata"].get("generateName")):
            names.setdefault(life.versions[0]["metadata"]["name"], known.text(prefix) + "*")
    return names


def _by_subject(lives: dict[str, _Life], jobs: dict[str, str], masks: Masks, namespace: str) -> dict[str, list[_Life]]:
    """Group each object with the ones that took its place."""
    subjects: dict[str, list[_Life]] = {}
    for life in lives.values():
        item = life.versions[0]
        kind, metadata = item["kind"], item["metadata"]
        # The pods of a batch Job that the operator made are Kubernetes' work, and their template is in the account.
        owners = (each for each in metadata.get("ownerReferences", []) if each["uid"] not in jobs)
        is_derived = any((each["apiVersion"], each["kind"]) == ("batch/v1", "Job") for each in owners)
        if kind != "Event" and not is_derived and (kind, metadata["name"]) not in _IN_EVERY_NAMESPACE:
            elsewhere = "" if metadata.get("namespace") in (namespace, None) else " (other namespace)"
            subjects.setdefault(f"{kind} {masks.text(metadata['name'])}{elsewhere}", []).append(life)
    return subjects


def _is_manifest_of(manifest: Json, stored: Json) -> bool:
    key = "name" if "name" in manifest["metadata"] else "generateName"
    return bool(manifest["kind"] == stored["kind"] and manifest["metadata"].get(key) == stored["metadata"].get(key))


def _without_status(item: Json) -> Json:
    return {key: value for key, value in item.items() if key != "status"}


def _in_short(job: Json) -> Json:
    """Shorten a job's conditions, and drop the False ones: on a quick job the operator may never have set them."""
    if not isinstance(conditions := paths.read(job, "status.conditions"), list):
        return job
    held = [each for each in conditions if each.get("status") != "False"]
    short = [{"type": each.get("type", ""), "value": _in_words(each)} for each in held]
    return job | {"status": job["status"] | {"conditions": short or None}}


def _in_words(condition: Json) -> str:
    status = condition.get("status")
    return ": ".join(map(str, filter(None, (status, condition.get("reason"), condition.get("message")))))


def _changed(before: Fields, after: Fields) -> Fields:
    removed = {path: "(removed)" for path, value in before.items() if path not in after and value not in ("{}", "[]")}
    return removed | {path: value for path, value in after.items() if before.get(path) != value}


def _fate(lives: list[_Life]) -> str:
    left = [each for each in lives if not each.is_gone]
    going = any("deletionTimestamp" in each.versions[-1]["metadata"] for each in left)
    fate = "being deleted" if going else {0: "deleted", 1: "there"}.get(len(left), f"{len(left)} there")
    return fate if len(lives) == 1 else f"made {len(lives)} times, {fate}"


def _refusals(timeline: Sequence[Entry], masks: Masks) -> Iterator[tuple[str, str]]:
    actions = {each["step"]: each["text"] for each in timeline if each["type"] == "action"}
    for entry in timeline:
        if entry["type"] == "landed" and "rejected" in entry:
            yield f"refusal of step {entry['step']} ({actions[entry['step']]})", masks.text(entry["rejected"])


def _conditions(job: Json, dialect: Json, masks: Masks) -> Iterator[str]:
    for each in paths.read(job, dialect.get("conditions", "status.conditions")) or []:
        yield _without_numbers(f"condition {each.get('type', '')}={masks.text(_in_words(each))}")


def _events(lives: dict[str, _Life], jobs: dict[str, str], masks: Masks) -> Iterator[str]:
    for event in (life.versions[0] for life in lives.values() if life.versions[0]["kind"] == "Event"):
        about, source = event["involvedObject"], event.get("reportingComponent") or event["source"].get("component")
        is_derived = about.get("kind") == "Job" and about.get("uid") not in jobs and source == "job-controller"
        message = masks.text(event.get("message", ""))
        # The client folds a burst of events into one, and how many make a burst is a matter of timing.
        if not (is_derived or _CLUSTERS_OWN.fullmatch(source or "") or message.startswith("(combined from")):
            yield _without_numbers(
                f"{event.get('type')} event {event.get('reason')} on the {about.get('kind')}: {message}"
            )


def _without_numbers(text: str) -> str:
    """Mask numbers, since which replica came first, and how many had by then, is a race."""
    return re.sub(r"\d+", "N", text).strip()
