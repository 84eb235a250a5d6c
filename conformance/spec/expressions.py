"""CEL expressions: checked when a case is loaded, evaluated by the judge. The engine is Google's cel-cpp."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from itertools import accumulate, permutations

from cel_expr_python import cel
from pydantic_core import PydanticSerializationError, to_json

from conformance.spec.model import suggestion

# The lists that an expression can name, and the kind that each needs watched.
LISTS = {"services": "Service", "configMaps": "ConfigMap"}
JOB_VARIABLES = ("job", "pods", "children", "now", *LISTS)
POD_VARIABLES = ("pod", "env", "role", "index", *JOB_VARIABLES)
MAX_LENGTH = 10_000
MAX_OPERATORS = 1000
MAX_DEPTH = 32

_EXTENSIONS = ("bindings", "encoders", "lists", "math", "optional", "sets", "strings")
_ORDERINGS = {"_<_": "less", "_<=_": "less_equals", "_>_": "greater", "_>=_": "greater_equals"}
_NUMBERS = {"int64": cel.Type.INT, "uint64": cel.Type.UINT, "double": cel.Type.DOUBLE}
_TEXT_OR_COMMENT = re.compile(
    r"""\b[bB]?[rR]('{3}|"{3}|['"]).*?\1 | (?:\b[bB])?('{3}|"{3}|['"])(?:\\.|[^\\])*?\2 | //[^\n]*""", re.S | re.X
)
_OPERATOR = re.compile(r"&&|\|\||[<>=!]=|[-+*/%<>!?.(\[{]|\bin\b")
# A name that is not called, and the fields that are selected from it or from a bracket.
_SELECTION = re.compile(r"(?:\b(?!in\b)([A-Za-z_]\w*)\b(?!\s*\()|[)\]}])(?:\s*\.\??\s*\w+)*")
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")

_PLAINER = {
    "Applying SELECT to non-message type": "it reads a field of something that has none, such as null",
    "Expression recursion limit exceeded. limit: 32": "operators and calls nest deeper than the limit of 32",
    "Iteration budget exceeded": "its macros go through more than the limit of 10,000 items",
}


class EvaluationError(Exception):
    """The expression has no value on these objects."""


def variables(source: str) -> set[str]:
    """Every name that it may read. Among them are those that its macros bind, and words such as `true`."""
    return set(_names(source))


def checked(source: str, known: tuple[str, ...]) -> str:
    _check_size(source)
    if refusal := _refusal(source, known):
        raise ValueError(refusal)
    return source


def evaluate(source: str, values: Mapping[str, object]) -> bool:
    result = value_of(source, values)
    if not isinstance(result, bool):
        raise EvaluationError(f"the result is {result!r}, not true or false")
    return result


def value_of(source: str, values: Mapping[str, object]) -> object:
    # The engine copies each value that it is given.
    data = {name: _intact(values[name]) for name in _names(source) & values.keys()}
    try:
        result = _program(source).eval(data=data)
    except RuntimeError as error:
        raise EvaluationError(_plain(str(error))) from error
    if result.type() == cel.Type.ERROR:
        raise EvaluationError(_plain(result.value()))
    return result.plain_value()


@lru_cache(maxsize=1024)
def _names(source: str) -> frozenset[str]:
    return frozenset(filter(None, _SELECTION.findall(_TEXT_OR_COMMENT.sub("()", source))))


@lru_cache(maxsize=1024)
def _program(source: str) -> cel.Expression:
    return _evaluator().compile(source, disable_check=True)


@lru_cache(maxsize=1024)
def _refusal(source: str, known: tuple[str, ...]) -> str | None:
    try:
        _checker(known).compile(source)
    except RuntimeError as error:
        unknown = re.findall(r"undeclared reference to '\.?(\w+)", str(error))
        if functions := [name for name in unknown if name not in _names(source)]:
            return f"unknown function '{functions[0]}' in CEL, or not with these arguments"
        if unknown:
            return f"unknown variable '{unknown[0]}' in CEL; {suggestion(unknown[0], known)}"
        return f"not valid CEL: {_plain(str(error))}"
    return None


@cache
def _evaluator() -> cel.Env:
    return _environment(["now"], [])


@cache
def _checker(known: tuple[str, ...]) -> cel.Env:
    """The engine orders an int against a double, but its checker has to be told so."""
    pairs = list(permutations(_NUMBERS, 2))
    orderings = [
        cel.FunctionDecl(
            operator, [cel.Overload(f"{word}_{a}_{b}", cel.Type.BOOL, [_NUMBERS[a], _NUMBERS[b]]) for a, b in pairs]
        )
        for operator, word in _ORDERINGS.items()
    ]
    return _environment(known, orderings)


def _environment(names: Iterable[str], declared: list[cel.FunctionDecl]) -> cel.Env:
    text = cel.Type.STRING
    own = [
        cel.FunctionDecl("json", [cel.Overload("json", cel.Type.DYN, [text], impl=_json)]),
        cel.FunctionDecl("split", [cel.Overload("split", cel.Type.List(text), [text, text], impl=str.split)]),
    ]
    return cel.NewEnv(
        config=cel.NewEnvConfigFromYaml(json.dumps({"extensions": [{"name": name} for name in _EXTENSIONS]})),
        variables={name: cel.Type.TIMESTAMP if name == "now" else cel.Type.DYN for name in names},
        extensions=[cel.CelExtension("conformance", own + declared)],
    )


def _json(text: str) -> object:
    return _intact(json.loads(text))


def _intact(value: object) -> object:
    """The engine's Python binding cuts a text short at a NUL, and makes a null pointer of a lone surrogate."""
    try:
        written = to_json(value)
    except PydanticSerializationError as error:
        raise EvaluationError("it reads a text that is not valid Unicode") from error
    if b"\\u0000" in written and _NUL.search(written):
        raise EvaluationError("it reads a text with a NUL character")
    return value


def _plain(message: str) -> str:
    """The engine's first complaint, without its status code."""
    line = re.sub(r"^[A-Z_]+: (ERROR: <input>:)?| \[[A-Z_]+\]$", "", message.partition("\n")[0])
    if missing := re.fullmatch(r'Key not found in map : "(.*)"', line):
        return f"no field '{missing[1]}'; test for it with has()"
    return _PLAINER.get(line, line)


def _check_size(source: str) -> None:
    if len(source) > MAX_LENGTH:
        raise ValueError(f"longer than the limit of {MAX_LENGTH:,} characters; split it under allOf or anyOf")
    code = _TEXT_OR_COMMENT.sub("", source)
    if len(_OPERATOR.findall(code)) > MAX_OPERATORS:
        raise ValueError(f"more than the limit of {MAX_OPERATORS:,} operators; split it under allOf or anyOf")
    if max(accumulate((mark in "([{") - (mark in ")]}") for mark in code), default=0) > MAX_DEPTH:
        raise ValueError(f"brackets nest deeper than the limit of {MAX_DEPTH}")
