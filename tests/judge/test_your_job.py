"""A job file as written: what is submitted, what is told of it, and how that is gated and shown."""

import copy
from pathlib import Path

import pytest
import yaml
from scripts import Script

from conformance import bundled
from conformance.cli.linting import lint_files
from conformance.errors import InputError
from conformance.gate.accept import update_baseline
from conformance.gate.standing import gate
from conformance.judge.aggregate import with_trials
from conformance.judge.replay import replay
from conformance.judge.results import Environment, Result, Run
from conformance.options import Options
from conformance.report import sections, your_job
from conformance.report.publish import publish
from conformance.report.your_job import common_changes
from conformance.spec import catalogue, paths, render, support
from conformance.spec.case import load_case
from conformance.spec.dialect import load_dialect
from conformance.spec.groups import Documents
from conformance.spec.manifest import Template, read_manifest
from conformance.spec.plan import plans
from conformance.store.baseline import Baseline, load_baseline
from conformance.suite.selection import prepare

JOBS = Path(__file__).parents[1] / "jobs"
POD = {"spec": {"containers": [{"name": "main", "image": "train"}]}}
UNREACHABLE = {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"}


def job_file(name="no-retries", **fields):
    """A double underscore in a field's name stands for a dot."""
    objects = read_manifest(JOBS / f"{name}.yaml")
    for path, value in fields.items():
        paths.write(objects[0], "spec." + path.replace("__", "."), value)
    return objects


def plans_of(case, objects, dialect="job"):
    root = bundled.AS_WRITTEN if case.startswith("your-job/") else bundled.CASES
    file = load_case(root / f"{case}.yaml", case)
    return list(plans(file, load_dialect(dialect), template=Template("mine.yaml", objects)))


def submitted(plan):
    rendered = render.render(plan, "main", "workload")
    return Documents.among([rendered.job, *rendered.supporting], plan.dialect)


class Played(Script):
    """A batch Job whose one pod runs."""

    def __init__(self, case, objects):
        self.plan = plans_of(case, objects)[0]
        self.entries, self.t, self._objects = [], 0.0, {}
        rendered = render.render(self.plan, "main", "workload")
        self.add("header", format=1, plan=self.plan.to_json(), namespace="ns", started=0)
        self.add("action", step=0, text="submit")
        self.add("submitted", job="main", manifests=[rendered.job], uid="job", changes=rendered.changes)
        self.role = next(iter(self.plan.groups("main")))
        self.job().add("landed", step=0).running("p1")

    def running(self, uid):
        self.pod("Running", uid, self.role)
        self.entries[-1]["object"]["status"]["conditions"] = [{"type": "Ready", "status": "True"}]
        return self

    def condition(self, kind, reason):
        condition = {"type": kind, "status": "True", "reason": reason, "message": "no more"}
        return self.object("job", "Job", "batch/v1", status={"conditions": [condition]})

    def hit(self):
        """The event, the exit of its peers, and the settle after them."""
        self.at(1).add("action", step=2, text="act").pod("Failed", "p1", self.role)
        return self.add("landed", step=2).act(3).act(4)

    def result(self):
        case = self.plan.case
        blank = Result(
            case=self.plan.id, dialect="job", level=case.level, title=case.title, verdict="error", message=""
        )
        return with_trials(blank, [self.trial()])


def preempted(reason="BackoffLimitExceeded", **fields):
    return Played("your-job/pod-preempted", job_file(**fields)).hit().condition("Failed", reason).add("synced", until=9)


def run_of(*results):
    return Run(environment=Environment(operator="op", template="mine.yaml"), results=list(results))


def test_one_preemption_ends_a_job_with_no_retries_live_and_from_its_timeline():
    played = preempted()
    assert your_job.lines(played.result()) == [
        your_job.Line(
            "One preemption ends the job: no more (BackoffLimitExceeded)",
            "Decided by: spec.backoffLimit is 0; spec.podFailurePolicy is not set",
        )
    ]
    assert (played.verdict(), played.trial().overrides) == ("fail", [])
    assert replay([*played.entries, {"type": "end", "t": played.t}]) == played.trial()


def test_the_reason_of_the_failure_chooses_the_field():
    rules = {"rules": [{"action": "FailJob"}]}
    fields = preempted("PodFailurePolicy", backoffLimit=6, podFailurePolicy=rules).trial().outcome.decided_by
    assert [(each.path, each.value) for each in fields] == [("spec.podFailurePolicy", rules)]
    assert preempted("Unheard").trial().outcome.decided_by == []


def test_a_job_that_goes_on_passes_and_says_what_started_again():
    played = Played("your-job/pod-crashes", job_file(backoffLimit=3)).hit().at(4).close(5).running("p2")
    trial = played.add("synced", until=4).trial()
    assert (trial.verdict, trial.outcome.text) == ("pass", "The job goes on: its pod was replaced")


def test_a_job_that_is_doomed_by_a_lost_node_but_cannot_say_so_names_its_limit():
    played = Played("your-job/node-lost", job_file()).at(1).add("action", step=2, text="act")
    played.pod("Running", "p1", "worker", deletionTimestamp="t").add("landed", step=2).act(3)
    trial = played.condition("FailureTarget", "BackoffLimitExceeded").at(4).close(4).at(40).close(5).trial()
    assert (trial.verdict, trial.outcome.decided_by[0].path) == ("fail", "spec.backoffLimit")
    assert trial.outcome.text.startswith("The job hangs")


def test_what_the_event_did_not_cause_is_not_blamed_on_it():
    expired = preempted("DeadlineExceeded", activeDeadlineSeconds=1).trial()
    assert (expired.untestable, expired.outcome) == (True, None)
    assert preempted(activeDeadlineSeconds=86400).verdict() == "fail"
    assert preempted().add("crash", log="panic").trial().outcome is None
    refused = Played("your-job/node-drained", job_file()).add("action", step=2, text="act")
    trial = refused.add("landed", step=2, rejected="the budget forbids it").trial()
    assert trial.untestable and "the budget forbids it" in trial.message


@pytest.mark.parametrize(
    ("case", "fields", "words"),
    [
        ("deleted-after-the-end", {"ttlSecondsAfterFinished": 604800}, "spec.ttlSecondsAfterFinished is 604800"),
        ("deleted-after-the-end", {"ttlSecondsAfterFinished": 10}, None),
        ("node-lost", {"template__spec__tolerations": [UNREACHABLE | {"tolerationSeconds": 600}]}, "is 600"),
        ("node-lost", {"template__spec__tolerations": [UNREACHABLE]}, None),
    ],
)
def test_a_timer_that_cannot_be_waited_for_is_not_claimed(case, fields, words):
    reason = support.untestable(plans_of(f"your-job/{case}", job_file(**fields))[0], scripted_node=True)
    assert words in reason if words else reason is None


def test_the_files_policies_stay_and_only_what_would_hold_it_back_goes():
    tolerations = [{"key": "gpu", "operator": "Exists"}, {"operator": "Exists"}]
    objects = job_file(suspend=True, ttlSecondsAfterFinished=9, template__spec__tolerations=tolerations)
    [plan] = plans_of("your-job/node-lost", objects)
    spec = submitted(plan).job["spec"]
    pod = spec.pop("template")["spec"]
    assert spec == {"backoffLimit": 0, "ttlSecondsAfterFinished": 9}
    assert (pod["restartPolicy"], pod["tolerations"]) == ("Never", [UNREACHABLE])
    assert [(each.path, each.ran) for each in preempted(suspend=True).trial().overrides] == [("spec.suspend", None)]


def test_a_large_job_is_shrunk_and_says_so():
    played = preempted(parallelism=500, completions=1000, maxFailedIndexes=50)
    spec = submitted(played.plan).job["spec"]
    assert (spec["parallelism"], spec["completions"], spec["maxFailedIndexes"]) == (4, 4, 4)
    notes = " ".join(sections.as_written(gate(run_of(played.result()), None)).notes)
    assert "spec.template from 1000 pods to 4" in notes and "spec.maxFailedIndexes was 4 (the file: 50)" in notes


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("job", ["worker"]),
        ("pytorchjob", ["Worker", "Master"]),
        ("jobset", ["slices", "main-driver"]),
        ("rayjob", ["slices", "submitter"]),
    ],
)
def test_each_role_that_the_file_has_is_hit_and_every_case_renders(name, roles):
    hit = [each.described("main") for each in plans_of("your-job/pod-preempted", job_file(name), name)]
    assert [group.name for [group] in hit] == roles
    for case in (each for each in catalogue.shipped_ids(bundled.AS_WRITTEN) if "/training/" not in each):
        for plan in plans_of(case, job_file(name), name):
            assert support.unsupported(plan) is None and submitted(plan), case


