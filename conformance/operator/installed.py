"""An operator that was in the cluster before the run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from conformance.kube.client import Api
from conformance.kube.rest import ApiError, resource_path
from conformance.operator.deployment import DeploymentOperator
from conformance.operator.handle import Operator
from conformance.operator.selection import Selection
from conformance.spec.model import Json
from conformance.spec.operator import OperatorSpec


class UnknownDeploymentError(Exception):
    """Cases can run all the same."""


@contextmanager
def already_installed(
    selection: Selection, api: Api, run_id: str, logs: Path, cannot_stop: str | None
) -> Iterator[Operator]:
    """Changes nothing, unless a case stops it; then it is scaled back whatever happens."""
    try:
        deployment = find_deployment(api, selection.spec)
        operator = DeploymentOperator(selection, api, run_id, deployment, logs, cannot_stop)
        operator.observe()
        operator.tail.new_lines()  # what it logged before the run is not the run's doing
    except (UnknownDeploymentError, ApiError) as error:
        if isinstance(error, ApiError) and error.status != 403:
            raise
        reason = f"its Deployment is unknown: {error}"
    else:
        try:
            yield operator
        finally:
            operator.look_away()
            operator.restore()
        return
    unseen = Operator(selection.spec, selection.version(), reason)
    unseen.cautions.append(f"The operator's image, log and crashes go unseen, as {reason}")
    yield unseen


def find_deployment(api: Api, spec: OperatorSpec) -> Json:
    """By name first, as that needs the right to list only those names."""
    if spec.deployment is None:
        raise UnknownDeploymentError("no --operator names one")
    names = [spec.deployment, *([spec.chart.deployment] if spec.chart and spec.chart.deployment else [])]
    searches = [(f"named {name}", {"fieldSelector": f"metadata.name={name}"}) for name in names]
    if spec.chart and spec.chart.labels:
        selector = ",".join(f"{key}={value}" for key, value in spec.chart.labels.items())
        searches.append((f"labelled {selector}", {"labelSelector": selector}))
    for words, query in searches:
        found: list[Json] = api.get(resource_path("apps/v1", "deployments"), **query)["items"]
        if len(found) > 1:
            raise UnknownDeploymentError(f"the cluster has {len(found)} Deployments {words}")
        if found:
            return found[0]
    raise UnknownDeploymentError(f"the cluster has no Deployments {' or '.join(words for words, _ in searches)}")
