"""What the steps of one running trial share."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NoReturn

from conformance.cluster.disruption import placement
from conformance.cluster.namespaces import NAMESPACES, create_namespace
from conformance.errors import InfrastructureError
from conformance.judge.entries import Aborted, Crashed, FaultHit, Lagged, Obstructed, Renamed, Unsupported
from conformance.judge.observed import Observed
from conformance.judge.results import Reason
from conformance.judge.tally import Marks
from conformance.judge.tracked import Pod, Tracked
from conformance.kube.client import Api
from conformance.kube.rest import ApiError, denials_in
from conformance.kube.waiting import until
from conformance.spec import workload
from conformance.spec.dialect import Kind
from conformance.spec.job import ALL, MAIN, JobChanges, PodChanges
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.render import Rendered, render
from conformance.spec.timing import Timing
from conformance.trial.all_kinds import served_as
from conformance.trial.clusterwide import TRIAL_LABEL, ClusterWide
from conformance.trial.lag import deletion_of
from conformance.trial.meter import Meter
from conformance.trial.obstacles import Obstacle, Obstacles, delay
from conformance.trial.recorder import Recorder
from conformance.trial.requests import Slot
from conformance.trial.sentinel import Sentinel
from conformance.trial.setup import Setup
from conformance.trial.watch import RecordedWatch


class DecidedError(Exception):
    """The verdict is in, so the step under way is moot."""


def is_under_way(recorder: Recorder, always_slow: bool = False) -> bool:
    """Is the costly start over? A first step may wait long after that, once the job is answered and at rest.

    If the operator is `always_slow` to answer, holding other trials back would not help it.
    """
    if recorder.referee.position > 1 or recorder.referee.step.for_ is not None:
        return True
    at_rest = recorder.now() - recorder.changed_at >= recorder.observed.plan.timing.rest
    is_answered = recorder.changes > 1 or always_slow
    return is_answered and at_rest and not recorder.look(lambda: delay(recorder.observed, recorder.now()))


def _if_lost(item: Tracked) -> Marks:
    return () if item.present else [("kinds", (item.raw["apiVersion"], item.kind))]


@dataclass
class ActiveTrial:
    setup: Setup
    slot: Slot
    recorder: Recorder
    namespaces: list[str] = field(default_factory=list)
    watches: list[RecordedWatch] = field(default_factory=list)
    manifests: dict[str, Json] = field(default_factory=dict)  # each job as it was submitted
    fault_steps: list[int] = field(default_factory=list)
    stuck: list[Obstacle] = field(default_factory=list)
    nodes: list[str] = field(default_factory=list)  # its own
    operator_down: bool = False
    _mending: bool = False
    _hits: int = 0
    _polled: float = 0
    _served_at: float = -math.inf  # when a canary was last sent that got its pod

    @property
    def api(self) -> Api:
        return self.setup.api

    @property
    def timing(self) -> Timing:
        return self.setup.timing

    @property
    def namespace(self) -> str:
        return self.slot.namespace

    @property
    def observed(self) -> Observed:
        return self.recorder.observed

    @property
    def plan(self) -> Plan:
        return self.recorder.observed.plan

    @property
    def sentinel(self) -> Sentinel:
        return self.setup.sentinels[self.plan.dialect.name]

    @cached_property
    def cluster_wide(self) -> ClusterWide:
        plan = self.plan
        others = self._rendered(MAIN).supporting if plan.users_job else []
        return ClusterWide(self.api, [*plan.applied, *others], self.setup.cluster.run_id, self.namespace)

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles(self.api, self.observed, self.setup.cluster.owned)

    @cached_property
    def meter(self) -> Meter:
        return Meter(self.setup, self.namespaces, self.observed.started)

    @property
    def is_busy(self) -> bool:
        """While a metered trial is getting on, nothing can be stuck, and a look at all its pods would only slow it."""
        return self.plan.metered and self.recorder.now() - self.observed.last_write[0] < self.timing.rest

    def has_backlog(self) -> bool:
        """A large job can leave an operator silent and minutes behind, which no sentinel job would wait for."""
        if not self.plan.metered or self._served_at > self.observed.last_write[0]:
            return False
        began = self.recorder.now()
        if is_served := self.sentinel.canary.is_served():
            self._served_at = began
        return not is_served

    @property
    def overtime(self) -> float:
        """This is how much longer than its time a step may wait for the operator."""
        return self.timing.overtime + (self.timing.progress * self.plan.pods if self.plan.metered else 0)

    def objects(self) -> list[Tracked]:
        """Every object that has been seen, deleted or not."""
        return self.recorder.look(lambda: list(self.observed.objects.values()))

    def pods(self, alias: str, selector: str = ALL) -> list[Pod]:
        return self.recorder.look(lambda: self.observed.pods(alias, selector))

    def give_up(self, reason: str, untestable: bool = False) -> NoReturn:
        self.recorder.add(Unsupported(reason=reason, untestable=untestable))
        raise DecidedError

    def enter(self, namespace: str) -> None:
        """Creates a namespace, and watches it from before anything is in it."""
        if namespace in self.namespaces:
            return
        self.namespaces.append(namespace)
        # Operators inject init containers that `restricted` would refuse, so the cluster's own default applies.
        create_namespace(self.api, self.setup.cluster.run_id, namespace, restricted=False, case=self.plan.id)
        if len(self.namespaces) == 1:
            self._name_cluster_wide(namespace)
        self._watch(namespace)
        if self.plan.own_nodes and not self.nodes:
            self.setup.nodes.lend(self.namespace, self.plan.own_nodes, self.nodes)

    def extend(self, plan: Plan) -> None:
        """Goes on with the longer plan of a Python test that has given one more step."""
        self.recorder.extend(plan)
        for name in ("cluster_wide", "obstacles"):
            vars(self).pop(name, None)
        if lack := self.setup.lacks(plan):
            self.give_up(lack[0], lack[1] is Reason.SET_UP)
        *earlier, last = (each.prepares for each in plan.effects)
        if (self.manifests and last and last not in earlier) or (plan.own_nodes and not self.nodes):
            self.give_up("this step has to be known before the job is submitted; write a case file", untestable=True)
        self._name_cluster_wide(self.namespace)
        for namespace in self.namespaces:
            self._watch(namespace)

    def _watch(self, namespace: str) -> None:
        for kind in self._kinds():
            scope: tuple[str | None, str] = namespace, ""
            if not (self.api.resource(kind.api_version, kind.kind) or {}).get("namespaced", True):
                by_name = any(each.kind == kind.kind and each.name for each in self.plan.named_objects())
                scope = None, "" if by_name else f"{TRIAL_LABEL}={self.namespace}"
            if not any((each.kind, (each.namespace, each.selector)) == (kind, scope) for each in self.watches):
                is_other = kind.kind in self.plan.named_kinds() - {each.kind for each in self.plan.dialect.owners}
                with self.rights_optional() if is_other else nullcontext():
                    self.watches.append(RecordedWatch(self.api, self.recorder, kind, *scope))

    @contextmanager
    def rights_optional(self) -> Iterator[None]:
        """Makes a denied request `unsupported`. A run may well be denied Secrets, and can still do other cases."""
        try:
            yield
        except ApiError as error:
            if error.status == 403 and (denied := denials_in(error.detail)):
                self.give_up(f"this run has no right to {min(denied)}", untestable=True)
            raise

    def _name_cluster_wide(self, namespace: str) -> None:
        for kind, name in self.cluster_wide.names:
            if kind == "CustomResourceDefinition":
                self.give_up(
                    f"{kind} {name} cannot be named for one trial; install it with the operator", untestable=True
                )
            if not self.setup.may_disrupt:
                reason = f"{kind} {name} is cluster-wide, and this run did not create the cluster"
                self.give_up(f"{reason}, so it needs --allow-disruption", untestable=True)
        if self.cluster_wide.names:
            self.cluster_wide.belong_to(self.api.get(f"{NAMESPACES}/{namespace}"))
            self.recorder.add(Renamed(names={actual: name for (_, name), actual in self.cluster_wide.names.items()}))

    def _kinds(self) -> list[Kind]:
        plan = self.plan
        kinds, known = plan.watched_kinds(), plan.known_kinds()
        for name in sorted(plan.named_kinds()):
            if name in known:
                is_served = bool(self.api.resource(known[name].api_version, name))
            else:
                is_served = bool(found := served_as(self.api, name))
                kinds += [each for each in found if each not in kinds]
            if not is_served:
                self.give_up(f"the cluster serves no kind {name}", untestable=True)
        return kinds

    @contextmanager
    def custom_watches_renewed(self) -> Iterator[None]:
        """Replacing a CRD ends its watches for good, so they start again from a list."""
        custom = [watch for watch in self.watches if "." in watch.kind.api_version]
        for watch in custom:
            watch.stop()
            self.watches.remove(watch)
        yield
        self.watches += [
            RecordedWatch(self.api, self.recorder, watch.kind, watch.namespace, watch.selector) for watch in custom
        ]

    def render(self, alias: str, copy: int = 0) -> Rendered:
        rendered, wide = self._rendered(alias, copy), self.cluster_wide
        notes = [
            f"renamed {kind} {name} to {actual}" for (kind, name), actual in wide.names.items() if rendered.changes
        ]
        supporting = [wide.named(each) for each in rendered.supporting]
        return replace(rendered, job=wide.named(rendered.job), supporting=supporting, changes=rendered.changes + notes)

    def _rendered(self, alias: str, copy: int = 0) -> Rendered:
        plan, setup = self.plan, self.setup
        placed = {each.key: placement(self.namespace) for each in plan.described(alias) if plan.own_nodes}
        for each in plan.described(alias) if plan.slowed > 1 else ():
            if each.role and workload.is_chosen_code(each.role.on_term):  # a slow operator must have time to see it
                stays = {workload.STAYS: str(math.ceil(plan.timing.prompt * plan.slowed))}
                placed[each.key] = placed.get(each.key, PodChanges()).model_copy(update={"env": stays})
        if fake := setup.fake_nodes(plan):
            placed = dict.fromkeys(plan.groups(alias), PodChanges(pod=fake))
        serial = self.slot.number * 10_000 + copy if copy else self.slot.number
        more = JobChanges(roles=placed, fields={plan.dialect.name: setup.neighbours.fields(plan)})
        rendering = partial(render, plan, alias, setup.workload_image, serial, setup.workload_user, [more])
        if not (plan.case.trains and (training := setup.training)):
            return rendering()
        return training.complete(plan, rendering(partial(training.install, plan, alias, self.namespace)))

    def poll(self) -> None:
        """Takes what the scheduler, the proxy and the sentinel jobs know onto the timeline."""
        self._polled, slot, proxy = time.monotonic(), self.slot, self.setup.operator.proxy
        is_slow = self.sentinel.lag.least > self.timing.prompt
        slot.under_way = slot.under_way or self.plan.metered or is_under_way(self.recorder, is_slow)
        if self.plan.metered:  # sentinel jobs would use up the rate limit, so they run only when a window needs them
            self.recorder.add(self.meter.sample())
        elif not self.timing.breakpoint:  # in a debugger, every sentinel job stops at the user's breakpoints
            self.measure_lag()
        self.record_lag()
        hits = proxy.hits(self.namespace) if proxy else []
        for hit in hits[self._hits :]:
            at = round(hit.at - self.observed.started, 3)
            self.recorder.add(FaultHit(step=self.fault_steps[hit.fault], text=hit.text, at=at))
        self._hits = len(hits)
        if crash := slot.crash:
            self.recorder.add(Crashed(log=crash))
        if reason := slot.abort or crash:
            self.recorder.add(Aborted(reason=reason))

    def measure_lag(self) -> None:
        self.sentinel.keep_measuring(self.lost_kinds())

    def record_lag(self) -> None:
        lag = self.sentinel.lag.seconds(time.monotonic(), [deletion_of(each.kind) for each in self.lost_kinds()])
        if round(lag, 2) > self.recorder.referee.clock.lag:
            self.recorder.add(Lagged(seconds=round(lag, 2)))

    def lost_kinds(self) -> set[Kind]:
        """The kinds of which an object has been deleted, other than the job's and those that lead to its pods."""
        dialect = self.plan.dialect
        lost = self.recorder.look(lambda: set(self.observed.tally(None, "lost", _if_lost)["kinds"]))
        lost -= {(each.api_version, each.kind) for each in (dialect, *dialect.owners)}
        watched = (each.kind for each in self.watches if each.namespace)
        return {kind for kind in watched if (kind.api_version, kind.kind) in lost}

    def catch_up(self) -> None:
        for watch in self.watches:
            watch.confirm(self.timing.catch_up)

    def pause(self, done: Callable[[], object], seconds: float, needs_pods: bool = False) -> bool:
        """Waits for `done`, for at most `seconds`, unless the trial is decided or a pod that it needs cannot run."""
        recorder, deadline = self.recorder, time.monotonic() + seconds
        while True:
            remaining = deadline - time.monotonic()
            met = recorder.wait(lambda: done() or recorder.referee.decided, min(self.timing.poll, max(remaining, 0)))
            if time.monotonic() - self._polled >= self.timing.poll:
                self.poll()
            if recorder.referee.decided:
                raise DecidedError
            self._look_for_obstacles(needs_pods and not met)
            if met or remaining <= 0:
                return met

    def keep_up(self) -> bool:
        """Does what `pause` does meanwhile, for a caller that waits in another way. It always returns False."""
        return self.pause(lambda: False, 0)

    @contextmanager
    def obstacles_ignored(self) -> Iterator[None]:
        """Lets a step take an obstacle away without the trial ending over it."""
        self._mending = True
        try:
            yield
        finally:
            self._mending = False

    def _look_for_obstacles(self, needs_pods: bool) -> None:
        if self.is_busy:
            return
        self.obstacles.read_events(self.namespace, self.recorder.look(self.observed.all_pods))
        if refusal := self.obstacles.forbidden_by_cluster():
            self.give_up(f"this cluster forbids the pods that the case asks for: {refusal}", untestable=True)
        self.stuck = self.recorder.look(self.obstacles.lasting)
        reason = self.stuck[0].reason if self.stuck else None
        if reason != self.observed.obstacle:
            self.recorder.add(Obstructed(reason=reason))
        for each in () if self._mending else self.stuck:
            if needs_pods or not self.obstacles.is_asked_for(each):
                raise InfrastructureError(each.reason)

    def node_delay(self) -> str | None:
        stuck = frozenset(each.pod for each in self.stuck)
        return self.recorder.look(lambda: delay(self.observed, self.recorder.now(), stuck, self.setup.nodes.lost))

    def require(self, done: Callable[[], object], seconds: float, complaint: str, needs_pods: bool = False) -> None:
        if not self.pause(done, seconds, needs_pods):
            raise InfrastructureError(": ".join(filter(None, (f"{complaint} within {seconds:g}s", self.node_delay()))))

    def require_of_cluster(self, done: Callable[[], object], seconds: float, complaint: str) -> None:
        """Waits for something that no watch shows, so `done` has to ask the API server."""
        if not until(lambda: done() or self.keep_up(), seconds, self.timing.poll):
            raise InfrastructureError(f"{complaint} within {seconds:g}s")

    def await_version(self, stored: Json) -> None:
        version = (stored["metadata"]["uid"], stored["metadata"]["resourceVersion"])
        what = "the job" if self.observed.is_job(stored) else stored["kind"]
        self.require(
            lambda: version in self.recorder.versions, self.timing.watch, f"the watch of {what} has stalled: no news"
        )
