# ruff: noqa: I001, RUF100
from conformance.spec.operator import names_of as names_of  # noqa: F401  forwarded
from conformance.spec.operator import neighbour_file as neighbour_file  # noqa: F401  forwarded
from conformance.spec.operator import shipped_neighbours as shipped_neighbours  # noqa: F401  forwarded

__all__ = ["names_of", "neighbour_file", "shipped_neighbours"]
