# ruff: noqa: I001, RUF100
from conformance.spec.model import Document as Document  # noqa: F401  forwarded
from conformance.spec.model import read_document as read_document  # noqa: F401  forwarded
from conformance.spec.model import read_text as read_text  # noqa: F401  forwarded

__all__ = ["Document", "read_document", "read_text"]
