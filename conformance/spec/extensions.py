"""Steps and checks that users write in Python, and the `conftest.py` files that hold them."""

import importlib.util
import json
import os
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from conformance.errors import InputError
from conformance.spec.actions import Value
from conformance.spec.model import Json


@dataclass(frozen=True)
class JobView:
    """A job as the timeline has it at one moment. Objects are as the API server gave them."""

    job: Json | None
    states: frozenset[str]
    pods: list[Json]
    objects: list[Json]
    """All else that the job owns, of the kinds that are watched."""


@dataclass(frozen=True)
class Check:
    holds: Callable[[JobView], bool]
    kinds: tuple[str, ...]


CHECKS: dict[str, Check] = {}
_IMPORTS_API = re.compile(rb"conformance\.api\b|from conformance import [^#]*?\bapi\b")


class UsersAction(Value[Any]):
    def words(self) -> str:
        return f"{self.verb} {json.dumps(self.model_dump(mode='json', by_alias=True, exclude_unset=True))}"


@cache
def recorded_action(verb: str) -> type[UsersAction]:
    return type(verb, (UsersAction,), {"verb": verb, "__module__": __name__})


def load_conftests(file: Path, root: Path) -> None:
    """Those beside a case file and above it: up to its root, or to the working directory if the root is within that."""
    file, root = Path(os.path.abspath(file)), Path(os.path.abspath(root))
    _load_down_to(file.parent, root.parent if root == file else root, Path.cwd())


@cache
def _load_down_to(last: Path, root: Path, working: Path) -> None:
    top = working if root.is_relative_to(working) else root
    for folder in (*reversed(last.parents), last):
        if folder.is_relative_to(top):
            _load(folder / "conftest.py")


@cache
def _load(path: Path) -> None:
    # Any other belongs to the tests that lie around the cases, and may need what only their pytest has.
    if not (path.is_file() and _IMPORTS_API.search(path.read_bytes())):
        return
    if any(getattr(module, "__file__", None) == str(path) for module in list(sys.modules.values())):
        return  # pytest has loaded it
    spec = importlib.util.spec_from_file_location(f"conformance_conftest_{abs(hash(path))}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    sys.path.append(str(path.parent))
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[spec.name]
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        raise InputError(f"{path}:{line}: {type(error).__name__}: {error}") from error
