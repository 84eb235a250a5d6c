"""Forwarded."""

from conformance.operator.panics import last_words  # forwarded

__all__ = ["last_words"]
