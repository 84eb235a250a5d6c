"""The platform is faked: none of this has run on macOS or Arm."""

import pytest

from conformance.cluster.tools import control_plane

FAKE = """
import os, platform, resource
platform.system, platform.machine = (lambda: {!r}), (lambda: {!r})
del os.sched_getaffinity
resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
"""


def faked(conformance, system, machine):
    (conformance.folder / "sitecustomize.py").write_text(FAKE.format(system, machine))
    return {"PYTHONPATH": str(conformance.folder)}


@pytest.mark.parametrize(("system", "machine"), [("Darwin", "arm64"), ("Linux", "aarch64")])
def test_where_the_local_cluster_has_no_packages_the_error_gives_a_command_that_works(conformance, system, machine):
    done = conformance.run("--case", "ttl/zero-*", env=faked(conformance, system, machine))
    assert (done.code, len(done.text.splitlines())) == (2, 1), done.text
    assert f"this is {system} {machine}" in done.text and "--cluster kind" in done.text


@pytest.mark.cluster
def test_a_run_needs_neither_linuxs_own_calls_nor_its_limit_of_open_files(conformance):
    cases = conformance.case("quick", "steps: [{eventually: {pod: leader}}, {never: {job: Failed}, for: 1s}]")
    programs = control_plane(None, None, print)
    env = faked(conformance, "Darwin", "x86_64")
    done = conformance.run("--cases", cases, "--repeat", 8, "--control-plane", programs, env=env)
    assert (done.code, done.verdicts) == (0, {"quick": "pass"}), done.text
