from report.samples import result, run, saved

from conformance.store.baseline import load_baseline
from tools import regressions


def test_a_case_that_could_not_be_judged_is_learnt_from_a_second_run(tmp_path, monkeypatch):
    again = run(result("ttl/b"), selection={"cases": ["ttl/b"]})
    runs, asked, accepted = [run(result("ttl/a"), result("ttl/b", "error")), again], [], []

    def recorded(_, name, dialect, seed, *flags):
        asked.append([each for each in flags if each.startswith("--case")])
        return saved(tmp_path / name, runs.pop(0))

    monkeypatch.setattr(regressions.Scoring, "_run", recorded)
    monkeypatch.setattr(regressions, "update_snapshot", lambda folders, _: accepted.extend(folders))
    regressions.Scoring(["--operator=kubernetes-job"], tmp_path, tmp_path / "scores.json").learn("job", 2)
    assert (asked, len(accepted)) == ([[], ["--case=ttl/b"]], 2)
    assert load_baseline(str(tmp_path / "baseline.yaml")).passing == {"ttl/a": ["job"], "ttl/b": ["job"]}
