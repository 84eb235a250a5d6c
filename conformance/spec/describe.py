# ruff: noqa: I001, RUF100
from conformance.spec.job import job_name as job_name  # noqa: F401  forwarded
from conformance.spec.job import objects_name as objects_name  # noqa: F401  forwarded
from conformance.spec.job import pods_name as pods_name  # noqa: F401  forwarded
from conformance.spec.steps import step_identity as step_identity  # noqa: F401  forwarded
from conformance.spec.steps import step_text as step_text  # noqa: F401  forwarded
from conformance.spec.timing import span as span  # noqa: F401  forwarded

__all__ = ["job_name", "objects_name", "pods_name", "span", "step_identity", "step_text"]
