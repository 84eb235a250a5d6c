"""A cluster with a ready operator and a scheduler in front of it, for the length of a run."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from conformance.cluster import training
from conformance.cluster.namespaces import create_namespace
from conformance.cluster.nodes import NodePool
from conformance.cluster.pods import workload_user
from conformance.cluster.process import allow_open_files
from conformance.cluster.readiness import await_garbage_collection, is_custom
from conformance.cluster.start import open_cluster
from conformance.errors import InfrastructureError
from conformance.judge.results import Environment, Trial
from conformance.operator import start as operators
from conformance.options import Options
from conformance.rehearsal.basics import rehearse
from conformance.rehearsal.play import Stage
from conformance.spec.dialect import Dialect, DialectFile, dialect_file, load_dialect, shipped_names
from conformance.suite.control import OperatorControl
from conformance.suite.scheduler import Scheduler
from conformance.suite.submission import SurveyRequest, run_submission
from conformance.trial.canary import Canary
from conformance.trial.execution import run_trial
from conformance.trial.requests import Slot
from conformance.trial.sentinel import Sentinel
from conformance.trial.setup import Setup


@dataclass(frozen=True)
class Session:
    setup: Setup
    scheduler: Scheduler
    dialects: list[Dialect]  # those to run: the ones that were named, or else the ones that are served
    at_start: Environment

    @property
    def environment(self) -> Environment:
        """The environment with the warnings so far. Getting them may read the operator's log."""
        running = (self.setup.operator, *self.setup.neighbours.running)
        return self.at_start.model_copy(update={"warnings": [text for each in running for text in each.warnings()]})


def candidate_dialects(options: Options) -> list[Dialect]:
    """Returns the dialects that the run may use. It also checks the flags, before anything is started."""
    selection = operators.check(options.operator, options.cluster)
    names = options.dialects or selection.spec.dialects
    return list({each.name: each for each in map(load_dialect, names)}.values())


def own_dialects(options: Options) -> list[DialectFile]:
    names = options.dialects or operators.check(options.operator, options.cluster).spec.dialects
    return [dialect_file(each) for each in names if each not in shipped_names()]


def _run(setup: Setup, slot: Slot) -> Trial:
    return (run_submission if isinstance(slot.request, SurveyRequest) else run_trial)(setup, slot)


@contextmanager
def open_session(
    options: Options, candidates: Sequence[Dialect], say: Callable[[str], None], unproven: Sequence[DialectFile] = ()
) -> Iterator[Session]:
    run_id, logs, timing = secrets.token_hex(4), options.out / "logs", options.timing
    allow_open_files()
    logs.mkdir(parents=True, exist_ok=True)
    if options.cluster.trains:
        training.check_ahead(options.cluster, candidates, say)
    with ExitStack() as stack:
        cluster = stack.enter_context(open_cluster(options.cluster, run_id, logs, say))
        neighbours = stack.enter_context(operators.open_all(options.operator, cluster, run_id, logs, say))
        operator = neighbours.operator
        api, image = cluster.connect(), options.cluster.workload_image
        user = workload_user(api, cluster, options.cluster)
        served = [each for each in candidates if api.resource(each.api_version, each.kind)]
        if not served:
            kinds = ", ".join(f"{each.kind} ({each.api_version})" for each in candidates)
            raise InfrastructureError(f"the cluster serves none of {kinds}; is the operator installed?")
        kinds_in_use = {(kind.api_version, kind.kind) for each in served for kind in (each, *each.owners)}
        for kind in (kind for each in neighbours.running for kind in each.spec.kinds):
            if not api.resource(kind.api_version, kind.kind):
                raise InfrastructureError(f"--with: the cluster does not serve {kind.kind} in {kind.api_version}")
            kinds_in_use.add((kind.api_version, kind.kind))
        provision, parallel = None, options.at_a_time
        if options.cluster.trains:
            provision = stack.enter_context(training.provide(api, cluster, options.cluster, served, user))
            parallel = min(parallel, training.cpus(api, cluster)) if options.parallel is None else parallel
        await_garbage_collection(api, cluster, sorted(kinds_in_use))
        for file in (each for each in unproven if each.dialect in served):
            say(f"Trying the dialect {file.dialect.name}")
            with Stage(cluster, operator, options.cluster) as stage:
                rehearse(stage, file)
        # A real node takes seconds over each pod, for which the trials' own pods would have to wait.
        sentinels, spacing = {}, timing.sentinel_spacing * (1 if cluster.scripted_node else 2)
        for position, dialect in enumerate(served):
            namespace = f"conformance-{run_id}-canary-{position}"
            create_namespace(api, run_id, namespace, restricted=False)
            canary = Canary(api, dialect, namespace, image, user, timing)
            sentinels[dialect.name] = stack.enter_context(closing(Sentinel(api, canary, timing, spacing)))
        control = OperatorControl(operator, cluster, sentinels, timing, neighbours.running)
        stack.callback(control.close)
        for sentinel in sentinels.values():  # on this thread, which Ctrl-C can interrupt
            control.prove_ready(sentinel.canary)
        for each in served if cluster.kind != "local" else ():  # there, the collector has just been restarted
            if is_custom(each.api_version) and not sentinels[each.name].canary.is_collected(timing.start):
                raise InfrastructureError(f"the garbage collector does not watch {each.kind} after {timing.start:g} s")
        may_disrupt = cluster.owned or options.operator.allow_disruption
        keeps = options.pause_on_failure or cluster.kept
        out, nodes = options.out.absolute(), NodePool(api, cluster, may_disrupt)
        setup = Setup(
            cluster,
            api,
            operator,
            sentinels,
            out,
            timing,
            image,
            user,
            may_disrupt,
            neighbours,
            nodes,
            keeps,
            provision,
        )
        prefix = f"conformance-{run_id}"
        scheduler = Scheduler(partial(_run, setup), control, prefix, parallel, timing, say, nodes.size)
        stack.callback(scheduler.close, "the run ended early")
        fake = neighbours.fake_nodes and options.suite == "scale"
        environment = Environment(
            operator=operator.name,
            operator_version=operator.version,
            kubernetes_version=cluster.kubernetes_version,
            cluster=cluster.kind,
            node="fake" if fake else "scripted" if cluster.scripted_node else "real",
            harness_version=version("training-conformance"),
            defects=list(options.operator.defects),
            time_scale=timing.scale,
            template=str(options.template or ""),
            upgrade_version=operator.next_version,
            operator_image=operator.image,
            operator_digest=operator.digest,
            operator_rights=operator.rights,
            tuning=operator.tuning,
            changed_settings=operator.settings,
            neighbours={each.name: each.version for each in neighbours.running},
        )
        yield Session(setup, scheduler, list(candidates if options.dialects else served), environment)
