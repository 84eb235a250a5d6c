"""The data of the pictures and of the tables that put APIs side by side. All figures here are made up."""

from report.samples import measured, result, run, trained
from scripts import UP, Script

from conformance.judge.history import history
from conformance.report import measures, side_by_side
from conformance.report.picture import charts, picture
from conformance.report.timers import Timer, Timers

END = {"eventually": {"job": "Failed"}}


def drawn(script):
    return picture(history(script.entries), script.trial()).rows


def test_the_pods_of_a_restart_come_after_those_that_they_replace():
    script = Script(UP, END, job={"roles": {"leader": {}, "worker": {}}})
    for generation in range(2):
        script.at(5 * generation + 1).pod("Running", f"l{generation}").pod("Running", f"w{generation}", "worker", 0)
        script.at(5 * generation + 4).gone(f"l{generation}").gone(f"w{generation}")
    assert [row.label for row in drawn(script) if row.kind == "pod"] == [
        "leader",
        "worker-0",
        "leader #2",
        "worker-0 #2",
    ]


def test_a_restart_in_place_has_a_bar_of_its_own():
    script = Script(UP, END).pod("Running").at(3).pod("Running", restarts=1).at(6).close(1)
    assert [row.story for row in drawn(script) if row.kind == "pod"] == ["Running → Running (1 restart(s))"]


def test_an_action_is_drawn_until_it_takes_effect_and_steps_of_one_instant_keep_their_order():
    script = Script(UP, {"operator": "kill"}, {"operator": "start"}, END).at(1).pod("Running").act(2)
    script.add("action", step=3, text="start").at(6).add("landed", step=3)
    rows = drawn(script)[-4:-1]
    assert [(row.label.split(":")[0], row.story) for row in rows] == [
        ("given", ""),
        ("act", ""),
        ("start", "took effect 5.0s later"),
    ]


def test_a_deadline_starts_again_on_resuming_and_a_ttl_at_the_end():
    script = Script(UP, END)
    spec = {"runPolicy": {"activeDeadlineSeconds": 9, "ttlSecondsAfterFinished": 2}}
    for t, state in ((1, "Running"), (2, "Suspended"), (4, "Running"), (7, "Succeeded"), (8, "Succeeded")):
        status = {"conditions": [{"type": state, "status": "True"}]}
        script.at(t).object("job", "PyTorchJob", "kubeflow.org/v1", spec=spec, status=status)
    assert list((timers := Timers()).following(script.entries)) == script.entries
    assert timers.of_the_job == [Timer("activeDeadlineSeconds", 4, 9), Timer("ttlSecondsAfterFinished", 7, 2)]


def test_a_series_is_a_line_of_steps_with_the_fault_marked():
    [steps, pods] = charts(measured(series={"step: rank 0": [(0, 0), (10.2, 30)], "pods": [(0, 1000)], "none: a": []}))
    assert (steps.title, steps.lines) == ("step", [("rank 0", "M0.0 100.0H50.0V0.0H98.04")])
    assert steps.marks == [(19.61, "delete rank 1")]
    assert [text for _, text in pods.levels] == ["0", "200", "400", "600", "800", "1,000"]


def test_a_measurement_has_its_unit():
    trial = measured(operator_cpu_seconds=12.34, harness_cpu_share=0.25, requests_per_pod=4.26, at_rest=9.97, pods=1000)
    assert measures.listed([trial]) == {
        "at rest": "10 s",
        "operator CPU": "12 s",
        "harness CPU share": "25%",
        "requests per pod": "4.3",
        "pods": "1,000",
    }


def table(*runs):
    columns = [c for n, each in enumerate(runs) for c in side_by_side.columns_of(each, f"run {n}", lambda _: "")]
    [grid] = side_by_side.grids(columns)
    return grid, {head: [each and each.text for each in entries] for head, entries in grid.rows}


def test_policy_against_fault_tells_surviving_from_failing_as_promised():
    grid, rows = table(trained())
    assert [name for name, _ in grid.heads] == ["undisturbed", "pod deleted"]
    assert {head[0]: texts for head, texts in rows.items()} == {
        "job: exit-code": [None, "✕ fails"],
        "job: never": [None, "■ 2.5 s"],
        "job: on-failure": ["✓", "✓ 8 to 12 s"],
    }


def test_the_lifecycle_is_compared_on_the_cases_that_several_runs_judged():
    one = run(result("ttl/a"), result("ttl/b", "fail"), result("own/a"))
    other = run(result("ttl/a", dialect="x"), result("ttl/b", dialect="x"), result("own/a", "unsupported", "x"))
    assert table(one, other)[1] == {("ttl", ""): ["1 of 2", "2 of 2"]}


def test_an_api_with_a_launcher_shares_the_row_of_the_others():
    runs = [run(result("scale/start", trials=[measured("pods=1000", created=9, pods=n)])) for n in (1000, 1001)]
    for each in runs:
        each.environment.suite = "scale"
    assert table(*runs)[1] == {("scale/start", "pods=1000"): ["✓ created 9 s"] * 2}


def test_scale_has_a_row_for_each_size_and_a_line_for_each_api():
    def of_scale(seconds):
        sizes = [
            measured(
                f"pods={n}", series={"pods: running": [(seconds, n)]}, created=1, running=seconds * n / 1000, pods=n
            )
            for n in (1000, 200)
        ]
        (made := run(result("scale/start", trials=sizes))).environment.suite = "scale"
        return made

    grid, rows = table(of_scale(20), of_scale(50))
    assert list(rows.items()) == [
        (("scale/start", "pods=200"), ["✓ created 1 s\nrunning 4 s", "✓ created 1 s\nrunning 10 s"]),
        (("scale/start", "pods=1000"), ["✓ created 1 s\nrunning 20 s", "✓ created 1 s\nrunning 50 s"]),
    ]
    assert [name for name, _ in grid.chart.lines] == ["job of run 0", "job of run 1"]


def test_a_time_that_was_not_the_operators_is_an_upper_bound():
    trial = measured(created=50, running=21, expired=7)
    trial.bottlenecks = {"created": "rate limit", "running": "API server", "expired": "none"}
    assert list(measures.listed([trial]).values()) == [
        "50 s, held back by: rate limit",
        "≤ 21 s, held back by: API server",
        "7 s",
    ]


def test_of_many_pods_that_went_alike_only_a_few_are_drawn():
    script = Script(UP, END, job={"roles": {"leader": {}, "worker": {"replicas": 10}}})
    for index in range(10):
        script.pod("Failed" if index == 9 else "Running", f"w{index}", "worker", index)
    drawing = picture(history(script.entries), script.trial())
    assert [row.label[-1] for row in drawing.rows if row.kind == "pod"] == list("0123459")
    assert drawing.others == 3
