"""What a case says when its job is the user's file, with the file's own policies."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from conformance.spec.conditions import Condition
from conformance.spec.model import Model

Topic = Literal["failure", "replacement", "lostNode", "success", "cleanUp", "deletion"]
Timer = Literal["ttlSecondsAfterFinished", "tolerationSeconds"]


class Outcome(Model):
    when: Condition | None = None
    """What holds at the moment of the verdict."""
    say: str
    """What happened, as a sentence with no full stop. What was seen of the job and its pods is added."""
    decided_by: Topic | None = None
    """Which of the dialect's `decides` names the fields behind it."""
    pod_fields: list[str] = []
    """Fields of a pod's spec that are behind it, on any API."""


class AsWritten(Model):
    passes: Annotated[list[Outcome], Field(min_length=1)]
    """The first that holds is told, if the case passes."""
    fails: Annotated[list[Outcome], Field(min_length=1)]
    """Likewise if one of its expectations fails."""
    waits_out: dict[Timer, PositiveInt] = {}
    """The longest that these may be in the file. With a longer one the case is not checked."""
    print: str = ""
    """A line for the log of each role that a step names."""
