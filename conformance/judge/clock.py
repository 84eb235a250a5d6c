"""A window's clock, which does not run while a slow operator may still owe an answer."""

from bisect import bisect_right

from conformance.judge.timeline import Entry

# A sentinel job is small, and the lag of a busy operator varies from one event to the next.
LAG_MARGIN = 1.5
# An operator that loops never comes to rest. No case of the catalogue needs more than four passes in one step.
MOST_PASSES = 8


class Clock:
    def __init__(self) -> None:
        self.lag = 0.0  # the most that was measured while the trial ran
        self._changes: list[float] = []

    def note(self, entry: Entry) -> None:
        if entry["type"] == "lag":
            self.lag = max(self.lag, entry["seconds"])
        elif entry["type"] == "fault" or (entry["type"] == "object" and entry["object"]["kind"] != "Event"):
            self._changes.append(entry["t"])

    @property
    def allowance(self) -> float:
        """The time that the operator is given to answer one change."""
        return self.lag * LAG_MARGIN

    @property
    def last_change(self) -> float:
        return self._changes[-1] if self._changes else 0

    def end(self, start: float, seconds: float, before: float = float("inf")) -> float:
        """When a window will have had its seconds, and the last change `before` this time will have been answered."""
        running_from = start + self.allowance
        for change in self._changes[bisect_right(self._changes, start) :]:
            if change < before:
                seconds = max(0, seconds - max(0, change - running_from))
                running_from = change + self.allowance
        return running_from + seconds

    def latest_end(self, start: float, seconds: float) -> float:
        return start + seconds + MOST_PASSES * self.allowance
