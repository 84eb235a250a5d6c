"""A case that a pytest test writes step by step."""

import inspect
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
from pydantic.alias_generators import to_camel

from conformance.plugin.items import NAME, Items, UnexpectedVerdict, raise_unless_passed
from conformance.spec.model import Json


class Scenario:
    """Each call is one step, with the keys that it has in a YAML case. It returns once the step has passed."""

    def __init__(self, test: pytest.Function, dialect: str, items: Items) -> None:
        self.dialect = dialect
        self._test, self._call, self._ended, self._has_job = test, items.call, False, False
        options = marker.kwargs if (marker := test.get_closest_marker("conformance")) else {}
        if unknown := options.keys() - {"level", "basis", "stops_operator"}:
            raise TypeError(f"the conformance mark takes level, basis and stops_operator, not {min(unknown)}")
        path, _, name = test.nodeid.partition("::")
        name = name.removesuffix(f"[{dialect}]").replace(f"[{dialect}-", "[").replace(f"-{dialect}]", "]")
        self._cell = (f"{path.removesuffix('.py')}/{name.replace('::', '/')}", dialect)
        title = (inspect.getdoc(test.function) or test.originalname).splitlines()[0]
        about = {
            "id": self._cell[0],
            "dialect": dialect,
            "test": test.nodeid,
            "file": os.path.relpath(test.path),
            "line": test.function.__code__.co_firstlineno,
            "rerun": shlex.join(["pytest", test.nodeid, f"--conformance={test.config.getoption('--conformance', '')}"]),
            "stopsOperator": bool(options.get("stops_operator")),
            "case": {"title": title, "level": options.get("level", "core"), "basis": options.get("basis", "")},
        }
        self._call("open", about)

    def submit(self, job: Json | str | os.PathLike[str]) -> None:
        """Takes the first step, with a case's `job` or the path of a job file."""
        __tracebackhide__ = True
        file = None if isinstance(job, dict) else os.path.abspath(job)
        self._send({"submit": {}}, {"manifest": file, "workload": "scripted"} if file else {"job": job})

    def step(self, step: Json | None = None, /, **keys: Any) -> None:
        """Takes any step, such as `step(exit={"pod": "leader", "code": 0})`."""
        __tracebackhide__ = True
        self._send((step or {}) | _as_in_yaml(keys), {})

    def given(self, within: float | None = None, **condition: Any) -> None:
        __tracebackhide__ = True
        self.step(given=_as_in_yaml(condition), within=within)

    def eventually(self, within: float | None = None, **condition: Any) -> None:
        __tracebackhide__ = True
        self.step(eventually=_as_in_yaml(condition), within=within)

    def never(self, for_: float, **condition: Any) -> None:
        __tracebackhide__ = True
        self.step(never=_as_in_yaml(condition), for_=for_)

    def always(self, for_: float, **condition: Any) -> None:
        __tracebackhide__ = True
        self.step(always=_as_in_yaml(condition), for_=for_)

    def access(self) -> "Access":
        """Says how the test's own client reaches the cluster, once the job is submitted."""
        return Access(**self._call("access", *self._cell))

    def finish(self) -> None:
        __tracebackhide__ = True
        self._conclude(self._call("close", *self._cell, ""))

    def abandon(self, error: BaseException) -> None:
        if not self._ended:
            self._call("close", *self._cell, f"the test ended with {error!r}")

    def _send(self, step: Json, case: Json) -> None:
        __tracebackhide__ = True
        if bool(case) == self._has_job:
            raise TypeError("call submit() first, and once; a further job is step(submit={'as': NAME})")
        self._has_job = True
        frames = (each for each in inspect.stack(0) if Path(each.filename) == self._test.path)
        line = next((each.lineno for each in frames), self._test.function.__code__.co_firstlineno)
        if reply := self._call("step", *self._cell, {"step": step, "case": case, "line": line}):
            self._conclude(reply)
            raise UnexpectedVerdict("the trial has already ended")

    def _conclude(self, reply: Json) -> None:
        __tracebackhide__ = True
        self._ended = True
        if reply["result"]["verdict"] != "pass":
            self._test.user_properties.append((NAME, "gated"))  # so the gate, and not pytest, gives the exit code
        raise_unless_passed(reply)


@dataclass(frozen=True)
class Access:
    kubeconfig: str | None
    context: str | None
    namespace: str


def _as_in_yaml(keys: Json) -> Json:
    """`any_of` is `anyOf`, and `not_` is `not`."""
    return {to_camel(key.rstrip("_")) if "_" in key else key: value for key, value in keys.items() if value is not None}
