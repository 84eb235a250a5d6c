"""What a step that a user wrote can do."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from conformance.errors import InfrastructureError
from conformance.kube.rest import MERGE_PATCH, ApiError
from conformance.spec.actions import JobView
from conformance.spec.job import MAIN
from conformance.spec.model import Json
from conformance.trial.writes import path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial


class StepContext:
    def __init__(self, trial: "ActiveTrial") -> None:
        self._trial = trial
        self.namespace, self.dialect = trial.namespace, trial.plan.dialect.name
        self.kubeconfig, self.context = trial.setup.cluster.kubeconfig, trial.setup.cluster.context

    def view(self, job: str = MAIN) -> JobView:
        return self._trial.recorder.look(lambda: self._trial.observed.view(job))

    def patch(self, item: Json, merge: Json) -> Json:
        """A JSON merge patch. Returns the object, once the change is on the timeline if its kind is watched."""
        trial = self._trial
        stored = trial.api.call("PATCH", path_to(trial.api, item), merge, content_type=MERGE_PATCH)
        if stored["metadata"]["uid"] in trial.observed.objects:
            trial.await_version(stored)
        return stored

    def request(self, method: str, path: str, body: object = None) -> Json:
        """Any other request to the API server."""
        content_type = MERGE_PATCH if method == "PATCH" else "application/json"
        return self._trial.api.call(method, path, body, content_type=content_type)

    def carry_out(self, verb: str, function: Callable[..., object], value: Any) -> None:
        try:
            function(self, value)
        except ApiError:
            raise
        except Exception as error:  # of the step, and not of the operator; a verdict that is already in stands
            raise InfrastructureError(f"the step '{verb}' raised {error!r}") from error
