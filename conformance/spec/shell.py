"""A plan's steps as lines of a shell script. `repro/repro.sh` has the functions that they call."""

import json
import shlex
from collections.abc import Callable, Iterator

from conformance.errors import NeedsHarnessError
from conformance.spec import differences, groups, paths, workload
from conformance.spec.conditions import MAIN, Condition, Range
from conformance.spec.dialect import Settings
from conformance.spec.documents import Documents
from conformance.spec.job import ALL
from conformance.spec.model import Json
from conformance.spec.plan import Plan


def call(*words: object) -> str:
    return shlex.join(map(str, words))


def json_path(path: str) -> str:
    def text(part: paths.Part) -> str:
        if isinstance(part, tuple):
            return f"[?(@.{part[0]}=={json.dumps(part[1])})]"
        return f"[{part}]" if isinstance(part, int) else "." + part.replace(".", "\\.")

    return "{" + "".join(map(text, paths.parse(path))) + "}"


class Shell:
    def __init__(self, plan: Plan, job: Json, has_supporting: bool) -> None:
        """`job` is as the API server first stored it, or else as it was sent."""
        self.plan, self.groups, self._job = plan, dict(plan.groups(MAIN)), job
        self._has_supporting = has_supporting

    def submit(self) -> str:
        """A webhook may refuse the job until its cache has the objects beside it, so then it is tried again."""
        if self.plan.own_nodes or self.plan.case.with_:
            raise NeedsHarnessError("nodes of its own" if self.plan.own_nodes else " and ".join(self.plan.case.with_))
        again = self._has_supporting and not self._job["metadata"].get("generateName")
        return call("submit", "apply" if again else "create", 5 * again)

    def each_pod(self, alias: str, selector: str, *command: object, phases: str = "Running") -> str:
        self.require_main(alias)
        return f"each_pod {self.pods(selector)} {call(self.replicas(selector), phases, *command)}"

    def require_main(self, alias: str) -> None:
        if alias != MAIN:
            raise NeedsHarnessError("a second job")

    def pods(self, selector: str) -> str:
        """The arguments ROLE and INDEX, each empty for any."""
        found, index = groups.select(self.groups, selector)
        if index is not None and found[0].copies > 1:
            raise NeedsHarnessError("one pod among the copies of a role")
        return call("" if selector == ALL else found[0].key, "" if index is None else index + found[0].first_index)

    def replicas(self, selector: str) -> int:
        found, index = groups.select(self.groups, selector)
        return 1 if index is not None else sum(e.replicas for e in found if not (e.preparatory and selector == ALL))

    def patch_job(self, alias: str, edit: Callable[[Documents], Settings]) -> str:
        self.require_main(alias)
        documents = Documents({paths.JOB: self._job} | {name: {} for name in self.plan.dialect.companions})
        edit(documents)
        patch, self._job = differences.merge_patch(self._job, documents.job), documents.job
        return call("patch_job", json.dumps(patch))

    def settings(self) -> dict[str, str]:
        """What the functions need to know of the API."""
        dialect, index = self.plan.dialect, self.plan.dialect.index
        group, _, version = dialect.api_version.rpartition("/")
        keys = "".join(
            f"{{{{with .metadata.{where}}}}}{{{{with index . {json.dumps(key)}}}}}{{{{.}}}},{{{{end}}}}{{{{end}}}}"
            for key in index.keys
            for where in ("labels", "annotations")
        )
        role = f'{{{{if eq .name "{workload.ROLE}"}}}}{{{{.value}}}} {{{{$c}}}}{{{{end}}}}'
        pod = (
            "{{.metadata.name}} {{.metadata.uid}} "
            "{{if .metadata.deletionTimestamp}}Terminating{{else}}{{.status.phase}}{{end}} "
            f"i,{keys}" + ("{{.metadata.name}}" if index.from_name else "") + " "
            "0{{range .status.containerStatuses}}+{{.restartCount}}{{end}}"
            "{{range .status.initContainerStatuses}}+{{.restartCount}}{{end}} "
            "{{range .spec.containers}}{{$c := .name}}{{range .env}}" + role + '{{end}}{{end}}{{"\\n"}}'
        )
        return {
            "kind": f"{dialect.kind}.{version}.{group}",
            "pod_line": pod,
            "state_line": "".join(f" {name}={json_path(state.path)}" for name, state in dialect.states.items())
            + ' {"\\n"}',
        }

    def test(self, condition: Condition, denied: bool = False) -> str:
        return " && ".join(self._tests(condition, denied))

    def _tests(self, condition: Condition, denied: bool) -> Iterator[str]:
        self.require_main(condition.of or MAIN)
        for key, what in (("cel", "CEL"), ("where", "CEL"), ("check", "Python"), ("fault", "an API fault")):
            if getattr(condition, key):
                raise NeedsHarnessError(what)
        if condition.refused_by or condition.refusal:
            raise NeedsHarnessError("the words of a refusal")
        dialect = self.plan.dialect
        if condition.job:
            yield _any(map(self._state, condition.job))
        if condition.was:
            yield call("was", *self._values(condition.was))
        if condition.has:
            yield _any(call("has", json_path(path)) for path in dialect.times[condition.has])
        for role, counters in condition.counters.items():
            [group], _ = groups.select(self.groups, role)
            for name, wanted in counters.items():
                yield _within(call("field", json_path(group.fill(group.layout.counters[name]))), wanted)
        if condition.pod:
            yield from self._pod_tests(condition, condition.pod, denied)
        if condition.object:
            found = call("objects", condition.object, condition.name or "")
            yield _within(f"{found} | count", condition.count or Range(min=1))
        if condition.patch:
            yield '[ -n "$update_refusal" ]'
        yield from (self.test(inner, denied) for inner in condition.all_of)
        if condition.any_of:
            yield _any(self.test(inner, denied) for inner in condition.any_of)
        if condition.not_:
            yield f"! {{ {self.test(condition.not_, not denied)}; }}"

    def _values(self, *states: str) -> list[str]:
        return [
            f"{name}={value}"
            for name, state in self.plan.dialect.states.items()
            if name in states
            for value in state.is_
        ]

    def _state(self, name: str) -> str:
        finished = call("job_is", *self._values("Succeeded", "Failed"))
        derived = {"Finished": finished, "Unfinished": f"exists && ! {finished}", "Deleted": "! exists"}
        return (derived | {"Rejected": '[ -z "$job" ]'}).get(name) or call("job_is", *self._values(name))

    def _pod_tests(self, condition: Condition, selector: str, denied: bool) -> Iterator[str]:
        chosen = self.pods(selector)
        for name, wanted in (("created", condition.created), ("attempts", condition.attempts)):
            if wanted:
                yield _within(f"{name} {chosen}", wanted)
        filters = list(self._filters(condition))
        if condition.phase == ["Gone"]:
            fewer = Range(max=max(self.replicas(selector) - 1, 0) if denied else 0)
            yield f"{_within(f'created {chosen}', Range(min=1))} && {_within(f'pods {chosen} | count', fewer)}"
        elif filters or condition.phase or condition.count or not (condition.created or condition.attempts):
            phases = [
                p for each in condition.phase or () for p in (("Pending", "Running") if each == "Active" else (each,))
            ]
            first = call("in_phase", *(phases or ("Pending", "Running", "Succeeded", "Failed")))
            wanted = condition.count or Range(min=1 if denied else max(self.replicas(selector), 1))
            yield _within(" | ".join([f"pods {chosen}", first, *filters, "count"]), wanted)

    def _filters(self, condition: Condition) -> Iterator[str]:
        labels = dict(condition.labels)
        if condition.selected_by:
            name = self._job["metadata"].get("name", "")
            labels |= groups.selector(self.groups, self.plan.dialect, condition.selected_by, name)
        fields = {f"metadata.labels[{json.dumps(key)}]": value for key, value in labels.items()}
        fields |= {f"spec.containers[name=MAIN].env[name={key}].value": text for key, text in condition.env.items()}
        fields |= {"spec.restartPolicy": condition.restart_policy} if condition.restart_policy else {}
        yield from (call("with_field", json_path(path), value) for path, value in fields.items())
        if condition.log:
            yield call("with_log", condition.log)


def _any(tests: Iterator[str]) -> str:
    first, *more = tests
    return "{ " + " || ".join(f"{{ {each}; }}" for each in (first, *more)) + "; }" if more else first


def _within(number: str, wanted: Range) -> str:
    return f'between "$({number})" {call(wanted.min, "" if wanted.max is None else wanted.max)}'
