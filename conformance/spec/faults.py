"""API faults that a case can put between the operator and the API server."""

from typing import Literal, Self

from pydantic import Field, model_validator

from conformance.spec.model import Duration, Model

Write = Literal["create", "update", "delete"]


class Fault(Model):
    reject: Write | None = None
    """Refuse this write; `update` covers patches."""
    lose_reply: Write | None = None
    """Apply this write, then tell the operator that it timed out."""
    delay_watch: Duration | None = None
    """Hold back watch events for this long, counted from the first one held."""
    cut_watch: bool = False
    """Drop the connection in place of the next watch event."""
    resource: str
    """`job`, `job/status`, `child` (what the operator creates to get a pod), or a plural such as `services`."""
    status: Literal[409, 429, 500] = 500
    times: int = Field(1, ge=1, le=20)

    @model_validator(mode="after")
    def _one_fault(self) -> Self:
        if sum(map(bool, (self.reject, self.lose_reply, self.delay_watch, self.cut_watch))) != 1:
            raise ValueError("a fault needs exactly one of reject, loseReply, delayWatch and cutWatch")
        if "status" in self.model_fields_set and not self.reject:
            raise ValueError("'status' goes with 'reject' only")
        return self
