"""What the steps of one running trial share."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from conformance.cluster.api import Api
from conformance.cluster.namespaces import create_namespace
from conformance.errors import InfrastructureError
from conformance.judge.seen import node_trouble
from conformance.run.recorder import Recorder
from conformance.run.tickets import Assignment, Pulse, Venue
from conformance.run.watch import Watch
from conformance.spec.conditions import MAIN
from conformance.spec.model import Json
from conformance.spec.render import Rendered, render

if TYPE_CHECKING:
    from conformance.run.desk import Desk

POLL_SECONDS = 0.25
REST_SECONDS = 1.0


class DecidedError(Exception):
    """The verdict is in, so the step under way is moot."""


def is_under_way(recorder: Recorder) -> bool:
    """Is the costly start over? A first step may wait long after that, once the job is answered and at rest."""
    with recorder.lock:
        if recorder.referee.position > 1 or recorder.referee.step.for_ is not None:
            return True
        at_rest = recorder.now() - recorder.changed_at >= REST_SECONDS
        return recorder.changes > 1 and at_rest and not node_trouble(recorder.world)


@dataclass
class Stage:
    api: Api
    desk: "Desk"
    venue: Venue
    assignment: Assignment
    recorder: Recorder
    namespaces: list[str] = field(default_factory=list)
    watches: list[Watch] = field(default_factory=list)
    manifests: dict[str, Json] = field(default_factory=dict)  # each job as it was submitted
    fault_steps: list[int] = field(default_factory=list)
    operator_down: bool = False
    submitted_at: float | None = None  # of the main job, until its first pod has been passed on as a pulse
    _hits: int = 0
    _polled: float = 0

    def enter(self, namespace: str) -> None:
        """Creates a namespace, and watches it from before anything is in it."""
        if namespace in self.namespaces:
            return
        self.namespaces.append(namespace)
        # Operators inject init containers that `restricted` would refuse, so the cluster's own default applies.
        create_namespace(self.api, self.venue.run_id, namespace, restricted=False)
        for kind in self.assignment.ticket.plan.watched_kinds():
            self.watches.append(Watch(self.api, self.recorder, kind, namespace))

    @contextmanager
    def custom_watches_renewed(self) -> Iterator[None]:
        """Replacing a CRD ends its watches for good, so they start again from a list."""
        custom = [watch for watch in self.watches if "." in watch.kind.api_version]
        for watch in custom:
            watch.stop()
            self.watches.remove(watch)
        yield
        self.watches += [Watch(self.api, self.recorder, watch.kind, watch.namespace) for watch in custom]

    def render(self, alias: str) -> Rendered:
        plan, venue = self.assignment.ticket.plan, self.venue
        return render(plan, alias, venue.workload_image, self.assignment.number, venue.workload_user)

    def poll(self, pulse_since: float | None = None) -> Pulse | None:
        """Takes the desk's news onto the timeline, and asks for a sign of life from the operator."""
        self._polled = time.monotonic()
        news = self.desk.news(self.assignment.number, is_under_way(self.recorder), pulse_since)
        for hit in news.hits[self._hits :]:
            self.recorder.add("fault", step=self.fault_steps[hit.fault], text=hit.text)
        self._hits = len(news.hits)
        if news.crash:
            self.recorder.add("crash", log=news.crash)
        if reason := news.abort or news.crash:
            self.recorder.add("abort", reason=reason)
        return news.pulse

    def pause(self, done: Callable[[], object], seconds: float) -> bool:
        """Waits for `done`, for at most `seconds`, unless the trial is decided first."""
        recorder, deadline = self.recorder, time.monotonic() + seconds
        while True:
            remaining = deadline - time.monotonic()
            met = recorder.wait(lambda: done() or recorder.referee.decided, min(POLL_SECONDS, max(remaining, 0)))
            self._witness()
            if time.monotonic() - self._polled >= POLL_SECONDS:
                self.poll()
            with recorder.lock:
                trouble = node_trouble(recorder.world)
            if recorder.referee.decided:
                raise DecidedError
            if trouble and trouble[1]:
                raise InfrastructureError(trouble[0])
            if met or remaining <= 0:
                return met

    def _witness(self) -> None:
        with self.recorder.lock:
            if self.submitted_at is None or not self.recorder.world.pods(MAIN):
                return
        self.desk.witness(self.assignment.number, Pulse(self.submitted_at, time.monotonic()))
        self.submitted_at = None

    def require(self, done: Callable[[], object], seconds: float, complaint: str) -> None:
        limit = seconds * self.venue.time_scale
        if not self.pause(done, limit):
            with self.recorder.lock:
                trouble = node_trouble(self.recorder.world)
            raise InfrastructureError(f"{complaint} within {limit:g}s" + (f": {trouble[0]}" if trouble else ""))
