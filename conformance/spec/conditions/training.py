"""Claims about what the ranks of a real training job have reported."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field

from conformance.spec import groups
from conformance.spec.conditions.claim import Claim, Reads, Truth
from conformance.spec.job import job_name
from conformance.spec.model import as_list

if TYPE_CHECKING:
    from conformance.judge.evaluate import Evaluation
    from conformance.judge.observed import Observed

LAST_STEP = 40  # of the program
Stage = Literal["resumed", "finished", "uninterrupted"]
_WORDS = {
    "resumed": "has resumed training from its last checkpoint",
    "finished": "has finished training with the weights of an undisturbed run",
    "uninterrupted": "has trained in one generation",
}


class TrainingClaim(Claim):
    """None holds once the ranks have disagreed, passed over a checkpoint, or trained in two generations at once."""

    leading_keys = ["held_at", "training"]
    beyond_a_script = "real training"
    seen_order = 2

    held_at: int | None = Field(None, ge=1, le=LAST_STEP)
    """All ranks wait after this step. The job holds there the first time that it gets so far."""
    training: Annotated[list[Stage], BeforeValidator(as_list, list[Stage] | Stage)] = []
    """All ranks `resumed` after the last action, `finished` with the right weights, or were `uninterrupted`."""

    @property
    def reads(self) -> Reads:
        return Reads(kinds=("reports",))

    def words(self, denied: bool | None) -> Iterator[str]:
        if self.held_at:
            yield f"all ranks of {job_name(self.alias)} have met, and are held at step {self.held_at}"
        yield from (f"{job_name(self.alias)} {_WORDS[each]}" for each in self.training)

    def truths(self, evaluation: "Evaluation", denied: bool) -> Iterator[Truth]:
        observed = evaluation.observed
        progress, size = observed.progress(self.alias), groups.world_size(observed.groups[self.alias])
        if progress.trouble:
            yield evaluation.doubt(progress.trouble, unknowable=True)
            return
        yield bool(progress.generations) and not progress.flaws
        last = progress.generations[-1]
        if self.held_at:
            yield last.all_report("held", size) and last.step == self.held_at
        if "resumed" in self.training:
            later = (each for each in progress.generations[1:] if each.began > observed.acted_at[-1])
            yield any(each.all_report("step", size) for each in later)
        if "finished" in self.training:
            yield last.all_report("done", size)
        if "uninterrupted" in self.training:
            yield len(progress.generations) == 1

    def seen(self, evaluation: "Evaluation") -> Iterator[str]:
        progress = evaluation.observed.progress(self.alias)
        yield from progress.flaws
        for number, each in enumerate(progress.generations, 1):
            yield f"generation {number}, of {each.world} rank(s), trained from step {each.first_step} to {each.step}"
        if not progress.generations:
            yield "no rank has started to train"

    def is_ruled_out(self, observed: "Observed") -> bool:
        progress = observed.progress(self.alias)
        is_interrupted = "uninterrupted" in self.training and len(progress.generations) > 1
        is_over = not observed.states(self.alias).isdisjoint({"Failed", "Deleted", "Rejected"})
        return not progress.trouble and bool(progress.flaws or is_interrupted or is_over)

    def needs_a_started_pod(self) -> bool:
        return True
