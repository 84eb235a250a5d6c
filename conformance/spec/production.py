# ruff: noqa: I001, RUF100
from conformance.spec.manifest import lost_node_toleration as lost_node_toleration  # noqa: F401  forwarded

__all__ = ["lost_node_toleration"]
