"""What the harness took out of a user's job, or replaced in it, and whether a claim reads that.

A case about one file means that file, so any such read has no value. A case that goes on top of a template means a
job with only what it says itself, so it may read the same field for what the operator puts there.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from conformance.spec import manifest, paths, podspec
from conformance.spec.conditions import Condition
from conformance.spec.expressions import ANYWHERE, Keys, reads_of
from conformance.spec.groups import Documents
from conformance.spec.job import MAIN
from conformance.spec.model import Json
from conformance.spec.plan import Plan

# A field is known by the nearest of these above it, which is the same in a job's template and in its pods.
_OWNERS = {
    **{name: name for name in ("spec", "metadata", *podspec.CONTAINER_LISTS)},
    "containerStatuses": "containers",
    "initContainerStatuses": "initContainers",
}
# Under a template these are the case's to decide, though they are in a pod's spec.
_POLICIES = {"restartPolicy", "terminationGracePeriodSeconds", "activeDeadlineSeconds"}
# What the API server puts in any pod is not the operator's doing.
_DEFAULTS = {"default", "default-scheduler", "PreemptLowerPriority", "0", "Exists", "NoExecute", "300"}
_DEFAULTS |= {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable", "tolerationSeconds"}
_DEFAULTS |= {"key", "operator", "effect"}


@dataclass(frozen=True)
class _Change:
    path: str
    keys: Keys  # those of the path, without its places in lists
    was: Any  # None where the harness filled a gap, as with a command in place of the image's own
    entry: str | None = None  # its name, if it is one entry of a list


class Removed:
    def __init__(self, plan: Plan, submitted: list[Json]) -> None:
        self._plan, self._submitted = plan, submitted

    def read_by(self, condition: Condition, objects: list[Json], is_met: bool) -> list[str]:
        """Names the changes that the condition reads, but not its inner ones. `objects` are all that were seen."""
        reads = [reads_of(source) for source in condition.reads.expressions]
        chains = {chain for each in reads for chain in each.chains} | {("env", name) for name in condition.reads.env}
        strings = {text for each in reads for text in each.strings}
        changes = [
            change
            for change in (self._changes if chains else ())
            for name in {_meeting(chain, strings, change) for chain in chains}
            if name and not (self._plan.template and self._is_the_operators(change, name, strings, objects, is_met))
        ]
        found = [each.path for each in changes if each.was is not None] or [each.path for each in changes]
        for _, text in condition.reads.logs:
            if self._plan.case.scripted and not any(text in each for each in self._own_words):
                found.append("the program, and so its log")
        for wanted in condition.reads.objects:
            means_any = not (self._plan.template or wanted.name)
            for kind, name in self._left_out:
                if kind == wanted.kind and (means_any or name == wanted.name or name in strings):
                    found.append(f"{kind} {name}")
        return list(dict.fromkeys(found))

    def _is_the_operators(
        self, change: _Change, name: str, strings: set[str], objects: list[Json], is_met: bool
    ) -> bool:
        """Has the operator put in this field what the claim names of the user's value? Or, for a pass, anything?"""
        added = _words_under(objects, name) - _words_under(self._submitted, name) - _DEFAULTS
        if named := {change.entry} if change.entry else strings & {*_words(change.was)} - _DEFAULTS:
            return named <= added
        return bool(added) or not is_met

    @cached_property
    def _changes(self) -> list[_Change]:
        dialect, before = self._plan.dialect, self._plan.users_job
        # A job that another controller makes is within what that one was given.
        sent = [each for _, each in paths.mappings(self._submitted) if {"apiVersion", "kind", "metadata"} <= set(each)]
        if not (before and (after := Documents.among(sent, dialect))):
            return []
        found = [
            change
            for name, item in before.by_name.items()
            for change in _differences(item, after.by_name.get(name), paths.root_of(name), ())
        ]
        # The operator copies such a field into a container's of that name, as resourcesPerNode into resources.
        found += [
            replace(change, keys=("containers", field))
            for change in found
            for field in podspec.field_types()[podspec.CONTAINER]
            if change.path in self._production and re.match(rf"{field}($|[A-Z])", change.keys[-1])
        ]
        return [each for each in found if _split(each.keys)[1] and not self._is_the_cases(each)]

    def _is_the_cases(self, change: _Change) -> bool:
        owner, below = _split(change.keys)
        if not self._own_words.isdisjoint([change.entry] if change.entry else below):
            return True
        is_of_a_pod = (
            owner in podspec.CONTAINER_LISTS or below[0] in podspec.field_types()[podspec.POD].keys() - _POLICIES
        )
        return bool(self._plan.template) and not (is_of_a_pod or change.path in self._production)

    @cached_property
    def _own_words(self) -> set[str]:
        """These are the keys and values of all that the case itself sets."""
        case = self._plan.case
        owners = case.job_descriptions()
        fields = (path for each in owners for path in each.fields.get(self._plan.dialect.name, {}))
        keys = {part for path in fields for part in paths.parse(paths.split_document(path)[1])[-1:]}
        printed = case.as_written and case.as_written.print
        return {*_words([*(each.to_json() for each in owners), printed or None]), *map(str, keys)}

    @cached_property
    def _production(self) -> set[str]:
        return {
            group.fill(path) for path in self._plan.dialect.production for group in self._plan.groups(MAIN).values()
        }

    @cached_property
    def _left_out(self) -> list[tuple[str, str]]:
        """These are the kinds and names of the file's other objects that were not submitted."""
        sent = {(each["kind"], manifest.name_of(each)) for each in self._submitted}
        others = (each for each in self._plan.users_objects if not self._plan.dialect.is_kind_of(each))
        return [key for each in others if (key := (each["kind"], manifest.name_of(each))) not in sent]


