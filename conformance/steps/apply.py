"""The step `apply`."""

import json
from typing import TYPE_CHECKING, Self

from pydantic import model_validator

from conformance.errors import NeedsHarnessError
from conformance.spec.actions import Effects, Value, register
from conformance.spec.job import MAIN
from conformance.spec.model import Json
from conformance.spec.shell import Shell, call
from conformance.trial.writes import apply_within, path_to

if TYPE_CHECKING:
    from conformance.trial.active import ActiveTrial

_SURELY_NAMESPACED = ("ConfigMap", "Secret", "Service", "ResourceQuota", "LimitRange", "PodDisruptionBudget")


@register("apply")
class Apply(Value[Json]):
    """Create or update an object, such as a ResourceQuota or a PriorityClass."""

    @model_validator(mode="after")
    def _is_an_object(self) -> Self:
        if not ({"apiVersion", "kind"} <= self.root.keys() and "name" in (self.root.get("metadata") or {})):
            raise ValueError("apply needs an object with apiVersion, kind and metadata.name")
        return self

    @property
    def effects(self) -> Effects:
        return Effects(applies=(self.root,), leaves_objects=True)

    def words(self) -> str:
        return f"apply {self.root['kind']} {self.root['metadata']['name']}"

    def by_hand(self, shell: Shell) -> str:
        if self.root["kind"] not in _SURELY_NAMESPACED:
            raise NeedsHarnessError(f"a {self.root['kind']}, which may be cluster-wide and would outlive the script")
        return call("apply", json.dumps(self.root))

    def perform(self, trial: "ActiveTrial") -> None:
        plan, api, kind, version = trial.plan, trial.api, self.root["kind"], self.root["apiVersion"]
        if not api.resource(version, kind):
            trial.give_up(f"the cluster does not serve {kind} in {version}", untestable=True)
        if plan.users_job and self.root in plan.users_job.companions:  # it holds pod templates, so it is rendered too
            manifest = next(each for each in reversed(trial.render(MAIN).supporting) if each["kind"] == kind)
        else:
            manifest = trial.cluster_wide.named(self.root)
        stored = apply_within(api, trial.namespace, manifest)
        if kind in plan.named_kinds():
            trial.await_version(stored)
        if kind == "ResourceQuota":
            complaint = "the cluster did not take up the ResourceQuota"
            trial.require_of_cluster(lambda: _is_enforced(api.get(path_to(api, stored))), trial.timing.watch, complaint)


def _is_enforced(quota: Json) -> bool:
    """A quota is not enforced until its controller has taken it up."""
    return bool(quota["status"].get("used")) and quota["status"].get("hard") == quota["spec"].get("hard")
