"""A local cluster that outlives its run, under `--keep`. The process that holds it runs this module."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from conformance.cluster import local
from conformance.cluster.model import Cluster, Say
from conformance.cluster.namespaces import heartbeat
from conformance.cluster.tools import control_plane
from conformance.cluster.workspace import Workspace, workspace, workspaces
from conformance.errors import InfrastructureError
from conformance.kube.waiting import until
from conformance.options import ClusterOptions
from conformance.spec.timing import USUAL

IDLE_MINUTES = 60  # it holds about a gigabyte, so one that is forgotten ends itself


class _KeptPlane:
    def __init__(self, space: Workspace) -> None:
        self._space, self.notes = space, space.notes
        self.kubeconfig, self.context = self.notes["kubeconfig"], self.notes["context"]

    def trouble(self) -> str | None:
        return None if self._space.live else "the kept local cluster has ended; the next run starts a new one"

    def restart(self, name: str) -> None:
        assert name == local.CONTROLLERS
        before = self._space.notes.get("restarts")
        self._signal(signal.SIGUSR1)
        until(lambda: self._space.notes.get("restarts") != before or self.trouble(), USUAL.start)

    def stop(self) -> None:
        self._signal(signal.SIGTERM)
        until(self.trouble, USUAL.start)

    def _signal(self, number: int) -> None:
        if self._space.live:  # so the process id is still the holder's
            with suppress(ProcessLookupError):
                os.kill(self.notes["holder"], number)


def _in_use(space: Workspace) -> FileLock:
    """Returns a run's lock. It waits a little, as the holder takes it too, to see whether a run has it."""
    return FileLock(space.path / "in-use", timeout=USUAL.poll)


def _kept() -> list[Workspace]:
    return [space for space in workspaces() if space.live and "holder" in space.notes]


@contextmanager
def kept_cluster(options: ClusterOptions, run_id: str, private: Path, say: Say) -> Iterator[Cluster]:
    programs = control_plane(options.kubernetes_version, options.control_plane, say)
    space = next((each for each in _kept() if each.notes["programs"] == str(programs)), None)
    say("Using the kept local cluster" if space else "Starting the local cluster")
    space = space or _start(programs, options.timing.scale)
    try:
        lock = _in_use(space).acquire()
    except Timeout:
        raise InfrastructureError("another run is using the kept local cluster; wait, or leave out --keep") from None
    plane = _KeptPlane(space)
    with (
        lock,
        local.registered(plane, plane.notes["version"], run_id, private, kept=True) as cluster,
        heartbeat(cluster.connect(), run_id, say, outlived=True),
    ):
        yield cluster
    say(f"Kept the local cluster, until `conformance cleanup` or {IDLE_MINUTES} idle minutes: {plane.kubeconfig}")


def _start(programs: Path, scale: float) -> Workspace:
    holder = subprocess.Popen(
        [sys.executable, "-P", "-m", "conformance.cluster.kept", str(programs), str(scale)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    assert holder.stdout
    with holder.stdout:
        words = holder.stdout.read()  # it closes its output once it is ready
    if space := next((each for each in _kept() if each.notes["holder"] == holder.pid), None):
        return space
    raise InfrastructureError(words.strip() or "the local cluster did not start")


def end_kept_clusters(say: Say) -> list[str]:
    ended = []
    for space in _kept():
        try:
            with _in_use(space):
                (plane := _KeptPlane(space)).stop()
            ended.append(f"the kept local cluster {plane.notes['version']}")
        except Timeout:
            say("Left the kept local cluster alone: a run is using it")
    return ended


def _hold(programs: Path, scale: float) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with workspace("kept") as space:
        plane = local.ControlPlane(programs, space.path, space.path / "logs", USUAL.scaled(scale))

        def restart(*_: object) -> None:
            plane.restart(local.CONTROLLERS)
            space.note(restarts=time.time())

        signal.signal(signal.SIGUSR1, restart)
        try:
            about = {"version": plane.start(), "kubeconfig": plane.kubeconfig, "context": plane.context}
            space.note(programs=str(programs), holder=os.getpid(), **about)
            for stream in (sys.stdout, sys.stderr):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            used = time.monotonic()
            while not plane.trouble() and time.monotonic() - used < IDLE_MINUTES * 60:
                time.sleep(USUAL.rest)
                try:
                    with _in_use(space):
                        pass
                except Timeout:
                    used = time.monotonic()
        finally:
            plane.stop()


if __name__ == "__main__":
    try:
        _hold(Path(sys.argv[1]), float(sys.argv[2]))
    except InfrastructureError as error:
        sys.exit(str(error))
