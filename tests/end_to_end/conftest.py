import json
import os
import shlex
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from conformance.cluster.start import open_cluster
from conformance.options import ClusterOptions


class Command:
    """The real `conformance` command, in a folder of its own."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"

    def start(self, *arguments, env=None):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "conformance", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "GITHUB_ACTIONS": "", "COLUMNS": "200", **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        return self

    def finish(self, seconds=240):
        try:
            self.text, _ = self.process.communicate(timeout=seconds)
        finally:
            self.process.kill()
        self.code = self.process.returncode
        assert "Traceback (most recent" not in self.text, self.text
        return self

    def __call__(self, *arguments, env=None):
        return self.start(*arguments, env=env).finish()

    def run(self, *arguments, env=None):
        return self("run", "--out", self.out, *arguments, env=env)

    def case(self, name, body, job="{roles: {leader: {}}}"):
        path = self.folder / "cases" / f"{name}.yaml"
        path.parent.mkdir(exist_ok=True)
        job = f"job: {job}\n" if job else ""
        path.write_text(f"title: {name}\nlevel: core\nbasis: a test\n{job}{textwrap.dedent(body)}")
        return path.parent

    def await_timeline(self, text, case="*"):
        deadline = time.monotonic() + 120
        while not any(text in path.read_text() for path in self.out.glob(f"evidence/{case}/*/timeline.jsonl")):
            assert time.monotonic() < deadline and self.process.poll() is None, self.finish().text
            time.sleep(0.1)

    def read_until(self, words):
        lines = []
        while not (lines and words in lines[-1]):
            lines.append(self.process.stdout.readline())
            assert lines[-1], "".join(lines)
        return lines

    def await_pause(self):
        """Returns the kubeconfig that it printed. `hints` are the kubectl commands."""
        export, *self.hints = (line for line in self.read_until("Paused") if line.startswith(("  export", "  kubectl")))
        return shlex.split(export)[1].partition("=")[2]

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @property
    def report(self):
        return json.loads((self.out / "results.json").read_text())

    @property
    def results(self):
        return {each["case"]: each for each in self.report["results"] if not each["case"].startswith("invariant/")}

    @property
    def verdicts(self):
        return {case: each["verdict"] for case, each in self.results.items()}


@pytest.fixture
def conformance(tmp_path):
    return Command(tmp_path)


@pytest.fixture
def another(tmp_path_factory):
    return Command(tmp_path_factory.mktemp("another"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A cluster that the run under test does not own."""
    with open_cluster(ClusterOptions(), f"host{os.getpid()}", tmp_path_factory.mktemp("logs"), print) as running:
        yield running
