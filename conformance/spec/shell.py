"""What actions and claims need in order to write themselves as shell. `repro/repro.sh` has the functions they call."""

import json
import shlex
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from conformance.errors import NeedsHarnessError
from conformance.spec import groups, paths
from conformance.spec.dialect import Settings
from conformance.spec.groups import Documents
from conformance.spec.job import ALL, MAIN, SelectorName
from conformance.spec.model import Json

if TYPE_CHECKING:
    from conformance.spec.plan import Plan


def call(*words: object) -> str:
    return shlex.join(map(str, words))


def any_passes(tests: Iterable[str]) -> str:
    first, *more = tests
    return "{ " + " || ".join(f"{{ {each}; }}" for each in (first, *more)) + "; }" if more else first


def json_path(path: str) -> str:
    def text(part: paths.Part) -> str:
        if isinstance(part, tuple):
            return f"[?(@.{part[0]}=={json.dumps(part[1])})]"
        return f"[{part}]" if isinstance(part, int) else "." + part.replace(".", "\\.")

    return "{" + "".join(map(text, paths.parse(path))) + "}"


class Shell:
    def __init__(self, plan: "Plan", job: Json, has_supporting: bool) -> None:
        """`job` is as the API server first stored it, or else as it was sent."""
        self.plan, self.groups, self._job = plan, dict(plan.groups(MAIN)), job
        self._has_supporting = has_supporting

    def submit(self) -> str:
        """A webhook may refuse the job until its cache has the objects beside it, so then it is tried again."""
        if self.plan.own_nodes or self.plan.case.with_:
            raise NeedsHarnessError("nodes of its own" if self.plan.own_nodes else " and ".join(self.plan.case.with_))
        again = self._has_supporting and not self._job["metadata"].get("generateName")
        return call("submit", "apply", 5) if again else call("submit", "create", 0)

    def each_pod(self, alias: str, selector: str, *command: object, phases: str = "Running") -> str:
        self.require_main(alias)
        return f"each_pod {self.pods(selector)} {call(self.replicas(selector), phases, *command)}"

    def require_main(self, alias: str) -> None:
        if alias != MAIN:
            raise NeedsHarnessError("a second job")

    def pods(self, selector: str) -> str:
        """Returns the arguments ROLE and INDEX, each empty for any."""
        found, index = groups.select(self.groups, selector)
        if index is not None and found[0].copies > 1:
            raise NeedsHarnessError("one pod among the copies of a role")
        return call("" if selector == ALL else found[0].key, "" if index is None else index + found[0].first_index)

    def replicas(self, selector: str) -> int:
        found, index = groups.select(self.groups, selector)
        return 1 if index is not None else sum(e.replicas for e in found if not (e.preparatory and selector == ALL))

    def selector(self, name: SelectorName) -> dict[str, str]:
        return groups.selector(self.groups, self.plan.dialect, name, self._job["metadata"].get("name", ""))

    def state_values(self, *names: str) -> list[str]:
        """Returns the words by which the script's line of states shows any of these."""
        states = self.plan.dialect.states
        return [f"{name}={value}" for name, state in states.items() if name in names for value in state.is_]

    def patch_job(self, alias: str, edit: Callable[[Documents], Settings]) -> str:
        self.require_main(alias)
        documents = Documents.of_job(self._job, self.plan.dialect)
        edit(documents)
        patch, self._job = paths.merge_patch(self._job, documents.job), documents.job
        return call("patch_job", json.dumps(patch))
