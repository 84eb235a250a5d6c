"""Forwarded."""

from conformance.operator.model import Operator  # forwarded
from conformance.operator.selection import OperatorOptions  # forwarded

__all__ = ["Operator", "OperatorOptions"]