def _meeting(chain: Keys, strings: set[str], change: _Change) -> str | None:
    """Returns the key at which a read meets what was changed, if it does."""
    owner, read = ("containers", chain) if chain[0] == "env" else _split(chain)
    its_owner, changed = _split(change.keys)
    shared = min(len(read), len(changed))
    if not shared or owner not in (its_owner, ANYWHERE) or read[:shared] != changed[:shared]:
        return None
    is_read = change.entry in {*read, *strings} if change.entry else _holds(change.was, read[shared:])
    return changed[shared - 1] if is_read else None


def _split(keys: Keys) -> tuple[str, Keys]:
    """Returns the nearest owner, and the keys below it."""
    for at in reversed(range(len(keys))):
        if keys[at] in _OWNERS or keys[at] == ANYWHERE:
            return _OWNERS.get(keys[at], ANYWHERE), keys[at + 1 :]
    return "", ()


def _holds(value: Any, keys: Keys) -> bool:
    """Does a read that goes on by these keys meet anything of the value? `'a' in x` reads all of a list."""
    if keys and isinstance(value, dict):
        return keys[0] in value and _holds(value[keys[0]], keys[1:])
    return any(_holds(each, keys) for each in value) if keys and isinstance(value, list) else True


def _differences(before: Any, after: Any, path: str, keys: Keys, is_entry: bool = False) -> Iterator[_Change]:
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        # A new list of named entries is the workload's own variables or mounts, which replace nothing.
        gaps = {key: None for key, value in after.items() if is_entry and paths.by_name(value) is None}
        for key, value in (gaps | before).items():
            yield from _differences(value, after.get(key), paths.below(path, key), (*keys, key))
    elif (old := paths.by_name(before)) is not None and (new := paths.by_name(after)) is not None:
        for name, each in old.items():
            below = f"{path}[name={name}]"
            if name in new:
                yield from _differences(each, new[name], below, keys, is_entry=True)
            else:
                yield _Change(below, keys, each, name)
    elif not (isinstance(before, list) and isinstance(after, list) and keys[-1] != "command"):
        yield _Change(path, keys, before)
    elif len(before) == len(after):
        for at, pair in enumerate(zip(before, after, strict=True)):
            yield from _differences(*pair, f"{path}[{at}]", keys)
    elif any(each not in after for each in before):
        yield _Change(path, keys, before)


def _words(data: Any) -> Iterator[str]:
    """Yields every key and value within."""
    if isinstance(data, dict | list):
        for each in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _words(each)
    elif data is not None:
        yield str(data)


def _words_under(objects: list[Json], name: str) -> set[str]:
    specs = [each.get("spec") for each in objects]
    return {word for _, mapping in paths.mappings(specs) for word in _words(mapping.get(name))}