def replicated(**more):
    return {"replicatedJobs": [{"name": "node", "template": {"spec": {"template": POD, **more}}}]}


ANY = {"operator": "Any"}
FIRST = {"rules": [{"succeededCount": 1}]}


@pytest.mark.parametrize(
    ("dialect", "spec", "rule"),
    [
        ("pytorchjob", {"pytorchReplicaSpecs": {"Worker": {"template": POD}}, "elasticPolicy": {}}, "elasticPolicy"),
        ("tfjob", {"tfReplicaSpecs": {"Worker": {"template": POD}}, "successPolicy": "AllWorkers"}, "successPolicy"),
        ("job", {"template": POD, "successPolicy": FIRST}, "successPolicy"),
        ("jobset", replicated() | {"successPolicy": ANY}, "successPolicy"),
        ("jobset", replicated(successPolicy=FIRST), "successPolicy"),
        ("trainjob", {"template": {"spec": replicated() | {"successPolicy": ANY}}}, "successPolicy"),
        ("volcano-job", {"tasks": [{"name": "worker", "template": POD}], "minSuccess": 1}, "minSuccess"),
    ],
)
def test_a_files_own_success_rule_is_taken_out_under_a_catalogue_case_and_kept_as_written(dialect, spec, rule):
    api = load_dialect(dialect)
    objects = [{"apiVersion": api.api_version, "kind": api.kind, "metadata": {"name": "x"}, "spec": paths.copied(spec)}]
    if api.companions:
        runtime = copy.deepcopy(objects[0]) | {"kind": "TrainingRuntime"}
        objects = [objects[0] | {"spec": {"runtimeRef": {"name": "x"}}}, runtime]
    # On a TFJob, the first of these sets a rule of its own.
    about = "success/first-worker-stands-in-for-chief" if dialect == "tfjob" else "success/waits-for-every-worker"
    for case, is_kept in ((about, False), ("your-job/logs-kept", True)):
        assert (rule in str(submitted(plans_of(case, objects, dialect)[0]).by_name)) is is_kept


