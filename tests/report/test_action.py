"""The action's own scripts, around a stand-in for the harness that records its arguments."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
STEPS = {step["name"]: step for step in ACTION["runs"]["steps"]}

PYTHON = {"${{ steps.python.outputs.python-path }}": "tools/3.12/x64/bin/python"}
# As setup-python's build does, outside /opt/hostedtoolcache.
PYTHON_PROGRAM = '#!/bin/sh\n[ "$LD_LIBRARY_PATH" = tools/3.12/x64/lib:callers ] || exit 127\n'


def run_script(step, folder, values, **env):
    env |= {name: (values | PYTHON)[expression] for name, expression in step["env"].items()}
    env |= {"RUNNER_TEMP": str(folder), "LD_LIBRARY_PATH": "callers"}
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=folder, env=os.environ | env, check=True)


def run_step(folder, code=0, writes_report=True, **inputs):
    harness = folder / "conformance-venv/bin/conformance"
    harness.parent.mkdir(parents=True)
    report = "sleep 0.05; mkdir conformance-report; echo verdict > conformance-report/summary.md"
    harness.write_text(
        f"{PYTHON_PROGRAM}printf '%s\\n' \"$@\" > args\n{report if writes_report else ''}\nexit {code}\n"
    )
    harness.chmod(0o755)
    values = {f"${{{{ inputs.{k} }}}}": inputs.get(k, spec.get("default", "")) for k, spec in ACTION["inputs"].items()}
    run_script(STEPS["Run the cases"], folder, values, GITHUB_OUTPUT="outputs", GITHUB_STEP_SUMMARY="summary")
    return [(folder / name).read_text().splitlines() for name in ("args", "outputs", "summary")]


def test_every_action_is_pinned_to_a_commit():
    used = [step["uses"] for step in STEPS.values() if "uses" in step]
    assert [bool(re.fullmatch(r"[\w/-]+@[0-9a-f]{40}", each)) for each in used] == [True, True]


def test_it_installs_where_python_is_not_in_the_hosted_runners_folder(tmp_path):
    for program in (tmp_path / "tools/3.12/x64/bin/python", tmp_path / "conformance-venv/bin/pip"):
        program.parent.mkdir(parents=True)
        program.write_text(f'{PYTHON_PROGRAM}echo "$1" >> calls')
        program.chmod(0o755)
    run_script(STEPS["Install the harness"], tmp_path, {})
    assert (tmp_path / "calls").read_text().split() == ["-m", "install"]


def test_no_expression_is_pasted_into_a_script():
    assert [name for name, step in STEPS.items() if "${{" in step.get("run", "")] == []


def test_inputs_arrive_as_they_were_typed(tmp_path):
    inputs = {"operator": "$(touch ran)", "image": "op:pr", "source": "a b\nc\n", "case": "*", "shard": "2/3"}
    args, outputs, summary = run_step(tmp_path, code=1, args="--time-scale=2", snapshot="s.yaml", **inputs)
    assert args == [
        *("run", "--operator=$(touch ran)", "--image=op:pr", "--source=a b", "--source=c", "--cluster=kind"),
        *(
            "--snapshot=s.yaml",
            "--level=extended",
            "--case=*",
            "--shard=2/3",
            "--time-scale=2",
            "--out=conformance-report",
        ),
    ]
    assert (outputs, summary) == (["exit-code=1", "suffix=-2", "reported=true"], ["verdict"])


@pytest.mark.parametrize(
    ("inputs", "flags"),
    [
        ({"operator": "jobset@v0.12.0"}, ["--cluster=kind"]),
        ({"operator": "kubernetes-job", "node-image": "node:1"}, ["--cluster=kind", "--node-image=node:1"]),
        ({"operator": "kubernetes-job"}, []),
        ({"operator": "jobset@pr", "binary": "bin/manager"}, []),
        ({"operator": "jobset@v0.12.0", "image": "op:pr", "args": "--context=staging"}, []),
        ({"operator": "jobset@v0.12.0", "cluster": "local"}, ["--cluster=local"]),
    ],
)
def test_the_cluster_is_one_on_which_the_operator_can_run(tmp_path, inputs, flags):
    args, _, _ = run_step(tmp_path, **inputs)
    assert [each for each in args if each.startswith(("--cluster", "--node-image"))] == flags


def test_the_callers_python_is_left_alone():
    assert STEPS["Set up Python"]["with"]["update-environment"] is False
    assert [name for name, step in STEPS.items() if re.search("GITHUB_(PATH|ENV)", step.get("run", ""))] == []


def test_an_earlier_report_is_not_passed_off_as_this_one(tmp_path):
    (tmp_path / "conformance-report").mkdir()
    (tmp_path / "conformance-report/summary.md").write_text("Gate passed")
    _, outputs, summary = run_step(tmp_path, code=2, writes_report=False, operator="typo")
    assert outputs == ["exit-code=2"]
    assert "exit code 2" in summary[0]


@pytest.mark.parametrize("code", [0, 1, 3])
def test_the_last_step_exits_as_the_harness_did(code):
    script = ACTION["runs"]["steps"][-1]["run"]
    assert subprocess.run(["bash", "-c", script], env=os.environ | {"EXIT_CODE": str(code)}).returncode == code
