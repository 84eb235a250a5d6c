# ruff: noqa: I001, RUF100
from conformance.judge.evaluate import role_names as role_names  # noqa: F401  forwarded
from conformance.judge.evaluate import seen as seen  # noqa: F401  forwarded
from conformance.judge.evaluate import stray_facts as stray_facts  # noqa: F401  forwarded

__all__ = ["role_names", "seen", "stray_facts"]
