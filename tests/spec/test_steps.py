"""The registry of steps, and the one place where times are scaled."""

import os
import re
import subprocess
import sys
from dataclasses import fields

import pytest
from scripts import UP, Script

from conformance import bundled
from conformance.judge.replay import judge
from conformance.spec.actions import actions, is_shipped
from conformance.spec.timing import USUAL

ROOT = bundled.CASES.parent
CASE = "title: t\nlevel: core\nbasis: b\njob: {roles: {leader: {}}}\nsteps: [%s, {eventually: {job: Failed}}]\n"


def python(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=os.environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_each_module_of_steps_has_the_verb_of_its_name():
    shipped = {verb: action.__module__ for verb, action in actions().items() if is_shipped(action)}
    modules = {path.stem: f"conformance.steps.{path.stem}" for path in ROOT.glob("conformance/steps/[a-z]*.py")}
    assert modules.items() <= shipped.items()
    assert set(modules.values()) == set(shipped.values())


def test_the_manuals_new_step_is_one_file(tmp_path):
    (tmp_path / "label.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/development.md").read_text(), re.S)[1]
    )
    (tmp_path / "case.yaml").write_text(CASE % "{label: {pod: leader, labels: {a: b}}}")
    code = """
import sys, pathlib, conformance.steps
conformance.steps.__path__.append(".")
from conformance.spec import case
from conformance.spec import steps
print(steps.step_text(case.load_case(pathlib.Path("case.yaml"), "x").case.steps[0]), "kubernetes" in sys.modules)
"""
    assert python(code, tmp_path) == "label the leader False"


def test_every_limit_is_scaled_and_no_pace_is():
    scaled = USUAL.scaled(3)
    ratios = {
        each.name: getattr(scaled, each.name) / getattr(USUAL, each.name) for each in fields(USUAL) if each.default
    }
    assert (ratios["prompt"], ratios["reordering"], ratios["canary"], ratios["poll"]) == (3, 3, 3, 1)


@pytest.mark.parametrize(("scale", "broken"), [(1, True), (3, False)])
def test_an_invariant_allows_for_the_time_scale(scale, broken):
    script = Script(UP, {"never": {"job": "Deleted"}, "for": 9})
    script.pod("Running")
    script.job("Succeeded")
    plan = script.plan.model_copy(update={"time_scale": scale})
    vars(plan).pop("timing", None)
    end = {"type": "end", "t": script.entries[-1]["t"] + 4}
    assert ("invariant/finished-job-has-completion-time" in judge([*script.entries, end], plan).broken) is broken
