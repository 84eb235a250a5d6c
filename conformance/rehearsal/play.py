"""Playing a job and keeping what is seen. Unlike a trial, this needs no dialect that can read the job's state."""

import itertools
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Self

from conformance.cluster import disruption
from conformance.cluster.model import Cluster
from conformance.cluster.namespaces import create_namespace, delete_namespace
from conformance.cluster.pods import warning_events, workload_user
from conformance.errors import InfrastructureError
from conformance.judge.tracked import Pod
from conformance.kube.rest import ApiError
from conformance.kube.waiting import retry, until
from conformance.kube.watch import watch_list
from conformance.operator.model import Operator
from conformance.options import ClusterOptions
from conformance.spec import groups, paths, render
from conformance.spec.dialect import Dialect, Kind
from conformance.spec.job import LEADER, Job
from conformance.spec.model import Json
from conformance.trial.writes import UnknownFieldError, create_job, is_webhook_down, path_to

Fact = tuple[str, str]  # a path in the status, and its text
_FREE_TEXT = re.compile(r"(?i)message|reason|name|selector|id$")
_numbers = itertools.count(1)


def facts_in(node: object, path: str = "status") -> Iterator[Fact]:
    """Yields each word in a status that could be a state. Of a list, it takes only conditions."""
    if isinstance(node, dict):
        for key, value in node.items():
            yield from () if _FREE_TEXT.search(key) else facts_in(value, paths.below(path, key))
    elif isinstance(node, list):
        typed = (each for each in node if isinstance(each, dict) and each.get("type") and each.get("status") == "True")
        yield from ((f"{path}[type={each['type']}].status", "True") for each in typed)
    elif isinstance(node, str) and node.isalpha():
        yield path, node


class Play:
    def __init__(self, dialect: Dialect, job: Job, namespace: str) -> None:
        self.dialect, self.namespace, self.groups = dialect, namespace, groups.of_case(dialect, job)
        self.refusal = ""
        self.history: list[Json] = []  # each version of the job
        self.made: dict[str, Pod] = {}  # by UID, as last seen
        self.running: Json = {}  # the job, just before its pods were told to exit
        self.told: list[Pod] = []

    def see_pods(self, items: list[Json]) -> None:
        pods = {each["metadata"]["uid"]: Pod(each, 0) for each in items}
        for pod in pods.values():
            pod.refresh()
            pod.place(self.dialect.index, self.groups.get(pod.role))
        for uid, pod in self.made.items():
            pod.deleted = uid not in pods
        self.made = self.made | pods

    @property
    def job(self) -> Json:
        return self.history[-1] if self.history else {}

    @property
    def facts(self) -> set[Fact]:
        return set(facts_in(self.job.get("status")))

    @property
    def news(self) -> set[Fact]:
        """What the status says that it did not say while the job ran."""
        return self.facts - set(facts_in(self.running.get("status")))

    def pods(self, role: str = "") -> list[Pod]:
        """These are the pods of the job's roles that run now."""
        found = (pod for pod in self.made.values() if pod.live and "running" in pod.state())
        return [pod for pod in found if pod.role in ([role] if role else self.groups)]

    @property
    def is_up(self) -> bool:
        return all(len(self.pods(key)) == group.replicas for key, group in self.groups.items())

    @property
    def has_retried(self) -> bool:
        roles = [pod for pod in self.made.values() if pod.role in self.groups]
        return len(roles) > sum(each.replicas for each in self.groups.values()) or any(pod.restarts for pod in roles)


