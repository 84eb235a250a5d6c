"""The snapshot: what an operator is expected to do. Its file lists only how each case departs from what is usual."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from conformance.errors import InputError
from conformance.judge.results import Environment
from conformance.store.accounts import ADMISSION, Key, opened
from conformance.store.embedded import check_shape
from conformance.store.files import write_file

Values = frozenset[str | None]  # several where there is a race; None is the field's absence
Section = dict[str, Values]
ABSENT: Values = frozenset({None})

_HEADING = """\
# What the operator does in each case. `conformance snapshot` writes this file; do not edit it.
# A case lists how it departs from `usual`. null is a field that is not there, and a list is a race.
"""
_DEEPEST = 10
_Stored = dict[str, str | list[str | None] | None]


@dataclass
class Expected:
    digest: str
    sections: dict[str, Section]


@dataclass
class Snapshot:
    setting: dict[str, str]
    cases: dict[Key, Expected] = field(default_factory=dict)
    signals: dict[Key, list[str]] = field(default_factory=dict)
    """For each dialect and text of a signal, some cases that always have it."""


def setting_of(environment: Environment) -> dict[str, str]:
    return setting(environment.cluster == "local", environment.time_scale)


def setting(is_local: bool, time_scale: float) -> dict[str, str]:
    """Name the parts of a set-up that change accounts, whatever the operator does."""
    return {"node": "scripted" if is_local else "real", "time scale": f"{time_scale:g}"}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _Case(_Strict):
    digest: str
    usual: list[str] = []
    otherwise: dict[str, _Stored] = {}


class _Dialect(_Strict):
    signals: dict[str, list[str]]
    usual: dict[str, _Stored]
    cases: dict[str, _Case]


class _File(_Strict):
    format: Literal[1]
    setting: dict[str, str]
    dialects: dict[str, _Dialect]


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(list, lambda dumper, items: dumper.represent_sequence("tag:yaml.org,2002:seq", items, True))


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key. The reader of cases does too, but it has a limit on size that a snapshot may pass."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        for key, times in Counter(str(key.value) for key, _ in node.value).items():
            if times > 1:  # as after a bad merge
                raise ValueError(f"'{key}' comes twice in the mapping at line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


def read_snapshot(path: Path) -> Snapshot:
    try:
        text = path.read_bytes()
        check_shape(text, _DEEPEST)
        data = yaml.load(text, _Loader)
        if isinstance(data, dict) and data.get("format", 1) != 1:
            raise InputError(f"{path}: snapshot format {data['format']!r} is unknown; this harness reads 1")
        return _unpacked(_File.model_validate(data))
    except FileNotFoundError as error:
        advice = "make one from a run with --account: conformance snapshot RUN"
        raise InputError(f"{path}: {error.strerror}; {advice}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(f"{path}: not a snapshot: {where}: {first['msg']}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not a snapshot: {' '.join(str(error).split())}") from error


def require_setting(snapshot: Snapshot, setting: dict[str, str], path: Path) -> None:
    for name, value in setting.items():
        if (its := snapshot.setting.get(name)) != value:
            raise InputError(f"{path} was made with {name} {its}, and this run has {value}; keep a snapshot for each")


def write_snapshot(snapshot: Snapshot, path: Path) -> None:
    dialects = {name: _packed(snapshot, name) for name in sorted({dialect for dialect, _ in snapshot.cases})}
    data = {"format": 1, "setting": snapshot.setting, "dialects": dialects}
    write_file(path, _HEADING + yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=2**20, allow_unicode=True))


def _kind(name: str) -> str:
    return f"any {name.partition(' ')[0]}"


def _packed(snapshot: Snapshot, dialect: str) -> dict[str, Any]:
    """Store what is usual for a kind, then for each object that several cases have, then the cases."""
    cases = {case: each for (name, case), each in sorted(snapshot.cases.items()) if name == dialect}
    same: dict[str, list[Section]] = {}
    for name, section in (item for each in cases.values() for item in each.sections.items()):
        for group in (name, _kind(name)) if name[0].isupper() else (name,):
            same.setdefault(group, []).append(section)
    usual = {name: _majority(sections) for name, sections in sorted(same.items()) if len(sections) > 1}
    return {
        "signals": {text: each for (name, text), each in sorted(snapshot.signals.items()) if name == dialect},
        "usual": {name: _departure(usual.get(_kind(name), {}), section) for name, section in usual.items()},
        "cases": {case: _packed_case(usual, each) for case, each in cases.items()},
    }


def _packed_case(usual: dict[str, Section], expected: Expected) -> dict[str, Any]:
    departures = {name: _departure(_usual(usual, name), expected.sections[name]) for name in sorted(expected.sections)}
    otherwise = {name: each for name, each in departures.items() if each}
    packed = {"digest": expected.digest, "usual": [name for name in departures if name not in otherwise]}
    return packed | ({"otherwise": otherwise} if otherwise else {})


def _unpacked(file: _File) -> Snapshot:
    snapshot = Snapshot(file.setting)
    for dialect, stored in file.dialects.items():
        plain = {name: _applied({}, section) for name, section in stored.usual.items()}
        usual = {name: _applied(plain.get(_kind(name), {}), section) for name, section in stored.usual.items()}
        for case, each in stored.cases.items():
            sections: dict[str, _Stored] = {name: {} for name in each.usual} | each.otherwise
            whole = {name: _applied(_usual(usual, name), section) for name, section in sections.items()}
            whole |= {name: _all_opened(section) for name, section in whole.items() if name != ADMISSION}
            snapshot.cases[dialect, case] = Expected(each.digest, whole)
        snapshot.signals |= {(dialect, text): witnesses for text, witnesses in stored.signals.items()}
    return snapshot


def _all_opened(section: Section) -> Section:
    """An earlier release stored a document within a field as one text."""
    found: Section = {}
    for path, values in section.items():
        each_value = [{} if text is None else dict(opened(path, text)) for text in values]
        found |= {inner: frozenset(each.get(inner) for each in each_value) for some in each_value for inner in some}
    return found


def _usual(usual: dict[str, Section], name: str) -> Section:
    return usual.get(name, usual.get(_kind(name), {}))


def _majority(sections: list[Section]) -> Section:
    counts = Counter(item for section in sections for item in section.items())
    return {path: values for (path, values), number in counts.items() if 2 * number > len(sections)}


def _departure(usual: Section, section: Section) -> _Stored:
    differing = (path for path in sorted(usual | section) if usual.get(path) != section.get(path))
    return {path: _stored(section.get(path, ABSENT)) for path in differing}


def _applied(usual: Section, departure: _Stored) -> Section:
    changed = {path: frozenset(each if isinstance(each, list) else [each]) for path, each in departure.items()}
    return {path: values for path, values in (usual | changed).items() if values != ABSENT}


def _stored(values: Values) -> str | list[str | None] | None:
    return in_order(values) if len(values) > 1 else next(iter(values))


def in_order(values: Iterable[str | None]) -> list[str | None]:
    return sorted(values, key=lambda each: (each is not None, each))
