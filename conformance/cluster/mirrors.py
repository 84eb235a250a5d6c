"""Forwarded."""

from conformance.cluster.docker import parse_mirrors  # forwarded

__all__ = ["parse_mirrors"]
