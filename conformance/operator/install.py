"""An operator that the run installs from manifests and an image."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from string import Template

from conformance.cluster.handle import Cluster
from conformance.cluster.kind import load_image
from conformance.cluster.pods import run_to_end
from conformance.cluster.tools import Say
from conformance.operator.created import Created
from conformance.operator.deployment import DeploymentOperator
from conformance.operator.handle import Operator, OperatorOptions, disruption_refusal
from conformance.operator.manifests import FILES_FOLDER, help_pod, main_deployment, mount_files, render, tuned
from conformance.operator.program import listed_in
from conformance.operator.readiness import await_rollout
from conformance.operator.selection import Build, Selection
from conformance.operator.source import CRD, WEBHOOK_KINDS
from conformance.spec.model import Json

_ORDER = {"Namespace": 0, CRD: 1, "Job": 3, "Deployment": 3} | dict.fromkeys(WEBHOOK_KINDS, 4)  # the rest are 2
_Origin = tuple[Path | None, str | None]  # a checkout and a release


class Installer:
    """Puts one build or the other in the cluster, with the operator's own Deployment at no replicas."""

    def __init__(
        self, selection: Selection, options: OperatorOptions, cluster: Cluster, created: Created, say: Say
    ) -> None:
        assert selection.spec.install
        self._install = selection.spec.install
        self._selection = selection
        self._workload_image = options.workload_image
        self._releases = options.releases
        self._cluster = cluster
        self._created = created
        self._say = say
        self._rendered: dict[_Origin, list[Json]] = {}
        self._deployments: dict[tuple[_Origin, str | None], Json] = {}
        self._current: list[Json] = []

    def use(self, build: Build) -> Json:
        """Returns the Deployment as it is meant to run."""
        selection = replace(self._selection, release=build.release or self._selection.release)
        source = build.source, selection.release
        if source not in self._rendered:
            self._rendered[source] = render(selection, build.source, self._releases, self._say)
        main, others = self._split(self._rendered[source])
        self._created.refuse_existing([main, *others])
        for stale in self._current:
            if stale["kind"] in WEBHOOK_KINDS and stale not in others:
                self._created.remove(self._created.path(stale))
        # A Job cannot be changed, and has done its work.
        changed = [
            each for each in others if each not in self._current and not (self._current and each["kind"] == "Job")
        ]
        self._created.put([each for each in changed if each["kind"] not in WEBHOOK_KINDS])
        if (source, build.image) not in self._deployments:
            self._deployments[source, build.image] = self._tune(main, build.image)
        main = self._deployments[source, build.image]
        self._created.put([each for each in changed if each["kind"] in WEBHOOK_KINDS])
        self._created.put([{**main, "spec": {**main["spec"], "replicas": 0}}])
        self._current = others
        return main

    def await_others(self) -> None:
        """Twice over: one with no probe looks ready at first, and may since have crashed for want of another."""
        for each in self._current * 2:
            if each["kind"] == "Deployment":
                await_rollout(self._created.api, self._created.path(each))

    def _split(self, manifests: list[Json]) -> tuple[Json, list[Json]]:
        main = main_deployment(self._selection, manifests)
        # A namespace that is already there is used as it is.
        others = [each for each in manifests if each is not main and not self._is_shared_namespace(each)]
        return main, sorted(others, key=lambda each: _ORDER.get(each["kind"], 2))

    def _is_shared_namespace(self, manifest: Json) -> bool:
        found = manifest["kind"] == "Namespace" and self._created.find(manifest)
        return bool(found and "deletionTimestamp" not in found["metadata"])

    def _tune(self, deployment: Json, image: str | None) -> Json:
        container, on_kind = self._selection.spec.container, self._cluster.kind == "kind"
        if image and on_kind:
            self._say(f"Making {image} available in kind")
            load_image(self._cluster, image)
        args = list(self._install.args)
        if self._install.optional_args:
            pod = help_pod(tuned(deployment, container, image, [], on_kind), container)
            text = run_to_end(
                self._created.api, deployment["metadata"]["namespace"], pod, self._created.api.timing.rollout
            )
            args += listed_in(text, self._install.optional_args)
        deployment = tuned(deployment, container, image, [self._fill(arg) for arg in args], on_kind)
        if files := {name: self._fill(text) for name, text in self._install.files.items()}:
            self._created.put([mount_files(deployment, container, files)])
        return deployment

    def _fill(self, text: str) -> str:
        return Template(text).substitute(workloadImage=self._workload_image, dir=FILES_FOLDER)


class InstalledByRun(DeploymentOperator):
    is_ours = True

    def __init__(
        self, selection: Selection, installer: Installer, created: Created, logs: Path, cannot_stop: str | None
    ) -> None:
        super().__init__(selection, created.api, created.run_id, installer.use(selection.build), logs, cannot_stop)
        self._selection = selection
        self._installer = installer
        self._stopped = True

    def start(self) -> None:
        self.restore()
        self._installer.await_others()
        super().start()

    def upgrade(self) -> None:
        if self._selection.next_build is None:
            return super().upgrade()
        self._installer.use(self._selection.next_build)

    def downgrade(self) -> None:
        self._installer.use(self._selection.build)


@contextmanager
def install_manifests(
    selection: Selection, options: OperatorOptions, cluster: Cluster, created: Created, logs: Path, say: Say
) -> Iterator[Operator]:
    say(f"Installing {selection.spec.name}")
    try:
        installer = Installer(selection, options, cluster, created, say)
        operator = InstalledByRun(selection, installer, created, logs, disruption_refusal(cluster, options))
        try:
            operator.start()
            yield operator
        finally:
            operator.look_away()
    finally:
        if not cluster.ends_with_run:
            created.remove_all(say)
