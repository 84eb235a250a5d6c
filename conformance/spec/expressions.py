"""CEL expressions: compiled when a case is loaded, evaluated by the judge."""

import importlib
import json
import re
import sys
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import accumulate
from types import ModuleType
from typing import TYPE_CHECKING

from conformance.spec.model import suggestion

if TYPE_CHECKING:
    import cel

# The lists that an expression can name, and the kind that each needs watched.
LISTS = {"services": "Service", "configMaps": "ConfigMap"}
JOB_VARIABLES = ("job", "pods", "children", "now", *LISTS)
POD_VARIABLES = ("pod", "env", "role", "index", *JOB_VARIABLES)
_FUNCTIONS = {"json": json.loads, "split": lambda text, separator: text.split(separator)}
# The library recurses in native code for each operator and bracket, and a full stack ends the whole process.
MAX_LENGTH = 10_000
MAX_OPERATORS = 1000
MAX_DEPTH = 32
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1""")
_OPERATOR = re.compile(r"&&|\|\||[<>=!]=|[-+*/%<>!?.(\[{]|\bin\b")


class EvaluationError(Exception):
    """The expression has no value on these objects."""


@lru_cache(maxsize=1024)
def _compile(source: str) -> "cel.Program":
    _check_size(source)
    program: cel.Program = _library().compile(source)
    return program


@cache
def _library() -> ModuleType:
    """Without its interactive shell, which it would import too, and which is slow to load."""
    stand_in = sys.modules.setdefault("cel.cli", unused := ModuleType("cel.cli"))
    try:
        return importlib.import_module("cel")
    finally:
        if stand_in is unused:
            del sys.modules["cel.cli"]


def _check_size(source: str) -> None:
    if len(source) > MAX_LENGTH:
        raise ValueError(f"longer than the limit of {MAX_LENGTH:,} characters; split it under allOf or anyOf")
    code = _STRING.sub("", source)
    if len(_OPERATOR.findall(code)) > MAX_OPERATORS:
        raise ValueError(f"more than the limit of {MAX_OPERATORS:,} operators; split it under allOf or anyOf")
    if max(accumulate((mark in "([{") - (mark in ")]}") for mark in code), default=0) > MAX_DEPTH:
        raise ValueError(f"brackets nest deeper than the limit of {MAX_DEPTH}")


def variables(source: str) -> set[str]:
    return set(_compile(source).variables())


def checked(source: str, known: tuple[str, ...]) -> str:
    try:
        names = variables(source)
    except ValueError as error:
        raise ValueError(f"not valid CEL: {str(error).split('ERROR: <input>:')[-1].splitlines()[0]}") from error
    for name in sorted(names - set(known)):
        # Macros such as all(p, ...) bind names of their own.
        if not name.startswith("@") and f"({name}," not in "".join(source.split()):
            raise ValueError(f"unknown variable '{name}' in CEL; {suggestion(name, known)}")
    return source


def evaluate(source: str, values: Mapping[str, object]) -> bool:
    used = variables(source)
    try:
        result = _compile(source).execute({**_FUNCTIONS, **{key: values[key] for key in used & values.keys()}})
    except KeyError as error:
        raise EvaluationError(f"no field {error}; test for it with has()") from error
    except (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise EvaluationError(str(error).split(". ")[0]) from error
    if not isinstance(result, bool):
        raise EvaluationError(f"the result is {result!r}, not true or false")
    return result
