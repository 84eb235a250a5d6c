"""The account of one trial: all that the operator did, in words that two runs of one build share.

It has a section for each object as it was first made, which no race touches; one for what admission refused; and one
for how things stood at each moment of rest, such as the end. Events, and conditions that a job only passed through,
depend on timing, so they are kept apart.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from conformance.gate.fields import Fields, Masks
from conformance.judge.timeline import Entry
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.timing import USUAL

ADMISSION, END = "admission", "at the end"
_AFTER = "after step "
_IN_EVERY_NAMESPACE = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}
_CLUSTERS_OWN = re.compile(r"default-scheduler|kubelet|.*(node|taint|endpoint|volume|autoscaler|garbage).*")
_NUMBER = re.compile(r"\d+")


@dataclass
class Account:
    sections: dict[str, Fields] = field(default_factory=dict)
    signals: set[str] = field(default_factory=set)  # events and passing conditions


@dataclass
class _Life:
    versions: list[Json] = field(default_factory=list)
    is_gone: bool = False


def account(timeline: Sequence[Entry], objects: Sequence[Entry] | None = None) -> Account:
    """Without `objects`, of only the kinds that the case watched."""
    header, lives = timeline[0], _lives(timeline if objects is None else objects)
    jobs = {each["uid"]: each["job"] for each in timeline if each["type"] == "submitted" and "uid" in each}
    masks = Masks(_names(timeline, lives, jobs))
    given = [item for each in timeline if each["type"] == "submitted" for item in each["manifests"]]
    found, namespace = Account({ADMISSION: dict(_refusals(timeline, masks))}), header["namespace"]
    for subject, same in _by_subject(lives, jobs, masks, namespace).items():
        first = same[0].versions[0]
        asked = next((masks.fields(each) for each in given if _is_manifest_of(each, first)), {})
        found.sections[subject] = _changed(asked, masks.fields(_without_status(first)))
    if objects is None:
        return found
    for moment, until in _rests(timeline, objects):
        subjects = _by_subject(_lives([each for each in objects if each["t"] <= until]), jobs, masks, namespace)
        found.sections[moment] = dict(_state(subjects, jobs, masks))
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
    """What became of each object, and its fields that are no longer as it was made."""
    for subject, same in subjects.items():
        first, last = same[0].versions[0], same[-1]
        final = last.versions[-1]
        if last.is_gone or "deletionTimestamp" in final["metadata"]:
            final = _without_status(last.versions[0])  # how far it had got when it was deleted is a race
        final = _in_short(final) if first["metadata"]["uid"] in jobs else _without_status(final)
        yield subject, _fate(same)
        for path, value in _changed(masks.fields(_without_status(first)), masks.fields(final)).items():
            yield f"{subject}: {path}", value


def _lives(entries: Sequence[Entry]) -> dict[str, _Life]:
    lives: dict[str, _Life] = {}
    for entry in (each for each in entries if each["type"] == "object"):
        life = lives.setdefault(entry["object"]["metadata"]["uid"], _Life())
        life.versions.append(entry["object"])
        life.is_gone = entry["event"] == "DELETED"
    return lives


def _names(timeline: Sequence[Entry], lives: dict[str, _Life], jobs: dict[str, str]) -> dict[str, str]:
    names = {timeline[0]["namespace"]: "<namespace>"}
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
    """Each object, with those that took its place."""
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
    """A condition that is False says only that the operator once saw it true, which a quick job may not let it."""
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
    fate = "being deleted" if going else "there" if len(left) == 1 else f"{len(left)} there" if left else "deleted"
    return fate if len(lives) == 1 else f"made {len(lives)} times, {fate}"


def _refusals(timeline: Sequence[Entry], masks: Masks) -> Iterator[tuple[str, str]]:
    actions = {each["step"]: each["text"] for each in timeline if each["type"] == "action"}
    for entry in timeline:
        if entry["type"] == "landed" and "rejected" in entry:
            yield f"refusal of step {entry['step']} ({actions[entry['step']]})", masks.text(entry["rejected"])


def _conditions(job: Json, dialect: Json, masks: Masks) -> Iterator[str]:
    for each in paths.read(job, dialect.get("conditions", "status.conditions")) or []:
        yield _vague(f"condition {each.get('type', '')}={masks.text(_in_words(each))}")


def _events(lives: dict[str, _Life], jobs: dict[str, str], masks: Masks) -> Iterator[str]:
    for event in (life.versions[0] for life in lives.values() if life.versions[0]["kind"] == "Event"):
        about, source = event["involvedObject"], event.get("reportingComponent") or event["source"].get("component")
        is_derived = about.get("kind") == "Job" and about.get("uid") not in jobs and source == "job-controller"
        message = masks.text(event.get("message", ""))
        # The client folds a burst of events into one, and how many make a burst is a matter of timing.
        if not (is_derived or _CLUSTERS_OWN.fullmatch(source or "") or message.startswith("(combined from")):
            yield _vague(f"{event.get('type')} event {event.get('reason')} on the {about.get('kind')}: {message}")


def _vague(text: str) -> str:
    """Which replica came first, and how many had by then, is a race."""
    return _NUMBER.sub("N", text).strip()
