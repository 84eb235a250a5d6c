"""The `conformance` command. Commands import what they need when they run, so that the light ones start at once."""

import sys


def main() -> None:
    from conformance.cli.app import app
    from conformance.errors import ConformanceError

    try:
        app(prog_name="conformance")
    except ConformanceError as error:
        from conformance.report.text import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
