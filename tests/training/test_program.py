"""The training program, with threads for ranks."""

import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from conformance.judge.entries import Reported
from conformance.judge.progress import Progress
from conformance.spec.conditions.training import LAST_STEP
from conformance.spec.training import FOLDER, REPORT


@pytest.fixture
def program(tmp_path):
    names = runpy.run_path(str(FOLDER / "train.py"))["learn"].__globals__
    host = SimpleNamespace(gethostname=lambda: threading.current_thread().name)
    names.update(PAUSE=0, ORDERS=tmp_path, socket=host)
    return SimpleNamespace(**names)


def train(program, folder, size, holds=()):
    barrier, given = threading.Barrier(size, timeout=30), {}

    def run(rank):
        def add(values):
            given[rank] = values
            barrier.wait()
            total = [sum(each) for each in zip(*given.values(), strict=True)]
            barrier.wait()
            return total

        try:
            program.Generation(program.World(rank, size, add), folder).train(holds)
        except RuntimeError:
            barrier.abort()

    with ThreadPoolExecutor(size) as pool:
        list(pool.map(run, range(size)))


def progress(capfd):
    lines = capfd.readouterr().out.splitlines()
    return Progress(Reported.model_validate_json(line.removeprefix(REPORT)) for line in lines)


def test_after_a_crash_other_ranks_reach_the_undisturbed_weights(program, tmp_path, capfd):
    (tmp_path / "main.exit").write_text("crash\n")
    train(program, tmp_path / "job", 1, [15])
    train(program, tmp_path / "job", 3, [15])
    first, second = (seen := progress(capfd)).generations
    assert (first.step, second.first_step, second.step, seen.flaws) == (15, 10, LAST_STEP, [])
    assert second.all_report("done", 3) and not second.steps("held")


def test_a_lost_checkpoint_is_a_flaw_though_the_weights_come_out_right(program, tmp_path, capfd):
    (tmp_path / "main.exit").write_text("crash\n")
    train(program, tmp_path / "one", 1, [15])
    train(program, tmp_path / "another", 1)
    assert progress(capfd).flaws == ["generation 2 started from step 0, and not from the checkpoint of step 10"]


def test_any_step_that_is_skipped_or_done_twice_shows_in_the_weights(program):
    def weights_after(steps):
        weights = [0] * len(program.TRUTH)
        for step in steps:
            weights = program.learn(weights, step, program.World(0, 1, list))
        return program.digest(weights)

    steps, right = list(range(1, LAST_STEP + 1)), program.digest(program.undisturbed())
    assert weights_after(steps) == right
    for at in range(LAST_STEP):
        assert right not in (weights_after(steps[:at] + steps[at + 1 :]), weights_after(steps[: at + 1] + steps[at:]))


def test_a_generation_that_trains_on_beside_its_successor_says_so(program, tmp_path, capfd):
    old, _ = (program.Generation(program.World(0, 1, list), tmp_path) for _ in range(2))
    old.train([])
    assert progress(capfd).flaws == ["generation 1 was still training after another had begun"]


def test_storage_that_cannot_be_written_is_the_clusters_trouble(program, tmp_path, capfd):
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        program.Generation(program.World(0, 1, list), tmp_path / "file" / "job")
    assert "storage cannot be written" in progress(capfd).trouble


@pytest.mark.parametrize(("joining", "training", "code"), [(600, 0, 1), (0, 1, 0)])
def test_the_timeout_bounds_the_rendezvous_and_not_the_training(tmp_path, joining, training, code):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/distributed.py").write_text(
        f"import time\ninit_process_group = lambda *_, timeout: time.sleep({joining})\nget_rank = get_world_size = int"
    )
    script = f"import time, train; train.join_torch(0.5); time.sleep({training})"
    env = {"PYTHONPATH": f"{tmp_path}:{FOLDER}"}
    ended = subprocess.run([sys.executable, "-Bc", script], env=env, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, "in join_torch" in ended.stderr) == (code, bool(code))
