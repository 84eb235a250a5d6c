"""Running one trial: the steps in order, then the evidence, then the clean-up."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

from conformance import ownfiles
from conformance.cluster.api import Api, ApiError
from conformance.cluster.namespaces import delete_namespace
from conformance.cluster.waiting import until
from conformance.errors import ConformanceError, InputError
from conformance.judge.results import Trial
from conformance.judge.timeline import FILE_NAME
from conformance.run import evidence
from conformance.run.actions import act
from conformance.run.recorder import Recorder
from conformance.run.stage import DecidedError, Stage
from conformance.run.submit import path_to
from conformance.run.tickets import Assignment, Venue
from conformance.run.windows import attend

if TYPE_CHECKING:
    from conformance.run.desk import Desk

LINGER_SECONDS = 1.5  # a crash can follow the write that met the last expectation
FINALIZER_SECONDS = 15  # the namespace controller first looks at a deleted namespace after 5 s


def run_trial(api: Api, desk: "Desk", venue: Venue, assignment: Assignment) -> Trial:
    ticket = assignment.ticket
    folder = venue.out / ticket.evidence
    try:
        if folder.exists():
            evidence.set_aside(folder)
        folder.mkdir(parents=True, exist_ok=True)
        recorder = Recorder(ownfiles.claim(folder / FILE_NAME), ticket.plan, assignment.namespace, desk.conceal)
        stage = Stage(api, desk, venue, assignment, recorder)
        try:
            _play(stage)
        finally:
            _clear(stage)
        evidence.save(stage, folder)
        if recorder.write_error:
            raise recorder.write_error
    except OSError as error:
        return ticket.unrun("error", f"cannot write the evidence in {folder}: {error.strerror or error}")
    except InputError as error:
        return ticket.unrun("error", f"cannot write the evidence: {error}")
    return recorder.trial().model_copy(update={"repeat": ticket.repeat, "evidence": ticket.evidence})


def _play(stage: Stage) -> None:
    recorder, logs = stage.recorder, evidence.LogReader(stage)
    try:
        stage.enter(stage.assignment.namespace)
        while True:
            with recorder.lock:
                if recorder.referee.decided:
                    break
                position, step = recorder.referee.position, recorder.referee.step
            if step.condition:
                attend(stage, position, step, logs)
            else:
                act(stage, position, step)
    except DecidedError:
        pass
    except (ConformanceError, ValueError) as error:
        stage.poll()  # a dead operator or control plane is the better explanation
        recorder.add("abort", reason=str(error))
    if stage.assignment.alone:
        time.sleep(LINGER_SECONDS)
    evidence.collect(stage, logs)
    stage.poll()
    if calls := stage.desk.calls(stage.assignment.number):
        recorder.add("calls", counts=calls)


def _clear(stage: Stage) -> None:
    stage.recorder.close()
    for watch in stage.watches:
        watch.stop()
    world = stage.recorder.world
    with suppress(ApiError):
        # At once, and not with the namespace, so that a job which loops or crashes the operator stops doing so.
        for job in filter(None, map(world.job, world.uids)):
            if not job.deleted:
                stage.api.delete(path_to(stage.api, job.raw))
        # Deleting a namespace costs the API server more than the whole case did. In a cluster that goes with
        # the run, an empty one can stay.
        leaves_more = any(step.apply or (step.delete and step.delete.job) for step in world.plan.steps)
        if world.renamed:
            stage.cluster_wide.remove()
        for namespace in stage.namespaces if leaves_more or not stage.venue.cluster.owned else ():
            delete_namespace(stage.api, namespace)
        if not stage.venue.cluster.owned:
            _await_finalizers(stage)


def _await_finalizers(stage: Stage) -> None:
    """A run does not wait for its namespaces. One that is stuck gets time to say why, for the run's last lines."""
    world, api = stage.recorder.world, stage.api
    jobs = [job.raw for job in filter(None, map(world.job, world.uids)) if not job.deleted]
    items = [*jobs, *world.plan.manifest, *(step.apply for step in world.plan.steps if step.apply)]
    held = [
        api.path_of(item["apiVersion"], item["kind"], namespace, item["metadata"]["name"])
        for item in items
        if item["metadata"].get("finalizers")
        for namespace in stage.namespaces
    ]
    until(lambda: not any(map(api.find, held)), FINALIZER_SECONDS)
