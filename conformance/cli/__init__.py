"""The `conformance` command. Commands import what they need when they run, so that the light ones start at once."""

import gc
import sys

_YOUNG_OBJECTS = 50_000  # between collections; Python's 700 has it search each loaded case many times


def main() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    from conformance.cli.app import app
    from conformance.cli.output import outliving_its_reader
    from conformance.errors import ConformanceError
    from conformance.report.text import inert

    # A stream that was closed at the start is None.
    sys.stdout, sys.stderr = (each and outliving_its_reader(each) for each in (sys.stdout, sys.stderr))
    try:
        app(prog_name="conformance")
    except ConformanceError as error:
        print("\n".join(map(inert, f"error: {error}".replace("\r\n", "\n").split("\n"))), file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # or Python searches all that was loaded for cycles as it ends
