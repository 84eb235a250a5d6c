"""Wrappers: objects that hold a job's manifest, and whose controller then creates the job."""

import copy
import shlex
from dataclasses import dataclass
from functools import cache
from typing import Any

from conformance import bundled
from conformance.spec import manifest, paths, workload
from conformance.spec.dialect import Settings
from conformance.spec.model import Json, Model, load, suggestion
from conformance.spec.placeholders import substitute
from conformance.spec.render import Rendered

_FOLDER = bundled.FIXTURES / "wrappers"
_LONGEST_NAME = 24  # its controller and then the operator each add to it


class Wrapper(Model):
    object: Json
    """With `${job}`, `${name}` and `${container}`, the name of the main one."""
    job_fields: Settings = {}
    """Set in the job, by field path."""
    namespace_labels: dict[str, str] = {}
    own_pods: dict[str, str] = {}
    """The labels of pods that work for the wrapper, and are not the job's."""


@dataclass(frozen=True)
class Wrapped:
    object: Json
    job: Json
    supporting: list[Json]
    namespace_labels: dict[str, str]
    own_pods: dict[str, str]


def known(name: str) -> str:
    names = sorted(path.stem for path in _FOLDER.glob("*.yaml"))
    if name not in names:
        raise ValueError(f"nothing named '{name}' can create a job; {suggestion(name, names)}")
    return name


@cache
def _load(name: str) -> Wrapper:
    return load(Wrapper, _FOLDER / f"{name}.yaml")


def wrap(name: str, rendered: Rendered, fields: Settings, values: Json) -> Wrapped:
    """`fields` are the case's own, by field path in the wrapper. Both may use the `values`."""
    wrapper, job = _load(name), _portable(rendered.job)
    values = values | {"name": manifest.name_of(job)[:_LONGEST_NAME].rstrip("-.")}
    unnamed = dict.fromkeys(("metadata.name", "metadata.generateName", "metadata.namespace"))
    for path, value in (unnamed | wrapper.job_fields).items():
        paths.write(job, path, value)
    outer = copy.deepcopy(wrapper.object)
    for path, value in fields.items():
        paths.write(outer, path, value)
    return Wrapped(
        substitute(outer, values | {"job": job}),
        job,
        _portable(rendered.supporting),
        wrapper.namespace_labels,
        substitute(wrapper.own_pods, values),
    )


def _portable(data: Any) -> Any:
    """A copy whose workload outlasts being rewritten.

    To capture output, a wrapper may join the words after `sh -c` and append to them, so they become one shell command.
    It may also refuse a job that differs from its round trip through Go's types, which drop an empty value.
    """
    if isinstance(data, list):
        return [_portable(item) for item in data]
    if not isinstance(data, dict):
        return data
    if isinstance(data.get("command"), list) and workload.runs_in(data):
        env = [{key: value for key, value in each.items() if value != ""} for each in data["env"]]
        return data | {"command": ["sh", "-c", shlex.join(data["command"])], "env": env}
    return {key: _portable(value) for key, value in data.items()}
