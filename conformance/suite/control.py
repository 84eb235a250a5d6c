"""The operator as the scheduler sees it: alive or dead, prompt or behind, and to be stopped and started."""

import itertools
import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from conformance.cluster.local import abandon, health
from conformance.cluster.model import Cluster
from conformance.cluster.readiness import Readiness
from conformance.errors import ConformanceError, InfrastructureError
from conformance.kube.rest import MERGE_PATCH, ApiError
from conformance.kube.waiting import retry
from conformance.operator.model import Operator
from conformance.spec.timing import Timing
from conformance.trial.canary import Canary
from conformance.trial.lag import NEW
from conformance.trial.sentinel import Sentinel


class OperatorControl:
    def __init__(
        self,
        operator: Operator,
        cluster: Cluster,
        sentinels: Mapping[str, Sentinel],
        timing: Timing,
        neighbours: Sequence[Operator] = (),
    ) -> None:
        self._neighbours = neighbours
        self._operator, self._cluster, self._sentinels, self._timing = operator, cluster, sentinels, timing
        self._readiness = Readiness(cluster.connect(), timing)
        self._down = self._upgraded = False
        # How long a trial's outcome is held back, as a crash may yet turn out to be its doing.
        self.cooling = timing.cooling + operator.death_lag if operator.watched else 0

    def close(self) -> None:
        self._readiness.close()

    @property
    def disturbed(self) -> bool:
        return self._down or self._upgraded

    def is_behind(self) -> bool:
        return any(each.lag.is_backlogged(time.monotonic()) for each in self._sentinels.values())

    def death(self) -> str | None:
        """Returns the end of its log, if it has died unasked. Raises if the run cannot go on."""
        if trouble := health(self._cluster):
            raise ConformanceError(trouble)
        for neighbour in self._neighbours:  # no verdict on the operator could be trusted
            if words := neighbour.death():
                raise ConformanceError(f"the neighbour {neighbour.name} died: {words}")
        log = None if self._down or self._readiness.trouble else self._operator.death()
        # An operator exits when it cannot renew its lease.
        if trouble := self._readiness.await_answer() if log else self._readiness.trouble:
            abandon(self._cluster)
            raise ConformanceError(trouble)
        for dialect, sentinel in self._sentinels.items():
            if not log and sentinel.lag.ignored_for(NEW) > self._timing.ready:
                raise ConformanceError(f"the operator has stopped reacting to new {dialect} jobs")
        return log

    def untied_panics(self) -> list[str]:
        return self._operator.panics.untied()

    def do(self, action: str) -> str | None:
        """Does an `operator` step's action. Returns the reason if the version that it moves to does not start."""
        self._pause_sentinels()
        if action == "takeLease":
            self._down = True
            self._operator.take_lease()
        elif action != "start" and not self._down:
            self._down = True
            self._operator.stop(kill=action == "kill")
        if action in ("upgrade", "rollback"):
            return self._move(action)
        if action == "start":
            self.restart()
        return None

    def _move(self, action: str) -> str | None:
        self._upgraded = True  # until the first version is wholly back
        try:
            (self._operator.upgrade if action == "upgrade" else self._operator.downgrade)()
            self.restart()
            trouble = self._operator.death()
        except ConformanceError as error:
            if health(self._cluster) or self._readiness.await_answer():
                raise
            trouble = str(error)
        if trouble:
            self._down = False  # some of it may be up
            self.do("kill")
            return f"the {'next' if action == 'upgrade' else 'first'} version did not start: {trouble}"
        self._upgraded = action == "upgrade"
        return None

    def restore(self) -> None:
        if self._upgraded:
            self.do("stop")
            self._operator.downgrade()
            self._upgraded = False
        self.restart()

    def _pause_sentinels(self) -> None:
        """The time for which the operator is down is no lag."""
        for each in self._sentinels.values():
            each.pause()

    def release_jobs(self, namespaces: Iterable[str]) -> None:
        """Takes the finalizers off deleted jobs, as one that has crashed the operator would do so again."""
        api = self._cluster.connect()
        for namespace, sentinel in itertools.product(namespaces, self._sentinels.values()):
            dialect = sentinel.canary.dialect
            with suppress(ApiError):
                for job in api.get(path := api.path_of(dialect.api_version, dialect.kind, namespace))["items"]:
                    if (metadata := job["metadata"]).get("deletionTimestamp"):
                        release = {"metadata": {"finalizers": None}}
                        api.call("PATCH", f"{path}/{metadata['name']}", release, content_type=MERGE_PATCH)

    def restart(self) -> None:
        self._pause_sentinels()
        self._operator.start()
        self._down = False
        try:
            with ThreadPoolExecutor(len(self._sentinels)) as threads:
                list(threads.map(self.prove_ready, (each.canary for each in self._sentinels.values())))
        except ConformanceError:
            if not self._operator.death():  # a death is put down to a case when the scheduler next asks
                raise
        for each in self._sentinels.values():
            each.resume()

    def prove_ready(self, canary: Canary) -> None:
        """Sends canary jobs until one gets a pod."""
        operator, began = self._operator, time.monotonic()

        def send() -> None:
            # Short at first, to notice a death; then longer, for an operator that is merely slow.
            canary.send(max(self._timing.first_canary, time.monotonic() - began))

        def may_pass(error: InfrastructureError) -> bool:
            return not operator.death() and getattr(error, "status", 0) not in (401, 403, 422)

        try:
            retry(send, may_pass, self._timing.ready)
        except InfrastructureError as error:
            if log := operator.death():
                words = [f"{operator.name} died before it was ready: {log}"]
            else:
                words = [f"{operator.name} is not ready: {error}", *canary.hindrances()]
            raise InfrastructureError("\n".join([*words, *operator.warnings()])) from error
