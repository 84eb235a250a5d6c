"""Where the shipped cases and fixtures are: inside the wheel, or beside the package in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

CASES = _ROOT / "cases"
FIXTURES = _ROOT / "fixtures"
AS_WRITTEN = FIXTURES / "as-written"  # the cases that only `--template` adds
DIALECTS = FIXTURES / "dialects"
OPERATORS = FIXTURES / "operators"
NEIGHBOURS = FIXTURES / "neighbours"
BASELINES = FIXTURES / "baselines"
