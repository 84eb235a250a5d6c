from collections.abc import Mapping

from conformance.cli.app import flags_in
from conformance.options import Options
from conformance.suite.selection import options_for_run


def run_settings(given: Mapping[str, object]) -> Options:  # forwarded: only tests call it
    return options_for_run({key: value for key, value in given.items() if key != "pytest_args"})


def parse_flags(arguments: list[str]) -> Options:  # forwarded: only tests call it
    return options_for_run(flags_in(arguments))
