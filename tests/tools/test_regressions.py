import pytest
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


def test_a_regression_in_the_manifests_runs_from_its_own_checkout_on_its_own_cases(tmp_path, monkeypatch):
    def started(command, env, **_):
        asked.extend([env["SEED"], *(each for each in command if each.startswith(("--source", "--case")))])
        raise KeyboardInterrupt

    asked, flags = [], ["--operator=trainer", "--source", "trainer=/usual", "--source=jobset=/other"]
    monkeypatch.setattr(regressions.subprocess, "run", started)
    regression = regressions.Regression(id="crd", kind="TrainJob", what="", cases=["ttl/a"], source="/changed")
    with pytest.raises(KeyboardInterrupt):
        regressions.Scoring(flags, tmp_path, tmp_path / "scores.json").score(regression)
    assert asked == ["crd", "--source=/changed", "--source=jobset=/other", "--case=ttl/a"]


def test_false_alarms_are_counted_with_no_list_of_regressions(tmp_path, monkeypatch, capsys):
    runs = [run(result("ttl/a")), run(result("ttl/a")), run(result("ttl/a", "fail"))]
    monkeypatch.setattr(regressions.Scoring, "_run", lambda _, name, *__: saved(tmp_path / name, runs.pop(0)))
    monkeypatch.setattr(regressions, "update_snapshot", lambda *_: None)
    assert regressions.main(["--operator=kubernetes-job", f"--work={tmp_path}", "--unchanged=2", "--jobs=1"]) == 0
    assert "False alarms: 1 in 2 runs." in capsys.readouterr().out
