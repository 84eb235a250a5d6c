"""Reading a YAML file strictly into a model, with errors that name the line and speak in a user's terms."""

import difflib
import json
import re
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WithJsonSchema
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from conformance.errors import InputError

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 64
# Of a whole file, with its aliases expanded.
MAX_VALUES = 100_000
MAX_EXPANDED_BYTES = 2 * MAX_BYTES

Location = tuple[str | int, ...]
_TAG = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_TAG + name for name in ("map", "seq", "str", "int", "float", "bool", "null")}
_SAFE_DEPTH = 500  # for libyaml, on the smallest usual stack

_TRUE, _FALSE = "y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON", "n|N|no|No|NO|false|False|FALSE|off|Off|OFF"
_OCTAL = re.compile(r"[-+]?0[0-7_]+")

Json = dict[str, Any]
MAX_SECONDS = 3600
RECORDED = "recorded"  # the validation context of a plan in a timeline

_DURATION = re.compile(r"(?:(\d+)h)? ?(?:(\d+)m)? ?(?:(\d+(?:\.\d+)?) ?s?)?")


def _loader(**scalars: tuple[str, Callable[[str], object]]) -> type[yaml.CSafeLoader]:
    """Makes a loader for which any other plain scalar but null is text, such as a date or `1:30`."""

    class Loader(yaml.CSafeLoader):
        yaml_implicit_resolvers = {
            first: [(tag, pattern) for tag, pattern in resolvers if tag in (_TAG + "null", _TAG + "merge")]
            for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
        }

    for name, (pattern, read) in scalars.items():
        Loader.add_implicit_resolver(_TAG + name, re.compile(f"^(?:{pattern})$"), list("-+.0123456789tTfFyYnNoO"))
        Loader.add_constructor(_TAG + name, lambda _, node, read=read: read(node.value))  # type: ignore[misc]
    return Loader


def _go_integer(text: str) -> int:
    text = text.replace("_", "")
    return int(text, 8 if _OCTAL.fullmatch(text) else 10 if text.lstrip("-+").isdecimal() else 0)


def _go_float(text: str) -> float:
    number = float(text.replace("_", ""))
    return int(number) if number.is_integer() else number  # as it is written to JSON


# YAML 1.2: `no` and `on` stay the text that was typed, and `010` is ten.
_Loader = _loader(
    bool=("true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true"),
    int=(r"[-+]?[0-9]{1,20}", int),
    float=(r"[-+]?[0-9]+\.[0-9]+", float),
)
# YAML 1.1 as kubectl's parser has it: `no` is false, and `010` is eight.
_KubectlLoader = _loader(
    bool=(f"{_TRUE}|{_FALSE}", lambda text: text in _TRUE.split("|")),
    int=(
        r"[-+]?(0[xX][0-9a-fA-F][0-9a-fA-F_]{0,15}|0[oO][0-7][0-7_]{0,21}|0[bB][01][01_]{0,63}|[0-9][0-9_]{0,19})",
        _go_integer,
    ),
    float=(r"[-+]?(\.[0-9]+|[0-9][0-9_]{0,99}(\.[0-9_]*)?)([eE][-+]?[0-9]{1,2})?", _go_float),
)


@dataclass(frozen=True)
class Document:
    path: Path
    data: Any
    lines: dict[Location, int]
    text: str = ""  # of the whole file, which may be edited while a run lasts

    def line(self, location: Location) -> int:
        """Returns the line of the deepest part of `location` that the file has."""
        found: Location = ()
        for part in location:
            if (*found, part) in self.lines:
                found = (*found, part)
        return self.lines[found]

    def error(self, location: Location, message: str) -> InputError:
        return InputError(f"{self.path}:{self.line(location)}: {message}")


@dataclass
class _Size:
    values: int = 0
    text_bytes: int = 0

    def add(self, node: yaml.Node) -> str | None:
        """Counts the node, and returns what is wrong if that passes a limit."""
        self.values += 1
        if isinstance(node, yaml.ScalarNode):
            self.text_bytes += len(node.value.encode())
        elif isinstance(node, yaml.MappingNode):
            self.text_bytes += sum(len(key.value.encode()) for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        if self.values > MAX_VALUES:
            return f"more than the limit of {MAX_VALUES:,} values once aliases are expanded"
        if self.text_bytes > MAX_EXPANDED_BYTES:
            return f"larger than the limit of {MAX_EXPANDED_BYTES // 1024} KiB once aliases are expanded"
        return None


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 1024} KiB")
        return raw.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8; save the file as UTF-8") from error


def read_documents(path: Path, as_kubectl: bool = False) -> list[Document]:
    """Reads the non-empty documents. For kubectl, the last of two equal keys counts, and every key is text."""
    text = read_text(path)
    loader = (_KubectlLoader if as_kubectl else _Loader)(text)
    documents, size = [], _Size()
    try:
        _check_nesting(path, text)
        while loader.check_node():
            node = loader.get_node()
            assert node is not None
            lines: dict[Location, int] = {(): node.start_mark.line + 1}
            _index(path, node, (), lines, size, as_kubectl)
            if (data := loader.construct_document(node)) is not None:
                documents.append(Document(path, json.loads(json.dumps(data)) if as_kubectl else data, lines, text))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from error
    return documents


def read_document(path: Path) -> Document:
    return only_document(path, read_documents(path))


def only_document(path: Path, documents: list[Document]) -> Document:
    if not documents:
        raise InputError(f"{path}:1: the file is empty")
    if len(documents) > 1:
        raise documents[1].error((), "a second YAML document starts here; give it a file of its own")
    return documents[0]


