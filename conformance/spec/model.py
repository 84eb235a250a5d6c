"""The base of every file model, and validation errors in a user's terms."""

import difflib
import re
import typing
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WithJsonSchema
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from conformance.errors import InputError
from conformance.spec.yamlfile import Document, Location, read_document

Json = dict[str, Any]
MAX_SECONDS = 3600
RECORDED = "recorded"  # the validation context of a plan in a timeline

_DURATION = re.compile(r"(?:(\d+)h)? ?(?:(\d+)m)? ?(?:(\d+(?:\.\d+)?) ?s?)?")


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
        """Those that it takes beside its fields, with their types."""
        return {}

    def to_json(self) -> Json:
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


M = TypeVar("M", bound=BaseModel)


def seconds(value: object) -> float:
    """`5`, `5s`, `1m30s` or `500ms` as seconds."""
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
    """`did you mean 'x'?`, or else the whole choice."""
    by_lower = {choice.lower(): choice for choice in choices}
    if close := difflib.get_close_matches(word.lower(), by_lower, n=1):
        return f"did you mean '{by_lower[close[0]]}'?"
    return "choose from " + ", ".join(by_lower.values())


def load(model: type[M], path: Path) -> M:
    document = read_document(path)
    return validate(model, document, document.data)


def validate(model: type[M], document: Document, data: object) -> M:
    """Build `model` from `data`, which has the shape of `document`; errors name that file's lines."""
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
