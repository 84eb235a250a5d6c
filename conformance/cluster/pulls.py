"""Forwarded."""

from conformance.cluster.pods import (
    NO_IMAGE,  # forwarded
    Pulls,  # forwarded
)

__all__ = ["NO_IMAGE", "Pulls"]
