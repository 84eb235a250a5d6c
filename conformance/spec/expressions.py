"""CEL expressions: compiled when a case is loaded, evaluated by the judge."""

import json
import sys
from collections.abc import Mapping
from functools import lru_cache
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


class EvaluationError(Exception):
    """The expression has no value on these objects."""


@lru_cache(maxsize=1024)
def _compile(source: str) -> "cel.Program":
    # The package imports its interactive shell, which would be a third of `lint`'s time. A stand-in keeps that out.
    shell = ModuleType("cel.cli")
    sys.modules.setdefault(shell.__name__, shell)
    import cel

    if sys.modules.get(shell.__name__) is shell:
        del sys.modules[shell.__name__]
    return cel.compile(source)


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
