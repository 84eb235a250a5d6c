"""What all the trials of a run share, and which trials it can run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from conformance.cluster.model import Cluster
from conformance.cluster.nodes import NodePool
from conformance.judge.results import Reason
from conformance.kube.client import Api
from conformance.operator.model import Neighbours, Operator
from conformance.spec import support
from conformance.spec.model import Json
from conformance.spec.plan import Plan
from conformance.spec.timing import Timing
from conformance.spec.training import Provision, why_untestable
from conformance.trial.sentinel import Sentinel

_MOST_REAL_PODS = 250  # what the node of a kind cluster holds


@dataclass(frozen=True)
class Setup:
    cluster: Cluster
    api: Api
    operator: Operator
    sentinels: Mapping[str, Sentinel]  # for each dialect that is served
    out: Path
    timing: Timing
    workload_image: str
    workload_user: int | None  # None where admission assigns the user itself
    may_disrupt: bool  # cases may make cluster-wide objects
    neighbours: Neighbours
    nodes: NodePool
    keeps_failures: bool = False
    training: Provision | None = None
    kept: dict[str, tuple[str, str]] = field(default_factory=dict)  # by evidence folder: its namespace and kind of job
    draining: list[str] = field(default_factory=list)  # the namespaces of the last metered trial

    def lacks(self, plan: Plan) -> tuple[str, Reason] | None:
        """Why the plan cannot run, in words and by its sort."""
        dialect, operator = plan.dialect, self.operator
        if dialect.name not in self.sentinels:
            return f"the cluster does not serve {dialect.kind} in {dialect.api_version}", Reason.NOT_IN_API
        if reason := support.unsupported(plan):
            return reason, Reason.OTHER_API if support.for_other_apis(plan) else Reason.NOT_IN_API
        if lack := self.neighbours.lacks(plan):
            return lack[0], Reason.SET_UP if lack[1] else Reason.NOT_IN_API
        processes = [each.name for each in operator.spec.processes] if operator.proxy else []
        reason = support.unanswered(plan, processes) or support.untestable(plan, self.cluster.scripted_node)
        reason = reason or next(why_untestable(plan, self.training), None)
        reason = reason or self.nodes.cannot_lend(plan.own_nodes) or self._lacks_room(plan)
        if any(each.fault for each in plan.effects) and operator.proxy is None:
            reason = reason or "API faults need an operator that is run as a binary"
        if plan.operator_actions:
            reason = reason or (operator.cannot_upgrade if "upgrade" in plan.operator_actions else operator.cannot_stop)
        if "takeLease" in plan.operator_actions:
            reason = reason or operator.cannot_take_lease()
        return (reason, Reason.SET_UP) if reason else None

    def fake_nodes(self, plan: Plan) -> Json:
        return self.neighbours.fake_nodes if plan.metered else {}

    def _lacks_room(self, plan: Plan) -> str | None:
        if self.fake_nodes(plan):
            scripts = [role.script for job in plan.case.jobs().values() if job for role in job.roles.values()]
            needs_more = plan.case.steers or plan.own_nodes or any(each not in (["wait"], [0]) for each in scripts)
            return "a pod on a fake node can only run, succeed, or meet its deadline" if needs_more else None
        is_large, cluster = plan.pods > _MOST_REAL_PODS, self.cluster
        if is_large and cluster.owned and not cluster.scripted_node:
            return f"{plan.pods:,} real pods do not fit; use --suite scale --with kwok"
        if (is_large or plan.metered) and not self.may_disrupt:
            return f"it would start {plan.pods:,} real pods; use --suite scale --with kwok, or give --allow-disruption"
        return None
