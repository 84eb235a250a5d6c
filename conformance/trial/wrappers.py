"""Having another controller create a job, and finding the job that it made."""

from functools import partial
from typing import TYPE_CHECKING

from conformance.errors import InfrastructureError
from conformance.kube.rest import MERGE_PATCH, resource_path
from conformance.kube.waiting import retry
from conformance.spec import paths
from conformance.spec.model import Json
from conformance.spec.render import Rendered, Wrapped
from conformance.trial.writes import create_job, is_webhook_down, path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


def create_wrapper(trial: "ActiveTrial", namespace: str, wrapped: Wrapped) -> Json:
    api, kind, version = trial.api, wrapped.object["kind"], wrapped.object["apiVersion"]
    if trial.setup.cluster.scripted_node:
        trial.give_up(f"the scripted node cannot run the containers that a {kind} adds; use --cluster kind", True)
    if not api.resource(version, kind):
        trial.give_up(f"the cluster does not serve {kind} in {version}", untestable=True)
    labels = {"metadata": {"labels": wrapped.namespace_labels}}
    api.call("PATCH", f"{resource_path('v1', 'namespaces')}/{namespace}", labels, content_type=MERGE_PATCH)
    create = partial(create_job, api, namespace, Rendered(wrapped.object, wrapped.supporting, {}), trial.timing, True)
    # Its webhook is not under test, and may be slow to answer a burst.
    return retry(create, lambda error: is_webhook_down(error) and not trial.keep_up(), trial.timing.start)


def await_job(trial: "ActiveTrial", wrapper: Json) -> Json:
    """Only the harness and wrappers create jobs in a trial's namespace, and one step runs at a time."""
    observed, namespace = trial.observed, wrapper["metadata"]["namespace"]

    def made() -> list[Json]:
        new = (each.raw for each in observed.objects.values() if each.owners and each.uid not in observed.uids.values())
        return [each for each in new if observed.is_job(each) and each["metadata"]["namespace"] == namespace]

    if not trial.pause(made, trial.timing.rollout, needs_pods=True):
        complaint = f"{wrapper['kind']} {wrapper['metadata']['name']} made no job within {trial.timing.rollout:g}s"
        raise InfrastructureError(": ".join(filter(None, (complaint, trial.node_delay() or _why(trial, wrapper)))))
    return trial.recorder.look(made)[0]


def _why(trial: "ActiveTrial", wrapper: Json) -> str | None:
    """A job that the API refuses shows only in an event."""
    events = resource_path("v1", "events", wrapper["metadata"]["namespace"])
    warnings = trial.api.get(events, fieldSelector="type=Warning")["items"]
    told = warnings or paths.read(trial.api.get(path_to(trial.api, wrapper)), "status.conditions")
    return told[-1].get("message") if told else None
