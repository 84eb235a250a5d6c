"""Sentinel jobs: they get the same sorts of event as the jobs under test, and show how soon the operator answers.

They live in the canary's namespace, so they wake the operator for no job under test. Each answer is something that
any operator must do: make a pod, end the job, follow a change to it, or react to the loss of one of its objects.
"""

import itertools
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from conformance.cluster import disruption
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.rest import MERGE_PATCH, ApiError
from conformance.kube.watch import Watch, watch_list
from conformance.spec import groups, paths
from conformance.spec.dialect import Kind, Settings
from conformance.spec.groups import Documents
from conformance.spec.job import LEADER, WORKER, Job, Role
from conformance.spec.model import Json
from conformance.spec.paths import merge_patch
from conformance.spec.plan import POD
from conformance.spec.timing import Timing
from conformance.trial.canary import Canary
from conformance.trial.lag import CHANGED, ENDED, NEW, STARTED, Lag, deletion_of
from conformance.trial.sentinel_job import SentinelJob, kind_of, switches
from conformance.trial.writes import UnknownFieldError, path_to, write_whole

_MOST_AT_ONCE = 12  # jobs that are on their way to an end
_REFUSED = (400, 403, 422)
_BATCH_JOB = Kind(apiVersion="batch/v1", kind="Job")


class _MootError(Exception):
    """The probe can no longer tell anything: the operator was stopped, or gave the job no pod."""


