"""No case in a folder is passed over in silence."""

import pytest

from conformance import bundled
from conformance.errors import InputError
from conformance.spec import catalogue, checks

CASE = "title: t\nlevel: core\nbasis: b\njob: {roles: {leader: {}}}\nsteps: [{eventually: {job: Succeeded}}]\n"


def test_a_linked_folder_is_followed_but_not_round_a_loop(tmp_path):
    for folder in ("cases", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere/one.yaml").write_text(CASE)
    (tmp_path / "cases/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "cases")
    assert [file.id for file in catalogue.load_cases(tmp_path / "cases")] == ["linked/one"]


def test_a_dead_link_is_refused(tmp_path):
    (tmp_path / "more").symlink_to(tmp_path / "absent")
    with pytest.raises(InputError, match="does not exist"):
        catalogue.load_cases(tmp_path)


def test_a_case_after_a_manifest_is_refused(tmp_path):
    (tmp_path / "both.yaml").write_text("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: x}\n---\n" + CASE)
    with pytest.raises(InputError, match=r"both\.yaml:5: a second YAML document"):
        catalogue.load_cases(tmp_path)


def test_the_catalogue_and_own_cases_load_together(tmp_path):
    (tmp_path / "mine.yaml").write_text(CASE)
    ids = {file.id for file in catalogue.load_cases(*catalogue.roots(["catalogue", str(tmp_path)]))}
    assert ids == {"mine", *(file.id for file in catalogue.load_cases(bundled.CASES))}


@pytest.mark.parametrize("cel", ["has(job.status.startTime)", "job['status'] == {}"])
def test_a_catalogue_case_reads_the_status_through_the_dialect(tmp_path, cel):
    (tmp_path / "raw.yaml").write_text(CASE.replace("job: Succeeded", f'cel: "{cel}"'))
    [file] = catalogue.load_cases(tmp_path)
    checks.check_case(file, catalogue.known_dialects())
    with pytest.raises(InputError, match="differs from one API to the next"):
        checks.check_case(file, catalogue.known_dialects(), portable=True)


def test_a_users_area_named_like_a_suite_still_runs_by_default(tmp_path):
    (tmp_path / "training").mkdir()
    (tmp_path / "training" / "mine.yaml").write_text(next((bundled.CASES / "ttl").iterdir()).read_text())
    assert [file.id for file in catalogue.load_cases(tmp_path)] == ["training/mine"]
