"""Forwarded."""

from conformance.kube.rest import denials_in  # forwarded

__all__ = ["denials_in"]
