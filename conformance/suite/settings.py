from conformance.options import Options as Settings  # forwarded

__all__ = ["Settings"]
