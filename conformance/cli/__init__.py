"""The `conformance` command. Commands import what they need when they run, so that the light ones start at once."""

import gc
import sys


def main() -> None:
    gc.set_threshold(20_000)  # the default of 700 collects over and over while modules load
    from conformance.cli.app import app
    from conformance.errors import ConformanceError

    try:
        app(prog_name="conformance")
    except ConformanceError as error:
        from conformance.report.text import printable

        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # spares the interpreter a last full collection
