"""Carrying out a step that is an action."""

from contextlib import nullcontext

from conformance.cluster.api import ApiError
from conformance.run import job_actions, object_actions, pod_actions
from conformance.run.stage import Stage
from conformance.run.submit import UnknownFieldError, is_refusal
from conformance.spec.describe import step_text
from conformance.spec.faults import Fault
from conformance.spec.plan import POD
from conformance.spec.steps import Step


def act(stage: Stage, position: int, step: Step) -> None:
    stage.recorder.add("action", step=position, text=step_text(step))
    try:
        _perform(stage, position, step)
    except UnknownFieldError as error:
        stage.give_up(str(error))
    except ApiError as error:
        if not is_refusal(error):
            raise
        stage.recorder.add("landed", step=position, rejected=error.detail)
    else:
        stage.recorder.add("landed", step=position)


def _perform(stage: Stage, position: int, step: Step) -> None:
    if step.submit:
        job_actions.submit(stage, step.submit)
    elif step.exit:
        pod_actions.exit_(stage, step.exit)
    elif step.evict:
        pod_actions.evict(stage, step.evict)
    elif step.delete:
        (pod_actions if step.delete.pod else object_actions).delete(stage, step.delete)
    elif step.patch and step.patch.object:
        object_actions.patch(stage, step.patch)
    elif step.touch:
        job_actions.touch(stage, step.touch)
    elif step.reapply:
        job_actions.reapply(stage, step.reapply)
    elif step.apply:
        object_actions.apply(stage, step.apply)
    elif step.wait:
        stage.pause(lambda: False, step.wait)
    elif step.operator:
        with stage.custom_watches_renewed() if step.operator == "upgrade" else nullcontext():
            stage.desk.operate(stage.assignment.number, step.operator)
        stage.operator_down = step.operator in ("stop", "kill")
        stage.poll()
    elif step.fault:
        stage.fault_steps.append(position)
        stage.desk.arm(stage.assignment.number, step.fault, _resource(stage, step.fault))
    else:
        job_actions.change(stage, step)


def _resource(stage: Stage, fault: Fault) -> str:
    dialect = stage.assignment.ticket.plan.dialect
    name, slash, subresource = fault.resource.partition("/")
    if kind := {"job": dialect, "child": next(iter(dialect.owners), POD)}.get(name):
        name = stage.api.path_of(kind.api_version, kind.kind).rpartition("/")[2]
    return name + slash + subresource
