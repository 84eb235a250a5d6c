"""CEL expressions: checking them, evaluating them with Google's cel-cpp, and telling what they read."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate, permutations
from typing import Any

from cel_expr_python import cel
from pydantic_core import PydanticSerializationError, to_json

from conformance.redaction.redactor import Redactor
from conformance.spec.job import TimeName
from conformance.spec.model import Json, suggestion

# The lists that an expression can name, and the kind that each needs watched.
LISTS = {"services": "Service", "configMaps": "ConfigMap"}
# For each time that a job reports, the variable that holds its first value.
FIRST_TIMES: dict[TimeName, str] = {"startTime": "firstStartTime", "completionTime": "firstCompletionTime"}
JOB_VARIABLES = ("job", "pods", "children", "now", *LISTS, "states", "conditions", *FIRST_TIMES, *FIRST_TIMES.values())
POD_VARIABLES = ("pod", "env", "role", "index", *JOB_VARIABLES, "group")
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
_NAME = re.compile(r"(?:\b(?!in\b)([A-Za-z_]\w*)\b(?!\s*\()|[)\]}])(?:\s*\.\??\s*\w+)*")
_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")

_PLAINER = {
    "Applying SELECT to non-message type": "it reads a field of something that has none, such as null",
    "Expression recursion limit exceeded. limit: 32": "operators and calls nest deeper than the limit of 32",
    "Iteration budget exceeded": "its macros go through more than the limit of 10,000 items",
}


class EvaluationError(Exception):
    """The expression has no value on these objects."""


@lru_cache(maxsize=1024)
def variables(source: str) -> frozenset[str]:
    """Returns every name that it may read. Among them are those that its macros bind, and words such as `true`."""
    return frozenset(filter(None, _NAME.findall(_TEXT_OR_COMMENT.sub("()", source))))


def one_line(text: str) -> str:
    return " ".join(text.split())


def checked(source: str, known: tuple[str, ...]) -> str:
    _check_size(source)
    if refusal := _refusal(source, known):
        raise ValueError(refusal)
    return source


def evaluate(source: str, values: Mapping[str, object]) -> bool:
    # The engine copies each value that it is given.
    data = {name: _intact(values[name]) for name in variables(source) & values.keys()}
    try:
        result = _program(source).eval(data=data)
    except RuntimeError as error:
        raise EvaluationError(_plain(str(error))) from error
    if result.type() == cel.Type.ERROR:
        raise EvaluationError(_plain(result.value()))
    if not isinstance(value := result.plain_value(), bool):
        raise EvaluationError(f"the result is {value!r}, not true or false")
    return value


@lru_cache(maxsize=1024)
def _program(source: str) -> cel.Expression:
    return _evaluator().compile(source, disable_check=True)


@lru_cache(maxsize=1024)
def _refusal(source: str, known: tuple[str, ...]) -> str | None:
    try:
        _checker(known).compile(source)
    except RuntimeError as error:
        unknown = re.findall(r"undeclared reference to '\.?(\w+)", str(error))
        if functions := [name for name in unknown if name not in variables(source)]:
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
    """Returns the engine's first complaint, without its status code."""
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


# The engine reports only a result, so what an expression reads is worked out from its text.
Keys = tuple[str, ...]  # a chain of them, which passes through lists
ANYWHERE = "?"  # starts a chain whose object was computed, and so may be any

_STRING = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_TOKEN = re.compile(rf"{_STRING}|//.*|\w+|\S")
_MACROS = ("all", "exists", "exists_one", "map", "filter")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


@dataclass(frozen=True)
class FieldsRead:
    chains: frozenset[Keys]  # each from a variable
    strings: frozenset[str]  # its literals


@lru_cache(maxsize=1024)
def reads_of(source: str) -> FieldsRead:
    reader = _Reader([each for each in _TOKEN.findall(source) if not each.startswith("//")])
    reader.until("", {})
    found = reader.values | reader.ways_in
    # `has(a.b) && a.b.c == 1` is about c.
    telling = {each for each in reader.ways_in if not any(_leads_to(each, other) for other in found)}
    strings = frozenset(each[1:-1] for each in reader.tokens if _is_text(each))
    return FieldsRead(frozenset(reader.values | telling), strings)


def _leads_to(chain: Keys, other: Keys) -> bool:
    return len(other) > len(chain) and other[: len(chain)] == chain


def _is_text(token: str) -> bool:
    return len(token) > 1 and token[0] in "'\""


