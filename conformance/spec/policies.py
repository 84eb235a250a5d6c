# ruff: noqa: I001, RUF100
from conformance.spec.plan import deciding_fields as deciding  # noqa: F401  forwarded
from conformance.spec.plan import policy_paths as paths_of  # noqa: F401  forwarded

__all__ = ["deciding", "paths_of"]
