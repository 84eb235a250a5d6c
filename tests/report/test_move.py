"""`compare` of two APIs has a line for each difference, worst first."""

import json

from report.samples import command, result, run, saved
from scripts import UP, Script

from conformance.judge.results import Trial

TTL = "trainjob-torch has no ttlSecondsAfterFinished"


def run_with(folder, dialect, variables, *others):
    script = Script(UP, {"eventually": {"job": "Failed"}}, dialect=dialect)
    script.add(
        "submitted", job="main", uid="job", manifests=[{"env": [{"name": "CONFORMANCE_ROLE"}, {"name": dialect}]}]
    )
    variables = {"CONFORMANCE_ROLE": "leader", dialect: "the job's own"} | variables
    spec = {"containers": [{"name": "main", "env": [{"name": k, "value": v} for k, v in variables.items()]}]}
    script.object("p", "Pod", metadata={"ownerReferences": [{"uid": "job"}]}, spec=spec)
    (folder / "e").mkdir(parents=True)
    (folder / "e/timeline.jsonl").write_text("".join(json.dumps(each) + "\n" for each in script.entries))
    common = result("a/common", dialect=dialect, trials=[Trial(verdict="pass", message="m", evidence="e")])
    return saved(folder, run(common, *others))


def test_what_pods_no_longer_get_comes_first_and_one_lack_is_one_line(tmp_path):
    levels = {"a/minor": "advisory", "ttl/a": "core", "ttl/b": "extended", "ttl/c": "core"}
    passing = [result(case, dialect="pytorchjob", level=level) for case, level in levels.items()]
    lacking = [
        result(case, "unsupported", "trainjob-torch", level, message=TTL if "ttl" in case else "it has no such thing")
        for case, level in levels.items()
    ]
    old = {"MASTER_ADDR": "job-0", "RANK": "0", "ODD": "1", "PET_MASTER_ADDR": "job-master-0", "PET_NNODES": "1"}
    new = {"PET_MASTER_ADDR": "job-node-0-0.job", "PET_NNODES": "1", "NEW": "1"}
    base, head = (
        run_with(tmp_path / "a", "pytorchjob", old, *passing),
        run_with(tmp_path / "b", "trainjob-torch", new, *lacking),
    )
    lines = [line.strip().partition(" (")[0] for line in command("compare", base, head).output.splitlines() if line][
        1:-1
    ]
    assert [line[:60] for line in lines] == [
        "You lose",
        "Pods are no longer given the variables MASTER_ADDR, RANK",
        "Start the script with `torchrun`, which reads the `PET_` var",
        "Pods are no longer given the variable ODD",
        "There is no TTL, so a finished job stays",
        "Delete finished TrainJobs yourself, as from a CronJob. The r",
        "it has no such thing",
        "Given otherwise",
        "The variable PET_MASTER_ADDR was `<job>-master-0`, is `<job>",
        "You gain, or are rid of",
        "Pods are given the variable NEW",
    ]
    assert "| 3 cases, core: ttl/a, ttl/c and 1 more |" in command("compare", base, head, "--markdown").output


def test_runs_without_timelines_say_that_pods_were_not_compared(tmp_path):
    base, head = saved(tmp_path / "a", run(result())), saved(tmp_path / "b", run(result(dialect="tfjob")))
    assert "what pods are given is not compared" in command("compare", base, head).output
