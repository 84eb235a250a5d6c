"""Appending to a timeline, with the referee reading along.

The referee is given every entry as it is, and the file gets it without credentials.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TypeVar

from conformance.judge import timeline
from conformance.judge.entries import Changed, Ended, Entry, EventsRead, Gap, Header, LogRead, Submitted
from conformance.judge.referee import Referee
from conformance.judge.replay import reconcile
from conformance.judge.results import Trial
from conformance.redaction.redactor import Redactor
from conformance.redaction.shapes import credentials_in
from conformance.spec.model import Json
from conformance.spec.plan import Plan

T = TypeVar("T")


class Recorder:
    """Watches add entries from threads of their own. To read what has been observed, use `look` or `wait`."""

    def __init__(
        self, path: Path, plan: Plan, namespace: str, on_credentials: Callable[[list[str]], object] = lambda _: None
    ) -> None:
        started = time.time()
        self.referee = Referee(plan, started)
        self.observed = self.referee.observed
        self.versions: set[tuple[str, str]] = set()  # every UID and resourceVersion seen
        self.changes = 0  # to objects
        self.changed_at = 0.0
        self.redactor, self._on_credentials = Redactor(), on_credentials
        self.write_error: OSError | None = None
        self._lock = threading.Condition()
        self._zero = time.monotonic()
        self._log_changes = self._bytes = 0
        self._truncated = self._redacted = False
        self._path, self._file = path, path.open("wb", buffering=0)
        self._left_at: float | None = None
        self._header = Header(
            format=timeline.FORMAT, plan=plan.to_json(), namespace=namespace, started=started, redacted=True
        )
        self._kept: list[Entry] = []  # unredacted, for a plan that may grow
        self._clean_specs: dict[str, Json | None] = {}  # by UID: the last, if it held no credential known so far
        self.add(self._header)

    def now(self) -> float:
        return time.monotonic() - self._zero

    def monotonic(self, t: float) -> float:
        return self._zero + t

    def add(self, entry: Entry) -> None:
        """Gives the entry its time, and hands it to the referee and to the file."""
        with self._lock:
            if self._file.closed:
                return
            if isinstance(entry, Changed) and self._left_at is not None:
                entry.t = self.changed_at = self.now()
                return self.observed.apply(entry)
            self._count(entry)
            if isinstance(entry, Changed | LogRead | EventsRead) and (limit := self._limit_reached()):
                if self._truncated:
                    return
                entry, self._truncated = Gap(reason=f"truncated at the limit of {limit}"), True
            if isinstance(entry, Changed):
                self.changed_at = self.now()
                metadata = entry.object["metadata"]
                metadata.pop("managedFields", None)
                self.versions.add((entry.uid, metadata["resourceVersion"]))
            entry.t = self._time()
            self.referee.feed(entry)
            if self.referee.plan.stepwise:
                self._kept.append(entry)
            self._write(self._clean_change(entry) if isinstance(entry, Changed) else self._clean(entry))
            self._lock.notify_all()

    def look(self, read: Callable[[], T]) -> T:
        """Calls `read` while no entry can be added."""
        with self._lock:
            return read()

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Calls `done`, as `look` does, after each entry until it is true or the time is up."""
        with self._lock:
            return bool(self._lock.wait_for(done, seconds))

    def extend(self, plan: Plan) -> None:
        """Goes on as if the trial had had this plan from the start."""
        with self._lock:
            self._header.plan = plan.to_json()
            earlier = self.referee.plan
            is_alike = all(plan.groups(each) == earlier.groups(each) for each in earlier.case.jobs())
            if self.referee.passing and is_alike and not plan.shortest_wait:  # timers are not followed after a pass
                self.referee.go_on(plan)  # or each step would cost as much as all before it
            else:
                self.referee = self._replayed(plan)
                self.observed = self.referee.observed
            self._rewrite([self._clean(self._header)], self._bytes_written().partition(b"\n")[2])

    def _replayed(self, plan: Plan) -> Referee:
        referee = Referee(plan, self.observed.started)
        for entry in self._kept:
            referee.feed(entry)
        return referee

    def leave_the_referee(self) -> None:
        """Objects are still followed, but off the timeline, whose clock stops: waiting longer changes no verdict."""
        with self._lock:
            self._left_at, self.observed = self.now(), self.observed.fork()

    def close(self) -> None:
        with self._lock:
            if self._file.closed:
                return
            if self.referee.plan.stepwise:
                self.referee = self._replayed(self.referee.plan)
            self.referee.feed(ended := Ended(t=self._time()))
            self._trial, end = self.referee.trial(), ended.line()
            if self._redacted and (header := next(lines := self._written(), None)):
                self._trial = reconcile(self._trial, chain([header], lines), end, self.redactor)
            if self.referee.plan.checks:  # whoever judges it again may not have their code
                end["trial"] = self._trial.model_dump()
            self._write(end)
            self._file.close()

    def trial(self) -> Trial:
        """The verdict once the timeline is closed, with no credential in it. `conformance judge` gives the same."""
        return self._trial

    def _count(self, entry: Entry) -> None:
        if isinstance(entry, Changed):
            self.changes += 1
        elif isinstance(entry, LogRead):
            last = self.observed.logs.get(entry.uid)
            self._log_changes += entry.text != (last.text if last else None)

    def _time(self) -> float:
        return round(self.now() if self._left_at is None else self._left_at, 3)

    def _limit_reached(self) -> str | None:
        hundreds = max(1, round(self.referee.plan.pods / 100))
        if self.changes + self._log_changes > (most := hundreds * timeline.MAX_ENTRIES):
            return f"{most:,} changes"
        return f"{most // 2**20:,} MiB" if self._bytes > (most := hundreds * timeline.MAX_BYTES) else None

    def _clean(self, entry: Entry) -> Json:
        self._learn(credentials_in(line := entry.line(), in_text=isinstance(entry, Header | Submitted)))
        return self._without_credentials(line)

    def _clean_change(self, entry: Changed) -> Json:
        """Most of a pod is its spec, which is searched again only if it has changed."""
        spec = entry.object.get("spec")
        if spec and spec == self._clean_specs.get(entry.uid):
            line = self._clean(entry.model_copy(update={"object": entry.object | {"spec": None}}))
            if self._clean_specs:  # the rest has shown no new credential
                self._clean_specs[entry.uid] = line["object"]["spec"] = spec
                return line
        line = self._clean(entry)
        if line["object"].get("spec") == spec:
            self._clean_specs[entry.uid] = spec
        return line

    def _learn(self, values: Iterable[str]) -> None:
        if not (new := self.redactor.learn(values)):
            return
        self._on_credentials(sorted(new))
        self._clean_specs.clear()
        # A Secret that the operator made may arrive after a pod that holds its value.
        if self._bytes and any(self.redactor.json(line) != line for line in self._written()):
            self._redacted = True
            self._rewrite(self.redactor.json(list(self._written())))

    def _rewrite(self, lines: list[Json], rest: bytes = b"") -> None:
        self._file.seek(0)
        self._file.truncate()
        self._bytes = 0
        for line in lines:
            self._write(line)
        self._append(rest)

    def _without_credentials(self, entry: Json) -> Json:
        clean: Json = self.redactor.json(entry)
        if entry["type"] == "header" and self.referee.plan.variant:
            clean["plan"]["variant"] = self._variant(self.referee.plan.variant)
        self._redacted |= clean != entry
        return clean

    def _variant(self, variant: str) -> str:
        """Variants that differ only in a credential must not pass for repeats of one."""
        clean, number = self.redactor.text(variant), re.search(r"_variant(\d+)", self._path.parent.name)
        return f"{clean} #{number[1]}" if number and clean != variant else clean

    def _written(self) -> Iterator[Json]:
        """Reads a line at a time, as those of a thousand pods would take hundreds of megabytes."""
        try:
            with self._path.open("rb") as file:
                yield from (json.loads(line) for line in file if line.endswith(b"\n"))
        except OSError as error:
            self.write_error = error

    def _bytes_written(self) -> bytes:
        try:
            return self._path.read_bytes()
        except OSError as error:
            self.write_error = error
            return b""

    def _write(self, entry: Json) -> None:
        self._append(json.dumps(entry, separators=(",", ":")).encode() + b"\n")

    def _append(self, line: bytes) -> None:
        self._bytes += len(line)
        try:
            while line and not self.write_error:
                line = line[self._file.write(line) :]
        except OSError as error:
            self.write_error = error
