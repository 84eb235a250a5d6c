"""A large run's evidence is packed, and every command reads it as before."""

import shutil
import subprocess

import pytest
from report.samples import command, recorded, unpacked

from conformance import ownfiles
from conformance.errors import InputError
from conformance.report.explain import choose
from conformance.report.publish import publish
from conformance.repro import write_repro
from conformance.store import archive, outfolder
from conformance.store.runs import rejudge

CASE = "logs/kept-after-backoff-limit"


def files_of(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def loose(tmp_path):
    publish(recorded(out := tmp_path / "out"), out, None)
    with outfolder.hold(out):
        (out / "logs").mkdir()
        ownfiles.claim(out / "logs/operator.log").write_text("a line that a controller repeats\n" * 1000)
    return out


@pytest.fixture
def packed(loose, monkeypatch):
    monkeypatch.setattr(archive, "MOST_LOOSE_BYTES", 10_000)
    shutil.copytree(loose, out := loose.with_name("packed"))
    (out / "logs/mine.log").write_text("mine")
    with outfolder.hold(out):
        archive.pack(out)
    return out


def test_a_small_run_stays_as_it_is(loose):
    before = files_of(loose)
    archive.pack(loose)
    assert files_of(loose) == before


def test_tar_gives_every_file_back_and_the_next_run_replaces_them(loose, packed):
    assert [name for name in files_of(packed) if name.startswith(("evidence/", "logs/"))] == ["logs/mine.log"]
    assert (packed / "evidence.tar.xz").stat().st_size < 10_000
    subprocess.run(["tar", "-xf", "evidence.tar.xz"], cwd=packed, check=True)
    assert {name for name, data in files_of(loose).items() if files_of(packed).get(name) != data} == {ownfiles.LIST}
    with outfolder.take(packed):
        assert files_of(packed).keys() - {".lock", ownfiles.LIST} == {"logs/mine.log", "results.json"}


def test_every_command_reads_the_archive(loose, packed, tmp_path):
    assert rejudge(packed) == rejudge(loose)
    explained = command("explain", packed, CASE).output
    assert "leader  Pending" in explained
    assert f"tar -xf {packed}/evidence.tar.xz" in explained
    write_repro(choose(packed, CASE, None), tmp_path / "repro")
    assert "kind: Job" in (tmp_path / "repro/job.yaml").read_text()
    assert "only the watched objects are compared" in command("compare", loose, packed).output
    command("report", packed, "--out", packed)
    assert 'class="timeline"' in unpacked(packed / "index.html")


def test_runs_side_by_side_share_one_archive(loose, packed, tmp_path):
    command("report", loose, packed, "--out", out := tmp_path / "both")
    assert sorted(name for name in files_of(out) if name.startswith("runs/")) == [
        "runs/1/results.json",
        "runs/2/results.json",
    ]
    assert "leader  Pending" in command("explain", out / "runs/2", CASE).output


def test_an_artifact_without_its_hidden_files_can_be_replaced(packed):
    (packed / ownfiles.LIST).unlink()
    with outfolder.take(packed):
        assert not (packed / "evidence.tar.xz").exists()


def test_a_damaged_archive_is_named(packed):
    (packed / "evidence.tar.xz").write_bytes((packed / "evidence.tar.xz").read_bytes()[:500])
    with pytest.raises(InputError, match=r"evidence\.tar\.xz: cannot be unpacked"):
        rejudge(packed)
