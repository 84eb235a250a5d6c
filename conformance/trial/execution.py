"""Running one trial: the steps in order, then the evidence, then the clean-up."""

import time
from contextlib import nullcontext, suppress

from conformance import ownfiles
from conformance.cluster.namespaces import delete_namespace, keep_namespace
from conformance.errors import ConformanceError, InputError
from conformance.judge.entries import Aborted, ActionBegan, ActionLanded, CallsCounted, StepGiven
from conformance.judge.results import Trial
from conformance.judge.timeline import FILE_NAME
from conformance.kube.rest import ApiError
from conformance.kube.waiting import retry, until
from conformance.redaction.redactor import SHARED
from conformance.spec.actions import Action
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.steps import step_text
from conformance.trial import evidence
from conformance.trial.active import ActiveTrial, DecidedError
from conformance.trial.answers import await_lag
from conformance.trial.meter import await_calm
from conformance.trial.recorder import Recorder
from conformance.trial.requests import Slot, StepFeed
from conformance.trial.setup import Setup
from conformance.trial.windows import watch_window
from conformance.trial.writes import UnknownFieldError, is_webhook_down, path_to, refusal_in


def run_trial(setup: Setup, slot: Slot) -> Trial:
    request = slot.request
    folder = setup.out / request.evidence
    try:
        if folder.exists():
            evidence.set_aside(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if request.plan.metered:
            with suppress(ApiError):  # the trial will meet that too, and say so
                await_calm(setup, setup.sentinels[request.plan.dialect.name].canary, lambda: slot.abort or slot.crash)
        # What a trial finds to be a credential is kept out of the logs that all share, too.
        recorder = Recorder(ownfiles.claim(folder / FILE_NAME), request.plan, slot.namespace, SHARED.learn)
        trial = ActiveTrial(setup, slot, recorder)
        try:
            _run(trial)
        finally:
            _clear(trial)
            # A scripted node stays with a failed job that is kept.
            if not (request.evidence in setup.kept and setup.cluster.scripted_node):
                with suppress(ConformanceError):  # whoever is lent it next finds out
                    setup.nodes.give_back(slot.namespace, trial.nodes)
        evidence.save(trial, folder)
        if recorder.write_error:
            raise recorder.write_error
    except OSError as error:
        return request.unrun("error", f"cannot write the evidence in {folder}: {error.strerror or error}")
    except InputError as error:
        return request.unrun("error", f"cannot write the evidence: {error}")
    return recorder.trial().model_copy(update={"repeat": request.repeat, "evidence": request.evidence})


def _run(trial: ActiveTrial) -> None:
    recorder, logs, proxy = trial.recorder, evidence.LogReader(trial), trial.setup.operator.proxy
    try:
        trial.enter(trial.namespace)
        if feed := trial.slot.request.feed:
            _take_steps_from(feed, trial, logs)
        else:
            _take_steps(trial, logs)
    except DecidedError:
        pass
    except (ConformanceError, ValueError) as error:
        trial.poll()  # a dead operator or control plane is the better explanation
        recorder.add(Aborted(reason=str(error)))
    if recorder.referee.depends_on_lag:
        await_lag(trial)
    if trial.slot.alone:
        time.sleep(trial.timing.linger)
    evidence.collect(trial, logs)
    trial.poll()
    if proxy and (calls := proxy.calls(trial.namespace)):
        recorder.add(CallsCounted(counts=calls))


def _take_steps(trial: ActiveTrial, logs: evidence.LogReader) -> None:
    recorder = trial.recorder

    def next_position() -> int | None:
        return None if recorder.referee.decided else recorder.referee.position

    while (position := recorder.look(next_position)) is not None:
        step = trial.plan.steps[position]
        if step.action:
            if trial.plan.metered:
                trial.poll()  # for a sample from just before it
                trial.sentinel.withdraw()  # they would only time the backlog that it causes
            recorder.add(ActionBegan(step=position, text=step_text(step)))
            recorder.add(ActionLanded(step=position, **_perform(trial, step.action)))
        else:
            watch_window(trial, position, step, logs)


def _take_steps_from(feed: StepFeed, trial: ActiveTrial, logs: evidence.LogReader) -> None:
    recorder = trial.recorder
    while isinstance(given := feed.take(trial.slot, trial.timing.poll), Plan):
        trial.extend(given)
        recorder.add(StepGiven(step=len(given.steps) - 1))
        with suppress(DecidedError):
            _take_steps(trial, logs)
        if not recorder.referee.passing:
            return
        trial.slot.under_way = True
        feed.report_passed(trial.namespace)
    if given:
        recorder.add(Aborted(reason=given))


def _perform(trial: ActiveTrial, action: Action) -> Json:
    """Does the action, and returns the fields that record a refusal if there was one."""

    def perform() -> None:
        with trial.rights_optional() if action.effects.applies or action.effects.kind else nullcontext():
            action.perform(trial)

    try:
        # The webhook of an operator in a debugger may be standing at a breakpoint.
        retry(perform, lambda error: is_webhook_down(error) and not trial.keep_up(), trial.timing.breakpoint)
    except UnknownFieldError as error:
        trial.give_up(str(error))
    except ApiError as error:
        if refusal := refusal_in(error, trial.setup.neighbours):
            return refusal.fields()
        raise
    return {}


def _clear(trial: ActiveTrial) -> None:
    trial.recorder.close()
    for watch in trial.watches:
        watch.stop()
    observed = trial.observed
    if proxy := trial.setup.operator.proxy:
        proxy.forget(trial.namespace)
    with suppress(ApiError):
        if _is_to_be_kept(trial):
            for namespace in trial.namespaces if trial.setup.cluster.kept else ():
                keep_namespace(trial.api, namespace)
            dialect = observed.plan.dialect
            kind = f"{dialect.kind}.{dialect.api_version.partition('/')[0]}".lower()
            trial.setup.kept[trial.slot.request.evidence] = trial.namespace, kind
            return
        trial.setup.draining.extend(trial.namespaces if trial.plan.metered else ())
        # At once, and not with the namespace, so that a job which loops or crashes the operator stops doing so.
        for job in filter(None, map(observed.job, observed.uids)):
            if not job.deleted:
                trial.api.delete(path_to(trial.api, job.raw))
        if trial.namespaces and not trial.recorder.referee.passing:  # it may have ended before it saw all its jobs
            jobs = trial.api.path_of(observed.plan.dialect.api_version, observed.plan.dialect.kind, trial.namespace)
            for item in trial.api.get(jobs)["items"]:
                trial.api.delete(f"{jobs}/{item['metadata']['name']}")
        # Deleting a namespace costs the API server more than the whole case did. In a cluster that goes with
        # the run, an empty one can stay; and any can on the scripted node, where a pod costs nothing.
        cluster = trial.setup.cluster
        is_free = cluster.scripted_node and cluster.ends_with_run
        leaves_more = not is_free and any(each.leaves_objects for each in observed.plan.effects)
        if observed.renamed:
            trial.cluster_wide.remove()
        for namespace in trial.namespaces if leaves_more or not cluster.owned else ():
            delete_namespace(trial.api, namespace)
        if not cluster.owned:
            _await_finalizers(trial)


def _is_to_be_kept(trial: ActiveTrial) -> bool:
    """A red job is kept if the user asked, unless it may have crashed the operator, which it would do again."""
    outcome, slot = trial.recorder.trial(), trial.slot
    is_red = outcome.verdict in ("fail", "error") or bool(outcome.broken)
    return bool(trial.setup.keeps_failures and is_red and trial.namespaces) and not (slot.abort or slot.crash)


def _await_finalizers(trial: ActiveTrial) -> None:
    """A run does not wait for its namespaces. One that is stuck gets time to say why, for the run's last lines."""
    observed, api = trial.observed, trial.api
    jobs = [job.raw for job in filter(None, map(observed.job, observed.uids)) if not job.deleted]
    items = [*jobs, *observed.plan.manifest, *observed.plan.applied]
    held = [
        api.path_of(item["apiVersion"], item["kind"], namespace, item["metadata"]["name"])
        for item in items
        if item["metadata"].get("finalizers")
        for namespace in trial.namespaces
    ]
    until(lambda: not any(map(api.find, held)), trial.timing.finalizers)
