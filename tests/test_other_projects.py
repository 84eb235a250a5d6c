"""The pytest plugin is loaded into every project of an environment, and must leave them alone."""

import subprocess
import sys

import pytest

OPTION = "def pytest_addoption(parser):\n    parser.addoption('--conformance', {})\n"
TEST = """
from conformance import OWN

def test_own(request):
    assert request.config.getoption("conformance", None) == {!r}
"""


def run_pytest(folder, files, *arguments):
    for name, text in {"conformance/__init__.py": "OWN = 1", "pytest.ini": "[pytest]\npythonpath = .", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    # -P, as with the `pytest` command: the project's folder is not yet on the path when plugins are loaded.
    command = [sys.executable, "-P", "-m", "pytest", "-q", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("folder", "definition", "arguments", "value"),
    [
        (".", "action='store_true'", ["--conformance"], True),
        (".", "choices=['full']", ["--conformance=full"], "full"),
        ("deep/down", "default='late'", [], "late"),
    ],
)
def test_a_projects_own_option_and_package_are_its_own(tmp_path, folder, definition, arguments, value):
    files = {f"{folder}/conftest.py": OPTION.format(definition), f"{folder}/test_it.py": TEST.format(value)}
    code, text = run_pytest(tmp_path, files, *arguments)
    assert (code, "1 passed" in text) == (0, True), text


def test_asking_for_the_harness_where_it_is_hidden_says_so(tmp_path):
    code, text = run_pytest(tmp_path, {}, "--conformance", "--operator reference")
    assert (code, "own `conformance` hides the harness" in text) == (pytest.ExitCode.USAGE_ERROR, True), text