def test_a_batch_jobs_changes_are_the_same_whether_its_pods_lead_or_work():
    cases = "success/single-replica", "success/waits-for-every-worker"
    changes = common_changes(run_of(*(Played(case, job_file()).result() for case in cases)))
    assert any("in place of its image example.org/team/finetune:1" in each for each in changes)


def test_every_rendering_leads_with_the_job_and_marks_what_overrode_it(tmp_path):
    overriding = Played("node/preempted-pod-is-replaced", job_file()).result().model_copy(update={"verdict": "fail"})
    passing = overriding.model_copy(update={"case": "node/passes", "verdict": "pass"})
    publish(run_of(overriding, passing, preempted("PodFailurePolicy", podFailurePolicy="<b>").result()), tmp_path, None)
    for name in ("index.html", "summary.md"):
        text = (tmp_path / name).read_text().replace("&#39;", "'")
        assert text.index("One preemption ends the job") < text.index(
            "overrides the file's restartPolicy, backoffLimit"
        )
        assert "spec.podFailurePolicy is &lt;b&gt;" in text
    assert "<system-out>overrides: spec.template.spec.restartPolicy was" in (tmp_path / "junit.xml").read_text()


def test_the_results_count_unless_the_baseline_is_older_than_they(tmp_path):
    bad = preempted().result()
    good = bad.model_copy(update={"verdict": "pass", "step": ""})
    old = Baseline(format=1, passing={"ttl/a": ["job"]})
    assert [gate(run_of(bad), each).exit_code for each in (None, old)] == [1, 0]
    for recorded, other in ((bad, good), (good, bad)):
        (path := tmp_path / "baseline.yaml").write_text(yaml.dump(old.to_json()))
        update_baseline(run_of(recorded), path)
        assert [gate(run_of(each), load_baseline(str(path))).exit_code for each in (recorded, other)] == [0, 1]


@pytest.mark.parametrize("known", [[], [{"case": "invariant/x", "dialect": "job", "exposedBy": ["ttl/b"]}]])
def test_nor_does_an_older_baseline_count_an_invariant_that_only_they_break(known):
    old, own = Baseline.model_validate({"format": 1, "known": known}), preempted().result()
    for cases, code in (([own.case], 0), ([own.case, "ttl/a"], 1)):
        broken = Result(case="invariant/x", dialect="job", level="core", verdict="fail", message="", exposed_by=cases)
        assert gate(run_of(own, broken), old).exit_code == code


def test_they_run_only_with_a_template_and_are_not_stale_without_one():
    with_file = prepare(Options(patterns=("your-job",), template=JOBS / "no-retries.yaml"))
    assert sorted(with_file.selected) == [e for e in catalogue.shipped_ids(bundled.AS_WRITTEN) if "/training/" not in e]
    with pytest.raises(InputError, match="give it with --template"):
        prepare(Options(patterns=("your-job",)))
    selection = prepare(Options(patterns=("ttl/unset-keeps-job",))).selection()
    assert "your-job/pod-preempted" in selection.catalogue


def test_lint_checks_a_job_file_as_a_template(tmp_path):
    assert lint_files([JOBS / "no-retries.yaml", JOBS / "jobset.yaml"], []) == (2, [])
    (tmp_path / "mine.yaml").write_text(yaml.dump_all(job_file(template=None)))
    assert "has no pod template" in lint_files([tmp_path / "mine.yaml"], [])[1][0]
