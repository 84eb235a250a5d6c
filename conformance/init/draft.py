"""A YAML file in the making: its values, the comment on each, and those that are only suggested."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from conformance.report.text import one_line
from conformance.spec.model import Json, Location

_WIDTH = 150


@dataclass
class Line:
    value: Any
    note: str = ""
    on: bool = True  # or else it is written as a comment


@dataclass
class Draft:
    """A position among a line's keys makes it an entry of a list."""

    about: dict[str, str]  # the comment above each key of the top level, in their order
    lines: dict[Location, Line] = field(default_factory=dict)

    def put(self, *keys: str | int, value: Any, note: str = "", on: bool = True) -> None:
        self.lines[keys] = Line(value, note, on)

    def data(self) -> Json:
        found: Json = yaml.safe_load(self.text())
        return found

    def text(self) -> str:
        tree: dict[Any, Any] = {}
        for keys, line in self.lines.items():
            node = tree
            for key in keys[:-1]:
                node = node.setdefault(key, {})
            node[keys[-1]] = line
        parts = (
            [*([""] if note else []), *_comment(note), *_written(key, tree[key])]
            for key, note in self.about.items()
            if key in tree
        )
        return "\n".join(line for part in parts for line in part).lstrip() + "\n"


def _comment(note: str) -> list[str]:
    """Each line of the note starts a line of the comment."""
    lines = (one_line(each, _WIDTH * 2) for each in note.splitlines())
    return [f"# {part}" for line in lines for part in textwrap.wrap(line, _WIDTH, break_on_hyphens=False)]


def _flow(value: Any) -> str:
    """Writes a value on one line."""
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1 << 30).strip()[1:-1]


def _written(key: str | int, node: Line | dict[Any, Any]) -> Iterator[str]:
    head = "-" if isinstance(key, int) else f"{key if key.isidentifier() else _flow(key)}:"
    if isinstance(node, Line):
        yield from _comment(node.note)
        text = _flow(node.value)
        yield f"{'' if node.on else '# '}{head} {json.dumps(node.value) if chr(10) in text else text}"
        return
    below = [line for each in node.items() for line in _written(*each)]
    yield f"- {below.pop(0)}" if isinstance(key, int) else head
    yield from (f"  {line}" for line in below)
