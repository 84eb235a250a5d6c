"""What two job APIs give their pods, beyond what the job asked for, as the timelines of the same cases recorded it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from conformance.errors import InputError
from conformance.gate.compare import Migration, Move
from conformance.judge.entries import parse
from conformance.judge.observed import Observed
from conformance.judge.replay import plan_of
from conformance.judge.results import Result
from conformance.judge.timeline import FILE_NAME, read_timeline
from conformance.judge.tracked import Pod
from conformance.spec.dialect import Dialect, Instead, load_dialect, shipped_names
from conformance.spec.job import MAIN
from conformance.store.accounts import Masks
from conformance.store.archive import unpacked

VARIABLE = "variable"
_FROM_KUBERNETES = "/var/run/secrets/kubernetes.io/"

Thing = tuple[str, str]  # its sort and its name


@dataclass
class Given:
    cases: int = 0  # that both runs recorded
    lost: dict[str, list[str]] = field(default_factory=dict)  # names, by their sort
    gained: dict[str, list[str]] = field(default_factory=dict)
    changed: dict[Thing, tuple[str, str]] = field(default_factory=dict)
    advice: dict[str, Instead] = field(default_factory=dict)  # of the API that is moved to


def given_to_pods(migration: Migration, base: Path, head: Path) -> Given:
    """Compare the cases that pass on both. A thing is lost if a pod of one had it, and no pod of the other."""
    found, name = Given(), migration.dialects[1]
    before: dict[Thing, str] = {}
    after: dict[Thing, str] = {}
    for pair in migration.groups[Move.KEPT]:
        old, new = _recorded(base, pair.base), _recorded(head, pair.head)
        if old and new:
            found.cases, found.advice = found.cases + 1, new[0].instead
            for thing in (old[1].keys() & new[1].keys()) - (before.keys() & after.keys()):
                if thing[0] == VARIABLE and old[1][thing] != new[1][thing]:
                    found.changed[thing] = old[1][thing], new[1][thing]
            before, after = old[1] | before, new[1] | after
    for things, names in ((before.keys() - after.keys(), found.lost), (after.keys() - before.keys(), found.gained)):
        for sort, each in sorted(things):
            names.setdefault(sort, []).append(each)
    found.changed = dict(sorted(found.changed.items()))
    found.advice = load_dialect(name).instead if name in shipped_names() else found.advice
    return found


def _recorded(folder: Path, result: Result | None) -> tuple[Dialect, dict[Thing, str]] | None:
    """Read what the pods of a result's first trial had. A missing or damaged timeline has nothing."""
    if not result or result.is_invariant or not (result.trials and result.trials[0].evidence):
        return None
    path = unpacked(folder) / result.trials[0].evidence / FILE_NAME
    with suppress(InputError, LookupError, TypeError, ValueError):
        lines = read_timeline(path)
        observed = Observed(plan_of(lines))
        for line in lines:
            observed.apply(parse(line))
        if (job := observed.job(MAIN)) and (pods := observed.pods(MAIN)):
            asked = json.dumps([lines[0]["plan"]["case"], [each.get("manifests") for each in lines]])
            masks = Masks({job.name: "<job>", lines[0]["namespace"]: "<namespace>"})
            pods.sort(key=lambda pod: (pod.role, pod.index or 0), reverse=True)  # so that the first one's values stay
            things = {thing: masks.text(value) for pod in pods for thing, value in _things(pod)}
            return observed.plan.dialect, {key: text for key, text in things.items() if json.dumps(key[1]) not in asked}
    return None


def _things(pod: Pod) -> Iterator[tuple[Thing, str]]:
    spec = pod.raw["spec"]
    main = next(each for each in spec["containers"] if each["name"] == pod.container)
    for each in main.get("env", []):
        source = each.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath", "another object")
        yield (VARIABLE, each["name"]), f"from {source}" if "valueFrom" in each else each.get("value", "")
    mounts = (each["mountPath"] for each in main.get("volumeMounts", []))
    yield from ((("mount", path), "") for path in mounts if not path.startswith(_FROM_KUBERNETES))
    yield from ((("init container", each["name"]), "") for each in spec.get("initContainers", []))
    yield from ((("label", key), "") for key in pod.raw["metadata"].get("labels", {}))
