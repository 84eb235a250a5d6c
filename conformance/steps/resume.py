"""`resume`"""

from typing import ClassVar

from conformance.spec.actions import register
from conformance.steps.suspend import Suspend


@register("resume")
class Resume(Suspend):
    """Resume this job."""

    suspends: ClassVar[bool] = False
