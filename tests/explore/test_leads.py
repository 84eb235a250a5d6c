from conformance import ownfiles
from conformance.explore import findings
from conformance.explore.model import Group, Move, Scenario
from conformance.explore.profile import profile_of
from conformance.explore.search import Tally
from conformance.judge.results import Trial
from conformance.spec.catalogue import load_cases
from conformance.spec.dialect import load_dialect
from conformance.store import outfolder


def test_a_failure_that_is_no_finding_keeps_its_case_and_timeline_until_the_next_run(tmp_path):
    once, late = (
        Scenario("job", (Group("leader"),), (Move("submit"), Move("exit", "leader", code)), rule="job-ends")
        for code in (0, 1)
    )
    trial = Trial(verdict="fail", message="", seen="the job is Running", evidence="evidence/7")
    with outfolder.take(tmp_path):
        (tmp_path / "evidence/7").mkdir(parents=True)
        ownfiles.claim(tmp_path / "evidence/7/timeline.jsonl").write_text("as it was")
        tally = Tally(unconfirmed=[once], unexamined=[late], failed_in={once: trial})
        findings.write_leads(tmp_path, tally, {"job": profile_of(load_dialect("job"))})
    first, second = load_cases(tmp_path / "leads")
    assert first.document.text.startswith("# Failed, and was not seen again: the job is Running\n")
    assert [each.case.steps[-1].eventually.job for each in (first, second)] == [["Succeeded"], ["Failed"]]
    assert (tmp_path / "leads" / first.id / "timeline.jsonl").read_text() == "as it was"
    with outfolder.take(tmp_path):
        assert not (tmp_path / "leads").exists()