def _check_nesting(path: Path, text: str) -> None:
    """libyaml's composer recurses in C, so a depth that could overflow its stack is refused before it runs."""
    if sum(map(text.count, "[{-:?")) < _SAFE_DEPTH:  # each level takes one of these
        return
    depth = 0
    for event in yaml.parse(text, Loader=_Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            assert event.start_mark
            raise InputError(f"{path}:{event.start_mark.line + 1}: nested deeper than the limit of {MAX_DEPTH}")


def _unfit(node: yaml.Node, depth: int) -> str | None:
    if depth > MAX_DEPTH:
        return f"nested deeper than the limit of {MAX_DEPTH}, or an alias refers to itself"
    if node.tag not in _PLAIN_TAGS:
        return f"the tag {node.tag} is not supported; quote the value if it is text"
    return None


def _index(
    path: Path, node: yaml.Node, location: Location, lines: dict[Location, int], size: _Size, as_kubectl: bool
) -> None:
    if problem := size.add(node) or _unfit(node, len(location)):
        raise InputError(f"{path}:{node.start_mark.line + 1}: {problem}")
    if isinstance(node, yaml.SequenceNode):
        for position, item in enumerate(node.value):
            lines[(*location, position)] = item.start_mark.line + 1
            _index(path, item, (*location, position), lines, size, as_kubectl)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{path}:{line}: a key must be plain text; quote a value that starts with {{ or [")
            if (first := lines.get((*location, key.value))) is not None and not as_kubectl:
                raise InputError(f"{path}:{line}: duplicate key '{key.value}', first on line {first}; keep only one")
            lines[(*location, key.value)] = line
            if key.value in ("mode", "defaultMode") and value.tag == _TAG + "int" and _OCTAL.fullmatch(value.value):
                value.value = str(_go_integer(value.value))  # a file's mode is octal in a case too
            _index(path, value, (*location, key.value), lines, size, as_kubectl)


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    number = error.problem_mark.line + 1 if error.problem_mark else 1
    line = "".join(text.split("\n")[number - 1 : number])
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return InputError(f"{path}:{number}: indented with a tab; YAML needs spaces")
    for at in (number, number - 1):  # after a key, it makes the next line the one that cannot be read
        if "\u00a0" in "".join(text.split("\n")[at - 1 : at]):
            return InputError(f"{path}:{at}: has a non-breaking space; replace it with a plain one")
    advice = "check the indentation and brackets, and quote text that contains ': '"
    return InputError(f"{path}:{number}: not valid YAML ({error.problem}); {advice}")


class Model(BaseModel):
    """Keys are camelCase in files, and an unknown key is an error."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        extra="forbid",
        frozen=True,
        defer_build=True,
        coerce_numbers_to_str=True,
    )

    @classmethod
    def other_keys(cls) -> Mapping[str, Any]:
        """Returns the keys that it takes beside its fields, with their types."""
        return {}

    def to_json(self) -> Json:
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


M = TypeVar("M", bound=BaseModel)


def seconds(value: object) -> float:
    """Reads `5`, `5s`, `1m30s` or `500ms` as seconds."""
    text = str(value).strip()
    if re.fullmatch(r"\d+ms", text):
        return int(text[:-2]) / 1000
    if not text or not (match := _DURATION.fullmatch(text)):
        raise ValueError(f"'{value}' is not a duration; write it like 5, 5s or 1m30s")
    return sum(float(amount or 0) * unit for amount, unit in zip(match.groups(), (3600, 60, 1), strict=True))


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


DURATION_SCHEMA = WithJsonSchema({"type": ["number", "string"], "examples": ["10s", "1m30s"]})
Duration = Annotated[float, Field(gt=0, le=MAX_SECONDS), BeforeValidator(seconds), DURATION_SCHEMA]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Returns `did you mean 'x'?`, or else the whole choice."""
    by_lower = {choice.lower(): choice for choice in choices}
    if close := difflib.get_close_matches(word.lower(), by_lower, n=1):
        return f"did you mean '{by_lower[close[0]]}'?"
    return "choose from " + ", ".join(by_lower.values())


def load(model: type[M], path: Path) -> M:
    document = read_document(path)
    return validate(model, document, document.data)


def validate(model: type[M], document: Document, data: object) -> M:
    """Builds `model` from `data`, which has the shape of `document`; errors name that file's lines."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        details = error.errors()
        # A misspelt key also leaves the right one missing; the typo is the cause.
        details = [each for each in details if each["type"] == "extra_forbidden"] or details
        messages = [str(document.error(each["loc"], _explain(model, each))) for each in details]
        raise InputError("\n".join(dict.fromkeys(messages))) from error


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    keys = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    key, context = keys[-1] if keys else "", error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return f"unknown key '{key}'; {suggestion(key, _keys_at(model, error['loc'][:-1]))}"
        case "missing":
            return f"'{key}' is missing; add it"
        case "literal_error" | "enum":
            choices = re.findall(r"'([^']*)'", context["expected"]) or [context["expected"]]
            what = f"key '{key}' in {keys[-2]}" if error["loc"][-1] == "[key]" else f"{key} '{error['input']}'"
            return f"unknown {what}; {suggestion(str(error['input']), choices)}"
        case "value_error":
            return str(context["error"])
        case "model_type" | "dict_type":
            return f"{key or 'the file'} must be a mapping, like {{key: value}}, not {str(error['input'])[:40]!r}"
    return f"{key}: {error['msg'].replace('Input should', 'should')}, not {str(error['input'])[:40]!r}"


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    for part in location:
        model = next(_models_in(_types_by_key(model).get(str(part))), model)
    return list(_types_by_key(model))


def _types_by_key(model: type[BaseModel]) -> dict[str, Any]:
    own = {field.alias or name: field.annotation for name, field in model.model_fields.items()}
    return {**own, **(model.other_keys() if issubclass(model, Model) else {})}


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)
