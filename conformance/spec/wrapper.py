# ruff: noqa: I001, RUF100
from conformance.spec.render import Wrapped as Wrapped  # noqa: F401  forwarded
from conformance.spec.render import known_wrapper as known  # noqa: F401  forwarded
from conformance.spec.render import wrap as wrap  # noqa: F401  forwarded

__all__ = ["Wrapped", "known", "wrap"]
