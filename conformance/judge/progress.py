"""What the reports of a job's ranks add up to: its generations, and what was wrong with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from conformance.judge.entries import Reported


@dataclass(frozen=True)
class Generation:
    """The ranks from one rendezvous until they end."""

    reports: list[Reported]

    @property
    def began(self) -> float:
        return self.reports[0].t

    @property
    def world(self) -> int:
        return self.reports[0].world

    @property
    def first_step(self) -> int:
        return min(each.step for each in self.reports)

    @property
    def step(self) -> int:
        return max(each.step for each in self.reports)

    def steps(self, event: str) -> set[int]:
        return {each.step for each in self.reports if each.event == event}

    def all_report(self, event: str, size: int) -> bool:
        """Is it a world of this size, in which each rank has reported the event? A hold counts only while it lasts."""
        found = [each for each in self.reports if each.event == event and (event != "held" or each.step == self.step)]
        return self.world == size and {each.rank for each in found} == set(range(size))

    def flaws(self, checkpoint: int) -> Iterator[str]:
        if self.first_step < checkpoint:
            yield f"started from step {self.first_step}, and not from the checkpoint of step {checkpoint}"
        if len({each.host for each in self.reports}) < len({each.rank for each in self.reports}):
            yield "has several ranks in one pod"  # as when mpirun has not read the hostfile
        weights: dict[int, str] = {}
        for each in self.reports:
            if weights.setdefault(each.step, each.weights) != each.weights:
                yield "has ranks that disagree on the weights"
            if each.event == "superseded":
                yield "was still training after another had begun"
            if each.event == "done" and each.weights != each.detail:
                yield f"ended with the weights {each.weights}, and an undisturbed run ends with {each.detail}"


class Progress:
    def __init__(self, reports: Iterable[Reported]) -> None:
        by_id: dict[int, list[Reported]] = defaultdict(list)
        self.trouble = ""  # which is the cluster's, and no fault of the operator
        for each in reports:
            by_id[each.generation].append(each)
            self.trouble = each.detail if each.event == "trouble" else self.trouble
        self.generations = [Generation(each) for each in by_id.values()]
        self.flaws: list[str] = []
        checkpoint = 0
        for number, generation in enumerate(self.generations, 1):
            self.flaws += [f"generation {number} {what}" for what in dict.fromkeys(generation.flaws(checkpoint))]
            checkpoint = max([checkpoint, *generation.steps("saved")])