class Stage(ExitStack):
    """Plays jobs side by side, each in a namespace of its own, and removes them when it is left."""

    def __init__(self, cluster: Cluster, operator: Operator, options: ClusterOptions) -> None:
        super().__init__()
        self.api, self.timing, self._cluster, self._operator = cluster.connect(), options.timing, cluster, operator
        self._image, self._user = options.workload_image, workload_user(self.api, cluster, options)
        # A batch Job waits 10 s before it replaces a pod, and a real node takes its time over each.
        self.patience = 1.5 * self.timing.eventually if cluster.scripted_node else 2 * self.timing.given

    def __enter__(self) -> Self:
        return self

    def submit(self, dialect: Dialect, job: Job) -> Play:
        api, run_id, number = self.api, self._cluster.run_id, next(_numbers)
        play = Play(dialect, job, f"conformance-{run_id}-play-{number}")
        create_namespace(api, run_id, play.namespace, restricted=False)
        if not self._cluster.ends_with_run:
            self.callback(delete_namespace, api, play.namespace)
        jobs = api.path_of(dialect.api_version, dialect.kind, play.namespace)
        self.callback(watch_list(api, api.path_of("v1", "Pod", play.namespace), play.see_pods).close)
        self.callback(watch_list(api, jobs, play.history.extend).close)
        rendered = render.render_job(
            dialect, job.model_copy(update={"name": f"play-{number}"}), self._image, self._user
        )
        try:
            send = partial(create_job, api, play.namespace, rendered, self.timing)
            self.callback(api.delete, path_to(api, retry(send, is_webhook_down, self.timing.ready)))
        except (ApiError, UnknownFieldError) as error:
            self._require_alive()
            if isinstance(error, ApiError) and (is_webhook_down(error) or error.status == 0):
                raise
            play.refusal = getattr(error, "detail", str(error))
        return play

    def wait(self, plays: Iterable[Play], done: Callable[[Play], object], seconds: float | None = None) -> None:
        sent = [each for each in plays if not each.refusal]
        until(lambda: self._operator.death() or all(map(done, sent)), seconds or self.patience)
        self._require_alive()

    def await_ends(self, plays: Collection[Play], has_ended: Callable[[Play], object]) -> None:
        """Waits until each job whose pods were told to exit has ended or retried; longer, if its status is silent."""

        def is_over(play: Play) -> object:
            return not play.told or play.has_retried or has_ended(play)

        self.wait(plays, lambda play: is_over(play) or play.news, self.timing.next_look)
        self.wait(plays, is_over)

    def await_pods(self, plays: Collection[Play], enough: Play | None = None) -> None:
        """Waits until the pods of all the jobs run, or those of the one that is `enough`."""

        def has_reacted() -> bool:
            return any(each.made or len(each.history) > 1 for each in plays) or all(each.refusal for each in plays)

        if not until(lambda: self._operator.death() or has_reacted(), self.timing.ready):
            silence = f"{self._operator.name} is not ready: it did not react to a job in {self.timing.ready:g} s"
            raise InfrastructureError("\n".join([silence, *self._operator.warnings()]))
        self.wait(plays, lambda play: play.is_up or (enough and enough.is_up))

    def rest(self) -> None:
        """Gives the operator time to say what it has seen."""
        time.sleep(self.timing.prompt)

    def end(self, play: Play, code: int) -> None:
        play.running = play.job
        play.told = [pod for pod in play.pods() if pod.role not in play.dialect.base_roles]
        for pod in sorted(play.told, key=lambda pod: pod.role != LEADER):
            with suppress(InfrastructureError):  # the end of one may have made the operator remove the next
                disruption.tell_exit(self.api, pod.raw, pod.container, code)

    def owners(self, play: Play) -> list[Kind] | None:
        """Returns the kinds between the job and its pods, or None if a chain of owners does not reach the job."""
        found: list[Kind] = []
        for item in {pod.role: pod.raw for pod in play.pods()}.values():
            chain: list[Kind] = []
            while (owner := paths.read(item, "metadata.ownerReferences[0]")) and not play.dialect.is_kind_of(owner):
                chain.insert(0, kind := Kind(apiVersion=owner["apiVersion"], kind=owner["kind"]))
                item = self.api.find(self.api.path_of(kind.api_version, kind.kind, play.namespace, owner["name"])) or {}
            if not owner:
                return None
            found += [each for each in chain if each not in found]
        return found

    def why_not_up(self, play: Play) -> str:
        if play.refusal:
            return f"the job was refused: {play.refusal}"
        counts = [f"{len(play.pods(key))} of {each.replicas} {key} pod(s) ran" for key, each in play.groups.items()]
        said = [f"the status says {str(play.job['status'])[:300]}"] if play.job.get("status") else []
        return "; ".join([*counts, *said, *warning_events(self.api, play.namespace), *self._operator.warnings()])

    def _require_alive(self) -> None:
        if death := self._operator.death():
            raise InfrastructureError(f"{self._operator.name} died before it was ready: {death}")