class Sentinel:
    """Probes only while trials of its dialect run, and more often while one waits for an answer."""

    def __init__(self, api: Api, canary: Canary, timing: Timing, spacing: float) -> None:
        self.lag, self.canary, self._api, self._timing, self._spacing = Lag(timing), canary, api, timing, spacing
        self._dialect, self._switches = canary.dialect, switches(canary.dialect)
        self.trouble = ""  # why a probe last failed to reach the operator
        self._changed = threading.Condition()  # guards what follows
        self._objects: dict[Kind, list[Json]] = {}
        self._lists: list[Watch] = []
        self._threads: list[threading.Thread] = []
        self._running: Counter[str] = Counter()  # the probes under way, by event
        self._began: dict[str, float] = {}  # by event: when its last probe began
        self._wanted: dict[str, float] = {}  # by event: when a trial last waited for an answer
        self._impossible: set[str] = set()  # the events that its jobs cannot be given
        self._needed_at = -math.inf
        self._era = 0  # a probe counts only if the operator has run without a break since it began
        self._paused = False
        self._code = 0  # with which its pods exit

    def keep_measuring(self, deleted: Collection[Kind] = ()) -> None:
        """Starts the probes that are due. `deleted` are the kinds of which a trial has lost an object."""
        now = time.monotonic()
        with self._changed:
            self._needed_at = now
            if self._paused:
                return
            if self._running[ENDED] < _MOST_AT_ONCE and now >= self._due(ENDED):
                self._start(ENDED, self._probe_end)
            if self._switches and not self._running[CHANGED] and now >= self._due(CHANGED):
                self._start(CHANGED, self._probe_changes)
            for kind in deleted:
                event = deletion_of(kind.kind)
                is_due = now >= self._began.get(event, -math.inf) + self._timing.deletion_spacing
                if is_due and self.can_give(event) and not self._running[event]:
                    self._start(event, partial(self._probe_deletion, kind))

    def answered_since(self, event: str, moment: float) -> float | None:
        """When the operator first answered such an event that came after `moment`. If it has not, one is hurried."""
        if (answered := self.lag.answered_since(event, moment)) is None and time.monotonic() >= moment:
            self._wanted[ENDED if event == NEW else event] = time.monotonic()
        return answered

    def can_give(self, event: str) -> bool:
        return bool(self._switches) if event == CHANGED else event not in self._impossible

    def withdraw(self) -> None:
        """Ends the probes that are under way, so that they count for nothing."""
        with self._changed:
            self._era += 1
            self._changed.notify_all()

    def pause(self) -> None:
        with self._changed:
            self._paused = True
            self.withdraw()

    def resume(self) -> None:
        with self._changed:
            self._paused = False
            self._began.clear()

    def close(self) -> None:
        """Its jobs are deleted while the operator is still there to release them."""
        self.pause()
        deadline = time.monotonic() + self._timing.catch_up
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        for each in self._lists:
            each.close()

    def _due(self, event: str) -> float:
        now = time.monotonic()
        is_wanted = now - self._wanted.get(event, -math.inf) < self._timing.rest
        spacing = max(self._spacing, self.lag.seconds(now) / 3)
        return self._began.get(event, -math.inf) + spacing * (1 if is_wanted else 3)

    def _start(self, event: str, probe: Callable[[int], None]) -> None:
        def run(era: int) -> None:
            try:
                with suppress(_MootError):
                    probe(era)
            except InfrastructureError as error:  # whoever waits for the answer gives up in the end, and says this
                self.trouble = str(error)
            finally:
                with self._changed:
                    self._running[event] -= 1

        self._running[event] += 1
        self._began[event] = time.monotonic()
        thread = threading.Thread(target=run, args=(self._era,), daemon=True, name=f"sentinel {self._dialect.name}")
        self._threads = [*(each for each in self._threads if each.is_alive()), thread]
        thread.start()

    def _probe_end(self, era: int) -> None:
        dialect, code = self._dialect, self._code
        decider = LEADER if LEADER in dialect.roles else WORKER
        roles = groups.unmeasured(dialect, Job(roles={decider: Role()})).keys()
        with self._job(era, decider, runs=True) as job:
            self._await_node(era, lambda: job.has_ended() or [p.phase for p in job.pods()] == ["Running"] * len(roles))
            if "Running" in dialect.states and not self.lag.is_ignored(STARTED):
                self._measure(era, STARTED, lambda: job.has_ended() or "Running" in job.states())
            self._rest(era)
            if job.has_ended():  # by itself, which answers nothing
                self.lag.send(ENDED, time.monotonic()).given_up = True
                return
            ending = {decider} if "leader-decides" in dialect.features else roles - dialect.base_roles.keys()
            told = {pod.uid: pod for pod in job.pods() if pod.role in ending}
            for pod in told.values():
                disruption.tell_exit(self._api, pod.raw, pod.container, code)
            self._await_node(era, lambda: not any(pod.live and pod.uid in told for pod in job.pods()))
            if not self._measure(era, ENDED, job.has_ended):
                self._code = 1 - code  # an operator that misses one way to end may still see the other

    def _await_node(self, era: int, done: Callable[[], object]) -> None:
        if not self._wait(era, done):
            raise InfrastructureError(f"a pod did not start or stop within {self._timing.canary:g}s")

    def _probe_changes(self, era: int) -> None:
        """One job serves for as long as it can, so that an operator which favours young jobs is found out."""
        switch = self._switches[0]
        with self._job(era, switch.role) as job:
            for settings, count in itertools.cycle(switch.changes):
                while time.monotonic() < self._due(CHANGED):
                    self._wait(era, lambda: False, self._timing.tick)
                self._await_node(era, lambda: not any(pod.terminating for pod in job.pods()))
                if count and not switch.changes[0][1] and "Suspended" in self._dialect.states:
                    # An operator may finish suspending at its own pace before it resumes, and that is no lag.
                    self._wait(era, lambda: job.has_ended() or "Suspended" in job.states(), self._timing.eventually)
                if job.has_ended() or time.monotonic() - self._needed_at > self._timing.lag_memory:
                    return
                self._began[CHANGED] = time.monotonic()
                if not self._change(job, settings):
                    return self._switches.remove(switch)
                if not self._measure(era, CHANGED, partial(job.has_followed, switch.role, count)):
                    return self._switches.append(self._switches.pop(0))

    def _change(self, job: SentinelJob, settings: Settings) -> bool:
        """False if this version of the API, or its webhook, does not allow the change."""
        before = job.raw()
        documents = Documents({paths.JOB: before})
        documents.write(settings)
        patch = merge_patch(before, documents.job)
        send = partial(self._api.call, "PATCH", path_to(self._api, job.stored), patch, content_type=MERGE_PATCH)
        try:
            write_whole(send, documents.job, settings)
        except UnknownFieldError:
            return False
        except ApiError as error:
            if error.status not in _REFUSED:
                raise
            return False
        return True

    def _probe_deletion(self, kind: Kind, era: int) -> None:
        event = deletion_of(kind.kind)
        self._follow(kind)
        with self._job(era, next(iter(self._dialect.layouts))) as job:
            self._rest(era)
            if not (before := job.made(kind)):
                return self._impossible.add(event)
            version, (uid, doomed) = job.version(), before.popitem()
            owners = doomed["metadata"].get("ownerReferences", [])
            # A batch Job answers for its own pods. An operator above it may only poll, and that is no lag.
            if kind == POD and _BATCH_JOB in self._dialect.owners and any(map(_BATCH_JOB.is_kind_of, owners)):
                return self._impossible.add(event)
            try:
                self._api.delete(path_to(self._api, doomed | {"apiVersion": kind.api_version, "kind": kind.kind}))
            except ApiError as error:
                if error.status not in _REFUSED:
                    raise
                return self._impossible.add(event)

            def has_reacted() -> bool:
                return job.version() != version or bool(job.made(kind).keys() - {uid, *before})

            # No API promises to react to every loss, so silence is no lag.
            if not self._measure(era, event, has_reacted, self._timing.deletion):
                self._impossible.add(event)

    @contextmanager
    def _job(self, era: int, role: str, runs: bool = False) -> Iterator[SentinelJob]:
        """Submits a job, and yields it once it has its first pod."""
        self._follow(POD)
        self._follow(kind_of(self._dialect))
        with self.canary.job(role, runs) as stored:
            job = SentinelJob(self._dialect, stored, self._objects)
            if not self._measure(era, NEW, lambda: job.pods() or job.has_ended()):
                raise _MootError
            yield job

    def _follow(self, kind: Kind) -> None:
        def take(items: list[Json]) -> None:
            with self._changed:
                self._objects[kind] = items
                self._changed.notify_all()

        path = self._api.path_of(kind.api_version, kind.kind, self.canary.namespace)
        with self._changed:
            if kind not in self._objects:
                self._objects[kind] = []
                self._lists.append(watch_list(self._api, path, take))

    def _measure(self, era: int, event: str, answered: Callable[[], object], limit: float | None = None) -> bool:
        """Times the answer to an event that has just happened, and returns whether there was one."""
        probe = self.lag.send(event, time.monotonic())
        try:
            if self._wait(era, answered, limit):
                probe.answered = time.monotonic()
        except _MootError:
            self.lag.withdraw(probe)
            raise
        probe.given_up = probe.answered is None
        return not probe.given_up

    def _rest(self, era: int) -> None:
        """A late answer to an earlier event would pass for a quick one to the next."""
        seconds = max(self.lag.seconds(time.monotonic()), self._timing.tick)
        self._wait(era, lambda: False, seconds)

    def _wait(self, era: int, done: Callable[[], object], seconds: float | None = None) -> bool:
        with self._changed:
            met = self._changed.wait_for(lambda: era != self._era or done(), seconds or self._timing.canary)
            if era != self._era:
                raise _MootError
            return bool(met)
