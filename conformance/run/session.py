"""A cluster with a ready operator and a desk in front of it, for the length of a run."""

import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from conformance.cluster import provide as clusters
from conformance.cluster.admission import workload_user
from conformance.cluster.namespaces import create_namespace
from conformance.errors import InfrastructureError
from conformance.judge.results import Environment, Trial
from conformance.operator import provide as operators
from conformance.operator.handle import Operator
from conformance.run.desk import Desk
from conformance.run.pulse import Canary
from conformance.run.settings import Settings
from conformance.run.supervisor import Supervisor
from conformance.run.tickets import Ticket, Venue
from conformance.spec import support
from conformance.spec.dialect import Dialect, load_dialect
from conformance.spec.plan import Plan

READY_SECONDS = 60


@dataclass(frozen=True)
class Session:
    desk: Desk
    supervisor: Supervisor
    dialects: list[Dialect]  # those to run: the ones that were named, or else the ones that are served
    at_start: Environment

    @property
    def environment(self) -> Environment:
        """With the warnings so far, for which the operator's log may be read."""
        return self.at_start.model_copy(update={"warnings": self.desk.operator.warnings()})

    def unsupported(self, ticket: Ticket) -> Trial | None:
        """The outcome of a trial that cannot run."""
        if reason := self._api_lacks(ticket.plan):
            return ticket.unrun("unsupported", reason)
        if reason := self._set_up_lacks(ticket.plan):
            return ticket.unrun("unsupported", reason, untestable=True)
        return None

    def _api_lacks(self, plan: Plan) -> str | None:
        dialect = plan.dialect
        if dialect.name not in self.desk.canaries:
            return f"the cluster does not serve {dialect.kind} in {dialect.api_version}"
        return support.unsupported(plan)

    def _set_up_lacks(self, plan: Plan) -> str | None:
        """What this cluster, or this way of running the operator, cannot do."""
        operator = self.desk.operator
        if reason := support.untestable(plan, self.desk.venue.cluster.scripted_node):
            return reason
        if any(step.fault for step in plan.steps) and operator.proxy is None:
            return "API faults need an operator that is run as a binary"
        if "upgrade" in plan.operator_actions:
            return operator.cannot_upgrade
        return operator.cannot_stop if plan.operator_actions else None


def candidate_dialects(settings: Settings) -> list[Dialect]:
    """Checks the flags too, before anything is started."""
    selection = operators.check(settings.operator, settings.cluster)
    names = settings.dialects or selection.spec.dialects
    return list({each.name: each for each in map(load_dialect, names)}.values())


@contextmanager
def open_session(settings: Settings, candidates: Sequence[Dialect], say: Callable[[str], None]) -> Iterator[Session]:
    run_id, logs = secrets.token_hex(4), settings.out / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        cluster = stack.enter_context(clusters.provide(settings.cluster, run_id, logs, say))
        operator = stack.enter_context(operators.provide(settings.operator, cluster, run_id, logs, say))
        api, image = cluster.connect(), settings.cluster.workload_image
        venue = Venue(
            cluster,
            run_id,
            settings.out.absolute(),
            image,
            settings.time_scale,
            workload_user=(user := workload_user(api, cluster, settings.cluster)),
            may_disrupt=cluster.owned or settings.operator.allow_disruption,
        )
        served = [each for each in candidates if api.resource(each.api_version, each.kind)]
        if not served:
            kinds = ", ".join(f"{each.kind} ({each.api_version})" for each in candidates)
            raise InfrastructureError(f"the cluster serves none of {kinds}; is the operator installed?")
        kinds_in_use = {(kind.api_version, kind.kind) for each in served for kind in (each, *each.owners)}
        clusters.await_garbage_collection(api, cluster, sorted(kinds_in_use))
        canaries = {}
        for position, dialect in enumerate(served):
            namespace = f"conformance-{run_id}-canary-{position}"
            create_namespace(api, run_id, namespace, restricted=False)
            canaries[dialect.name] = Canary(api, dialect, namespace, image, user)
            stack.callback(canaries[dialect.name].close)

        def await_ready() -> None:
            with ThreadPoolExecutor(len(canaries)) as threads:
                list(threads.map(partial(_prove_ready, operator, settings.time_scale), canaries.values()))

        for canary in canaries.values():  # on this thread, which Ctrl-C can interrupt
            _prove_ready(operator, settings.time_scale, canary)
        desk = Desk(venue, operator, canaries, settings.at_a_time)
        supervisor = Supervisor(desk, await_ready, say)
        stack.callback(supervisor.stop)
        environment = Environment(
            operator=operator.name,
            operator_version=operator.version,
            kubernetes_version=cluster.kubernetes_version,
            cluster=cluster.kind,
            node="scripted" if cluster.scripted_node else "real",
            harness_version=version("training-conformance"),
            defects=list(settings.operator.defects),
            time_scale=settings.time_scale,
            template=str(settings.template or ""),
            operator_image=operator.image,
            operator_digest=operator.digest,
            operator_rights=operator.rights,
        )
        yield Session(desk, supervisor, list(candidates if settings.dialects else served), environment)


def _prove_ready(operator: Operator, time_scale: float, canary: Canary) -> None:
    began = time.monotonic()
    deadline = began + READY_SECONDS * time_scale
    while True:
        try:
            # Short at first, to notice a death; then longer, for an operator that is merely slow.
            canary.send(max(5 * time_scale, time.monotonic() - began))
            return
        except InfrastructureError as error:
            if log := operator.death():
                words = [f"{operator.name} died before it was ready: {log}", *operator.warnings()]
                raise InfrastructureError("\n".join(words)) from error
            if time.monotonic() > deadline or getattr(error, "status", 0) in (401, 403, 422):
                words = [f"{operator.name} is not ready: {error}", *canary.hindrances(), *operator.warnings()]
                raise InfrastructureError("\n".join(words)) from error
        time.sleep(0.3)
