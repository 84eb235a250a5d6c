"""An operator run from binaries on this machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from conformance.cluster.model import Cluster
from conformance.cluster.process import LOOPBACK
from conformance.cluster.workspace import workspace
from conformance.errors import InfrastructureError, InputError
from conformance.kube.rest import ApiError, has_fields, resource_path
from conformance.kube.waiting import until
from conformance.operator.component import Component, placeholder
from conformance.operator.model import Launch, Operator, take_leases
from conformance.operator.panics import PanicLog
from conformance.operator.proxy import FaultProxy
from conformance.operator.selection import Build
from conformance.operator.source import CRD, WEBHOOK_KINDS, grants, read_manifests, shipped_rbac
from conformance.spec import paths
from conformance.spec.dialect import Kind
from conformance.spec.model import Json
from conformance.spec.operator import OperatorSpec, Process
from conformance.spec.workload import DOMAIN


class BinaryOperator(Operator):
    watched = is_ours = True

    proxy: FaultProxy

    def __init__(self, launch: Launch, proxy: FaultProxy, folder: Path) -> None:
        selection, options = launch.selection, launch.options
        super().__init__(selection, selection.version(), launch.cannot_stop)
        self.proxy, self._cluster, self._created = proxy, launch.cluster, launch.created
        self.ledger = proxy
        self._user_rights = options.user_rights
        self._namespace = f"conformance-{self._created.run_id}-{options.neighbour or 'operator'}"
        self._lease_taken = False
        self._build = selection.build
        self._crds: list[Json] = []
        self._webhooks: dict[str, list[Json]] = {}
        self._to_adopt: list[Json] = []
        variables = {**selection.variables, "namespace": self._namespace, "workloadImage": options.workload_image}
        self._components = [
            Component(
                process,
                folder / process.name,
                launch.logs / f"operator-{process.name}.log" if position else launch.log,
                launch.cluster.host_address or LOOPBACK,
                proxy.kubeconfig(process.name, under_test=not position),
                variables,
                ask_user=launch.say if options.debugger and not position else None,
            )
            for position, process in enumerate(self.spec.processes)
        ]
        self._main = self._components[0]
        if not options.debugger:
            self.panics = PanicLog(self._new_lines, self._created.run_id)
        defects = self._main.spec.defects
        self._defect_args = [part for name in options.defects if defects for part in (defects.flag, name)]

    def _new_lines(self) -> dict[str, str]:
        return {each.spec.name: each.new_lines() for each in self._components}

    def install(self) -> None:
        self._created.put([{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self._namespace}}])
        self._use(self._build)
        foreign = [each for process in self.spec.processes for each in process.foreign_kinds if self._cluster.owned]
        served = self._created.api.resource
        self._created.put([_bare_crd(each) for each in foreign if not served(each.api_version, each.kind)])
        own = self._main.spec.name in self.proxy.acting_as
        self.rights = "those of the roles in its checkout" if own else "the user's, so its RBAC roles are not tested"
        for process in self.spec.processes:
            self._created.put(process.objects, self._namespace)
            self._to_adopt += [each for each in process.creates if not self._created.find(each, self._namespace)]

    def processes(self) -> list[int | None]:
        return [each.pid for each in self._components]

    def denials(self) -> list[str]:
        return sorted(self.proxy.denied)

    def owns_webhook(self, name: str) -> bool | None:
        names = {hook["name"] for group in self._webhooks.values() for each in group for hook in each["webhooks"]}
        return name in names if names else None  # with none of ours, it may have registered some itself

    def death(self) -> str | None:
        return next(filter(None, (component.death() for component in self._components)), None)

    def stop(self, kill: bool) -> None:
        self._main.stop(kill)

    def leases(self) -> list[str]:
        return self._leases_of(self._main)

    def _leases_of(self, component: Component) -> list[str]:
        name = component.spec.lease
        return [resource_path("coordination.k8s.io/v1", "leases", self._namespace, name)] if name else []

    def take_lease(self) -> None:
        self._lease_taken = True
        take_leases(self._created.api, self.leases(), lambda: not self._main.running)

    def start(self) -> None:
        if self._lease_taken:
            self._main.stop(kill=True)
            self._lease_taken = False
        commands = self._build.commands
        due = [each for each in self._components if not each.running or each.command != commands[each.spec.name]]
        for component in due:
            component.stop(kill=True)
        with self.panics.probing():
            for component in sorted(due, key=lambda each: each is self._main):
                self._start(component, commands[component.spec.name])
        for component in self._components:  # last, since one process may wait on another
            for wanted in component.spec.creates:
                self._await_object(component, wanted)
        lines = (
            line.strip() for each in self.spec.processes for text in each.files.values() for line in text.split("\n")
        )
        self.settings = [each for component in self._components for each in component.settings]
        self.settings += [line for line in lines if line in self.spec.tuning]

    def close(self) -> None:
        for component in self._components:
            component.stop(kill=True)

    def _use(self, build: Build) -> None:
        crds = crds_of(self.spec, build)
        webhooks = {each.spec.name: self._configurations(each, build) for each in self._components}
        configurations = [each for group in webhooks.values() for each in group]
        self._created.refuse_existing([*crds, *configurations])
        self._created.put([crd for crd in crds if crd not in self._crds])
        stale = {self._created.path(each) for group in self._webhooks.values() for each in group}
        for path in stale - {self._created.path(each) for each in configurations}:
            self._created.remove(path)
        self._created.put(configurations)
        self._grant_rights(build)
        self._build, self._crds, self._webhooks = build, crds, webhooks

    def _grant_rights(self, build: Build) -> None:
        acting_as = {}
        for process in () if self._user_rights else self.spec.processes:
            if shipped := shipped_rbac(process, build.sources.get(process.name)):
                account = f"{DOMAIN}-{self._created.run_id}-{process.name}"  # its name is enough to act as it
                try:
                    self._created.put(grants(self._created.api, shipped, self._namespace, account))
                except ApiError as error:
                    raise InfrastructureError(
                        f"cannot give {process.name} the roles in its checkout; --user-rights runs it with your own "
                        f"rights: {error}"
                    ) from error
                acting_as[process.name] = f"system:serviceaccount:{self._namespace}:{account}"
        self.proxy.acting_as = acting_as

    def _configurations(self, component: Component, build: Build) -> list[Json]:
        name, settings, run_id = component.spec.name, component.spec.webhooks, self._created.run_id
        if settings is None:
            return []
        found = webhooks_of(component.spec, build, self._cluster)
        only_run = None if self._cluster.owned else run_id
        return [component.server.redirect(each, settings, f"{run_id}-{name}", only_run) for each in found]

    def _start(self, component: Component, command: Sequence[str]) -> None:
        name = component.spec.name
        for lease in self._leases_of(component):
            self._created.api.delete(lease)
        watches = self.proxy.watches[name]
        component.launch(command, self._defect_args if component is self._main else ())
        self._await(component, lambda: component.serves(self._webhooks[name]), "answer on its webhooks")
        if component is not self._main:
            return
        # The best sign that a controller is at work. One that polls never gives it, so going without is no error.
        until(lambda: self.proxy.watches[name] > watches or not component.running, self._cluster.timing.watch)
        self._require_alive()

    def _await_object(self, component: Component, wanted: Json) -> None:
        what = f"create {wanted['kind']} {wanted['metadata']['name']}"
        self._await(component, lambda: has_fields(self._created.find(wanted, self._namespace), wanted), what)
        if wanted in self._to_adopt:
            self._created.adopt(wanted, self._namespace)

    def _await(self, component: Component, check: Callable[[], bool], what: str) -> None:
        came = until(lambda: self.death() or check(), limit := self._cluster.timing.start)
        self._require_alive()
        if not came:
            words = "\n".join([*self.warnings(), component.last_words()])
            raise InfrastructureError(f"{component.spec.name} did not {what} in {limit:g} s:\n{words}")

    def _require_alive(self) -> None:
        if death := self.death():
            raise InfrastructureError("\n".join([f"the operator did not start: {death}", *self.warnings()]))


def _bare_crd(kind: Kind) -> Json:
    """Returns a CRD that stores any object of the kind as it is sent."""
    (group, _, version), plural = kind.api_version.partition("/"), f"{kind.kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind.kind, "plural": plural}}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": CRD,
        "metadata": {"name": f"{plural}.{group}"},
        "spec": spec | {"versions": versions},
    }


def crds_of(spec: OperatorSpec, build: Build) -> list[Json]:
    """Returns a build's CRDs. Documents of one name are merged, as a checkout may keep part of a CRD in a patch."""
    crds: dict[str, Json] = {}
    for process in (each for each in spec.processes if each.crds):
        for part in read_manifests(build.sources[process.name], process.crds, [CRD]):
            name = part["metadata"]["name"]
            crds[name] = paths.merged(crds[name], part) if name in crds else part
    return list(crds.values())


def webhooks_of(process: Process, build: Build, cluster: Cluster) -> list[Json]:
    if process.webhooks is None or process.name not in build.sources:
        return []
    found = read_manifests(build.sources[process.name], process.webhooks.files, WEBHOOK_KINDS)
    if found and (problem := process.unreachable_webhooks):
        raise InputError(problem)
    if found and cluster.host_address is None:
        raise InputError(
            f"{process.name} has admission webhooks, and this cluster's API server has no known way to reach a "
            "process on this machine; use --image in place of --binary, or --cluster local"
        )
    return found


@contextmanager
def run_binaries(launch: Launch) -> Iterator[Operator]:
    with ExitStack() as stack:
        folder = stack.enter_context(workspace(launch.created.run_id)).path / "processes"
        proxy = stack.enter_context(FaultProxy(launch.created.api))
        for process in launch.selection.spec.processes:
            for path in process.placeholders:
                stack.enter_context(placeholder(Path(path)))
        operator = stack.enter_context(closing(BinaryOperator(launch, proxy, folder)))
        if not launch.cluster.ends_with_run:
            stack.callback(launch.created.remove_all, launch.say)
        launch.say(f"Starting {operator.name}")
        operator.install()
        operator.start()
        yield operator
