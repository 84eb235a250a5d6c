"""Forwarded."""

from conformance.redaction.shapes import credentials_in  # forwarded

__all__ = ["credentials_in"]
