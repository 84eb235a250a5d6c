# ruff: noqa: I001, RUF100
from conformance.spec.dialect import End as End  # noqa: F401  forwarded
from conformance.spec.dialect import Event as Event  # noqa: F401  forwarded
from conformance.spec.dialect import Goal as Goal  # noqa: F401  forwarded
from conformance.spec.dialect import Lifecycle as Lifecycle  # noqa: F401  forwarded
from conformance.spec.dialect import Reaction as Reaction  # noqa: F401  forwarded
from conformance.spec.dialect import Response as Response  # noqa: F401  forwarded

__all__ = ["End", "Event", "Goal", "Lifecycle", "Reaction", "Response"]
