import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from conformance.cluster import process
from conformance.cluster.process import LOOPBACK, Child, free_port
from conformance.errors import InfrastructureError
from conformance.kube.waiting import until


def test_output_is_appended_and_the_code_kept(tmp_path):
    for word in ("one", "two"):
        child = Child("echo", ["sh", "-c", f"echo {word}; echo {word}! >&2; exit 3"], tmp_path / "new" / "log")
        assert child.wait(30) == 3
    assert (child.running, child.tail(3)) == (False, "one!\ntwo\ntwo!")


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(InfrastructureError, match=r"cannot start operator: .*absent"):
        Child("operator", [str(tmp_path / "absent")], tmp_path / "log")


def test_a_child_outlives_the_thread_that_made_it(tmp_path):
    with ThreadPoolExecutor() as pool:
        child = pool.submit(Child, "sleep", ["sleep", "60"], tmp_path / "log").result()
    assert child.wait(0.3) is None
    child.stop()
    assert child.returncode == -15


def test_stop_ends_a_stubborn_child_and_its_own_children(tmp_path):
    child = Child("stubborn", ["sh", "-c", "trap '' TERM; sleep 60 & echo $!; wait"], tmp_path / "log")
    assert until(child.tail, 30)
    grandchild = psutil.Process(int(child.tail()))
    child.stop(grace=0.1)
    assert child.returncode == -9
    assert until(lambda: not grandchild.is_running() or grandchild.status() == psutil.STATUS_ZOMBIE, 30)


def test_another_process_is_not_given_our_port(tmp_path):
    ours, spare = free_port(), free_port()
    process._claims.pop().close()
    code = f"from conformance.cluster import process as p; p._PORTS = [{ours}] * 99 + [{spare}]; print(p.free_port())"
    other = Child("other", [sys.executable, "-c", code], tmp_path / "log")
    assert (other.wait(60), other.tail()) == (0, str(spare))
    socket.create_server((LOOPBACK, ours)).close()
