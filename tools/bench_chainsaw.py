"""The same behaviours under Chainsaw and under the harness, on a kind cluster that starts as Chainsaw's user would."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from conformance.bundled import FIXTURES
from conformance.cluster import docker
from conformance.cluster.kind import delete_cluster, kind_command, load_into
from conformance.cluster.namespaces import NAMESPACES
from conformance.cluster.process import run_command
from conformance.cluster.workspace import workspace
from conformance.errors import InfrastructureError
from conformance.kube.client import Api
from conformance.kube.waiting import until
from conformance.spec.timing import USUAL
from tools.bench_runs import Measurement, time_command, time_run

TESTS = FIXTURES / "bench" / "chainsaw"


def behaviours() -> list[str]:
    return sorted(path.parent.relative_to(TESTS).as_posix() for path in TESTS.rglob("chainsaw-test.yaml"))


def behaviour_flags() -> list[str]:
    return ["--operator=kubernetes-job", *(f"--case={each}" for each in behaviours())]


@dataclass(frozen=True)
class SharedKind:
    context: str
    kubeconfig: Path
    image: str
    start: Measurement

    def chainsaw(self, log: Path, parallel: int | None = None) -> Measurement:
        """By default, every test at once. It exits with 0 only if all passed."""
        self._settle()
        parallel = parallel or len(behaviours())
        flags = [f"--config={TESTS / 'config.yaml'}", f"--parallel={parallel}", "--quiet", "--no-color"]
        argv = ["chainsaw", "test", str(TESTS), *flags, f"--set-string=image={self.image}"]
        return time_command(["env", f"KUBECONFIG={self.kubeconfig}", *argv], log)

    def harness(self, out: Path) -> Measurement:
        self._settle()
        flags = [f"--context={self.context}", f"--kubeconfig={self.kubeconfig}", f"--workload-image={self.image}"]
        return time_run([*flags, *behaviour_flags()], out, must_pass=True)

    def _settle(self) -> None:
        """Neither side pays for deleting the other's namespaces."""
        api = Api(self.kubeconfig, self.context, self.kubeconfig.parent)
        if not until(lambda: not api.get(NAMESPACES, fieldSelector="status.phase=Terminating")["items"], USUAL.rollout):
            raise InfrastructureError(f"the last run's namespaces were still there after {USUAL.rollout} s")


@contextmanager
def shared_kind(node_image: str | None, image: str) -> Iterator[SharedKind]:
    """Its start is the time to create it and load the workload image. Its deletion is not counted."""
    name, kind = f"conformance-bench-{secrets.token_hex(4)}", kind_command(print)
    docker.ensure_image(image)
    with workspace(name) as space:
        kubeconfig = space.path / "kubeconfig"
        create = ["create", "cluster", f"--kubeconfig={kubeconfig}", f"--config={FIXTURES / 'kind.yaml'}"]
        create += [f"--wait={USUAL.rollout}s", *([f"--image={node_image}"] if node_image else [])]
        space.note(kind=name, docker_host=os.environ.get("DOCKER_HOST"), delete_kind=True)
        try:
            began = time.monotonic()
            run_command([*kind, *create, f"--name={name}"], "create a kind cluster", docker.TRANSFER_SECONDS)
            load_into(name, image)
            yield SharedKind(f"kind-{name}", kubeconfig, image, Measurement(time.monotonic() - began))
        finally:
            delete_cluster(space)