@dataclass
class _Reader:
    tokens: list[str]
    at: int = 0
    values: set[Keys] = field(default_factory=set)
    ways_in: set[Keys] = field(default_factory=set)  # only tested for, or ranged over

    def until(self, closing: str, bound: dict[str, Keys], tested: bool = False) -> None:
        while (token := self._next()) not in (closing, ""):
            key: Keys = ()
            if _is_text(token) and self._ahead() == "in" and self._ahead(1).isidentifier():
                self._next()
                key, token = (token[1:-1],), self._next()
            if token.isidentifier() and self._ahead() != "(":
                chain = self._selections(bound.get(token, (token,)), bound)
                (self.ways_in if tested or key else self.values).update([chain + key] if chain else ())
            elif token in _CLOSING:
                self.until(_CLOSING[token], bound, self.at > 1 and self.tokens[self.at - 2] == "has")
                self.values.update(filter(None, [self._selections((ANYWHERE,), bound)]))

    def _selections(self, chain: Keys, bound: dict[str, Keys]) -> Keys:
        """Follows the chain. Returns no keys if it ends in a macro, whose body says what is read."""
        is_open = chain != (ANYWHERE,)
        while self._ahead() in (".", "["):
            mark = self._next()
            self.at += self._ahead() == "?"
            if mark == "[" and _is_text(self._ahead()) and self._ahead(1) == "]":
                chain, is_open = (*chain, self._next()[1:-1]), bool(self._next())
            elif mark == "[":
                self.until("]", bound)
                is_open = True
            elif self._ahead(1) != "(":
                chain, is_open = (*chain, self._next()), True
            else:
                name = self._next()
                self._next()
                is_macro = name in _MACROS
                (self.ways_in if is_macro else self.values).add(chain)
                self.until(")", bound | {self._next(): chain} if is_macro else bound)
                chain, is_open = chain if name == "filter" else (ANYWHERE,), False
        return chain if is_open else ()

    def _ahead(self, skipped: int = 0) -> str:
        return self.tokens[self.at + skipped] if self.at + skipped < len(self.tokens) else ""

    def _next(self) -> str:
        token = self._ahead()
        self.at += 1
        return token


_SELECTION = rf"\.(\w+)\b(?!\s*\()|\[({_STRING}|\d+)\]"
_MACRO = rf"\s*\.(?:{'|'.join(_MACROS)})\(\s*(?P<bound>\w+)\s*,"
_PATH_OR_BRACKET = re.compile(rf"{_STRING}|(?<![\w.])(?P<path>(?P<root>[A-Za-z_]\w*)(?:{_SELECTION})*)|{_MACRO}|[()]")
_MISSING = object()
_MOST_VALUES = 6
_LONGEST = 160


def readings(source: str, given: Json) -> Iterator[str]:
    """Yields facts such as `object.spec.maxReplicas is 2`. A macro's variable has a value for each of its items."""
    scope = {name: [Redactor().json(value)] for name, value in given.items() if re.search(rf"\b{name}\b", source)}
    receivers: list[list[Any]] = [[]]  # at each depth of brackets, the values of the latest path
    for token in _PATH_OR_BRACKET.finditer(source):
        if token["bound"]:
            scope[token["bound"]] = [item for each in receivers[-1] if isinstance(each, list | dict) for item in each]
        if token["bound"] or token[0] == "(":
            receivers.append([])
        elif token[0] == ")":
            del receivers[max(1, len(receivers) - 1) :]
        elif token["path"]:
            receivers[-1] = values = [_select(each, token["path"]) for each in scope.get(token["root"], [])]
            # Of a collection that is only ranged over or tested for, it is the items that matter.
            is_opened = re.match(_MACRO, source[token.end() :]) or source[: token.start()].endswith("has(")
            if values and not (is_opened and any(each and isinstance(each, list | dict) for each in values)):
                yield f"{token['path']} is {_listed(values)}"


def _select(value: Any, path: str) -> Any:
    for name, key in re.findall(_SELECTION, path):
        try:
            value = value[name or (int(key) if key.isdecimal() else key[1:-1])]
        except (LookupError, TypeError):
            return _MISSING
    return value


def _listed(values: list[Any]) -> str:
    texts = list(dict.fromkeys(map(_shown, values)))
    return " or ".join(texts[:_MOST_VALUES]) + (" or more" if len(texts) > _MOST_VALUES else "")


def _shown(value: Any) -> str:
    text = "not set" if value is _MISSING else json.dumps(_by_name(value), ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"


def _by_name(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_by_name, value))
    is_object = isinstance(value, dict) and "kind" in value and isinstance(value.get("metadata"), dict)
    return value["metadata"].get("name") if is_object else value
