"""The stored run is from release 0.1.0, which kept no list of its files. Its control-plane logs are emptied."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from report.samples import command, result, run, saved

from conformance import ownfiles
from conformance.errors import InputError
from conformance.store import outfolder
from conformance.store.runs import rejudge

STORED = Path(__file__).parent / "release-0.1.0/run"
THEIRS = [
    "notes.txt",
    "logs/mine.log",
    "evidence/notes.jsonl",
    "evidence/ends/job/why.md",
    "evidence/ends/job/logs/mine.log",
    "allure-results/mine-result.json",
    "runs/1/mine.txt",
]


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in found}


def plant(folder, names=THEIRS):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("password=mine-alone\n")
    return dict.fromkeys(names, "password=mine-alone\n")


def next_run(out):
    with outfolder.take(out):
        return {name: text for name, text in files(out).items() if name != "results.json"}


@pytest.fixture(params=["of 0.1.0", "of 0.1.0, killed", "with a list", "merged", "merged, hidden files lost"])
def out(request, tmp_path):
    out = tmp_path / "out"
    if "merged" in request.param:
        other = saved(tmp_path / "other", run(result(), version="v2"))
        assert command("report", STORED, other, "--out", out).exit_code == 0
    else:
        shutil.copytree(STORED, out)
    if "killed" in request.param:
        saved(out, run(complete=False))
    if "list" in request.param:
        assert command("report", out, "--out", out).exit_code == 0
    if "lost" in request.param:
        (out / ownfiles.LIST).unlink()
    return out


def test_a_run_removes_all_of_the_last_ones_files_and_no_other(out):
    theirs = plant(out)
    shutil.copytree(STORED / "evidence/ends/job", out / "evidence/kept")
    theirs |= {f"evidence/kept/{name}": text for name, text in files(out / "evidence/kept").items()}
    assert next_run(out) == theirs
    assert next_run(out) == theirs


def test_a_report_leaves_their_files_as_they_are_and_copies_none(out, tmp_path):
    theirs = plant(out)
    if (out / "results.json").exists():
        command("report", out, "--out", out)
        command("report", out, "--out", tmp_path / "copy")
        assert not any("mine" in name for name in files(tmp_path / "copy"))
    assert command("report", STORED, "--out", out).exit_code == 0
    assert next_run(out) == theirs


@pytest.mark.parametrize("name", ["index.html", "summary.md", "junit.xml"])
def test_a_file_put_in_place_of_a_rendering_is_refused_before_anything_goes(out, name):
    plant(out, [name])
    before = files(out)
    for attempt in (lambda: next_run(out), lambda: command("report", STORED, "--out", out)):
        with pytest.raises(InputError, match=f"{name} is not part of a conformance report"):
            attempt()
    assert files(out) == before


def test_judge_reads_only_the_runs_own_timelines(tmp_path):
    assert command("report", STORED, "--out", tmp_path).exit_code == 0
    plant(tmp_path)
    assert [each.verdict for each in rejudge(tmp_path).results] == ["pass"] * 3


def test_a_report_respects_a_live_run(tmp_path):
    program = "import sys, pathlib\nfrom conformance.store.outfolder import take\n"
    program += "with take(pathlib.Path(sys.argv[1])): print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], stdin=-1, stdout=-1) as live:
        live.stdout.readline()
        for source in (STORED, tmp_path):
            with pytest.raises(InputError, match="another run is writing"):
                command("report", source, "--out", tmp_path)


def test_what_was_claimed_before_a_kill_goes_and_a_taken_name_is_refused(tmp_path):
    next_run(tmp_path)
    theirs = plant(tmp_path, ["logs/operator.log"])
    ownfiles.claim(tmp_path / "logs/etcd.log").write_text("half")
    with pytest.raises(InputError, match=r"operator\.log is not part"):
        ownfiles.claim(tmp_path / "logs/operator.log")
    assert next_run(tmp_path) == theirs


def test_a_folder_that_the_old_release_used_last_is_reused(tmp_path):
    next_run(tmp_path)
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert next_run(tmp_path) == {}


def test_a_list_cannot_point_outside_its_folder(tmp_path):
    theirs = plant(tmp_path, ["private/a"])
    next_run(out := tmp_path / "out")
    (out / "link").symlink_to(tmp_path / "private")
    with (out / ownfiles.LIST).open("a") as listing:
        listing.write(f'["../private/a", null]\n["link/a", null]\n["{tmp_path}/private/a", null]\n["cut off')
    next_run(out)
    assert files(tmp_path).items() >= theirs.items()
