"""The tutorial's files and commands, taken from the page, give the output and the exit codes that it shows."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
END = "== exit code "


def read_tutorial():
    """Returns each command with the lines that it should print. A file becomes the command that writes it."""
    steps = []
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S):
        if language == "console":
            parts = [part.splitlines() for part in re.split(r"^\$ ", text, flags=re.M)[1:]]
            steps += [(command, shown) for command, *shown in parts]
        else:
            name = re.match(r"# (\S+)\n", text)[1]
            steps.append((f"printf %s {shlex.quote(text)} > {name}", []))
    return steps


def make_clone(folder):
    """Lays out a clone in which make finds the harness installed, so that the test downloads no package."""
    for name in ("Makefile", "pyproject.toml"):
        (folder / name).symlink_to(ROOT / name)
    (programs := folder / ".venv/bin").mkdir(parents=True)
    (programs / "python").symlink_to(sys.executable)
    (programs / "conformance").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m conformance "$@"\n')
    (programs / "conformance").chmod(0o755)
    (folder / ".venv/.runtime").touch()


@pytest.mark.cluster
def test_following_the_tutorial(tmp_path):
    make_clone(tmp_path)
    steps = read_tutorial()
    script = "".join(f'{command}\ncode=$?; echo "{END}$code"; (exit $code)\n' for command, _ in steps)
    # Under `make test`, make's own variables would reach the tutorial's make.
    env = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "VENV", "GITHUB_ACTIONS")}
    text = subprocess.check_output(["bash", "-c", script], cwd=tmp_path, env=env, stderr=subprocess.STDOUT, text=True)

    outcomes = re.findall(rf"(.*?){END}(\d+)\n", text, re.S)
    following = [command for command, _ in steps[1:]] + [""]
    for (command, shown), (output, code), after in zip(steps, outcomes, following, strict=True):
        assert code == "0" or after == "echo $?", f"{command} exited with {code}:\n{output}"
        printed = iter(output.splitlines())  # shared, so that the lines must come in order
        for line in shown:
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert any(re.fullmatch(pattern, each) for each in printed), f"{command} did not print {line}:\n{output}"
    assert [shown for command, shown in steps if command == "echo $?"] == [["1"], ["1"]]
