"""Each flag is declared once, and means the same to the commands, to pytest's option and to `api.run`."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import typer

from conformance.cli.app import app, flags_in
from conformance.errors import InputError
from conformance.options import FLAGS, Options
from conformance.suite.selection import complete_options

COMMANDS = typer.main.get_group(app).commands


def names(command):
    return {name for each in COMMANDS[command].params for name in each.opts if name.startswith("-")}


def test_python_values_and_a_command_line_give_the_same_options():
    typed = "--cluster kind --nodes 3 --time-scale 1.5 --case a --case b --keep -n 0 --shard 2/4 --with x --out ~/o"
    values = {"cluster": "kind", "nodes": 3, "time_scale": 1.5, "case": ["a", "b"], "keep": True, "parallel": 0}
    values |= {"shard": "2/4", "with_": "x", "out": Path("~/o"), "account": False, "baseline": None, "image": ""}
    options = Options.from_flags(values)
    assert options == Options.from_flags(flags_in(typed.split()))
    assert (options.cluster.workers, options.timing.scale, options.at_a_time, options.shard) == (3, 1.5, 1, (2, 4))
    assert (options.patterns, options.with_, options.out) == (("a", "b"), ("x",), Path.home() / "o")
    assert Options.from_flags(flags_in([])) == Options()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"time_scael": 2}, "did you mean 'time_scale'"),
        ({"time_scale": "nan"}, "--time-scale nan: write a number from 1 to 20"),
        ({"repeat": 0}, "--repeat 0: write a whole number from 1 to 1000"),
        ({"repeat": 1.5}, "write a whole number"),
        ({"shard": ""}, "write I/N"),
        ({"cluster": "existing"}, "write local or kind"),
        ({"level": "all"}, "write core, extended or advisory"),
        ({"keep": "no"}, "--keep takes no value"),
        ({"out": True}, "--out takes DIR"),
        ({"cluster": "local", "context": "c"}, "give only one"),
        ({"kubeconfig": "file"}, "--kubeconfig needs --context"),
        ({"context": "c", "kubernetes_version": 1.31}, "--kubernetes-version needs --cluster local"),
        ({"registry_mirror": "https://m"}, "--registry-mirror needs --cluster kind"),
    ],
)
def test_a_bad_value_is_refused_with_advice(flags, words):
    with pytest.raises(InputError, match=re.escape(words)):
        Options.from_flags(flags)


def test_a_reports_command_repeats_the_set_up_but_not_the_selection_or_the_gate():
    set_up = "--operator reference --defect a --defect b --cluster kind --time-scale 2 --keep --cases 'my cases'"
    options = Options.from_flags(flags_in(shlex.split(f"{set_up} --case x --out o --repeat 2 --baseline b --verbose")))
    assert options.command(dialect=None, case="ttl/a") == f"conformance run {set_up} --case ttl/a"


def test_the_command_for_another_build_names_that_build_and_keeps_the_neighbours():
    flags = {"operator": "reference", "binary": ["old", "kueue=/k"], "upgrade_to": "new", "with_": "kueue"}
    options = complete_options(flags)
    after = options.with_operator(replace(options.operator, binaries=("new",), upgrade_to=()))
    assert after.command() == "conformance run --operator reference --binary new --binary kueue=/k --with kueue"


def test_each_command_takes_the_flags_that_it_can_use():
    assert names("run") == names("doctor") == {flag.name for flag in FLAGS.values()}
    assert names("run") - names("upgrade") == {
        *("--size", "--training-image", "--storage-class"),
        *("--context", "--kubeconfig", "--kind-name", "--keep", "--allow-disruption", "--debugger", "--failed"),
        *("--shard", "--baseline", "--snapshot", "--account", "--fail-fast", "--suite", "--pause-on-failure"),
    }
    assert names("run") - names("explore") == {
        *("--nodes", "--upgrade-to", "--upgrade-source", "--upgrade-version", "--debugger", "--case", "--cases"),
        *("--suite", "--size", "--training-image", "--storage-class"),
        *("--template", "--failed", "--shard", "--repeat", "--snapshot", "--account", "--level", "--fail-fast"),
        *("--pause-on-failure", "--verbose"),
    }
