"""Appending to a timeline, with the referee reading along.

The referee is given every entry as it is, and the file gets it without credentials.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from conformance.judge import timeline
from conformance.judge.redacted import reconcile
from conformance.judge.referee import Referee
from conformance.judge.results import Trial
from conformance.judge.timeline import Entry
from conformance.redaction.places import credentials_in
from conformance.redaction.redactor import Redactor
from conformance.spec.plan import Plan

_BULKY = ("object", "log", "events")


class Recorder:
    """Hold `lock` to look at the referee or what it has observed from another thread."""

    def __init__(
        self, path: Path, plan: Plan, namespace: str, on_credentials: Callable[[list[str]], object] = lambda _: None
    ) -> None:
        started = time.time()
        self.referee = Referee(plan, started)
        self.observed = self.referee.observed
        self.lock = threading.Condition()
        self.versions: set[tuple[str, str]] = set()  # every UID and resourceVersion seen
        self.changed_at = 0.0  # when an object last did
        self._zero = time.monotonic()
        self.changes = 0
        self._log_changes = self._bytes = 0
        self._truncated = self._redacted = False
        self.redactor, self._on_credentials = Redactor(), on_credentials
        self._path, self._file = path, path.open("wb", buffering=0)
        self.write_error: OSError | None = None
        self._left_at: float | None = None
        self._kept: list[Entry] = []  # as they were, for a plan that may grow
        header = {"plan": plan.to_json(), "namespace": namespace, "started": started, "redacted": True}
        self.add("header", format=timeline.FORMAT, **header)

    def now(self) -> float:
        return time.monotonic() - self._zero

    def monotonic(self, t: float) -> float:
        return self._zero + t

    def add(self, kind: str, **fields: Any) -> None:
        with self.lock:
            if self._file.closed:
                return
            if kind == "object" and self._left_at is not None:
                self.changed_at = self.now()
                return self.observed.apply({"type": kind, "t": self.changed_at, **fields})
            self.changes += kind == "object"
            if kind == "log":
                self._log_changes += fields.get("text") != self.observed.logs.get(fields["uid"], {}).get("text")
            if kind in _BULKY and (limit := self._limit_reached()):
                if self._truncated:
                    return
                kind, fields, self._truncated = "gap", {"reason": f"truncated at the limit of {limit}"}, True
            if kind == "object":
                self.changed_at = self.now()
                metadata = fields["object"]["metadata"]
                metadata.pop("managedFields", None)
                self.versions.add((metadata["uid"], metadata["resourceVersion"]))
            entry = {"type": kind, "t": self._time(), **fields}
            self.referee.feed(entry)
            if self.referee.plan.stepwise:
                self._kept.append(entry)
            self._learn(credentials_in(entry, in_text=kind in ("header", "submitted")))
            self._write(self._without_credentials(entry))
            self.lock.notify_all()

    def extend(self, plan: Plan) -> None:
        """Goes on as if the trial had had this plan from the start."""
        with self.lock:
            self._kept[0] = header = self._kept[0] | {"plan": plan.to_json()}
            self.referee = Referee(plan, self.observed.started)
            self.observed = self.referee.observed
            for entry in self._kept:
                self.referee.feed(entry)
            self._learn(credentials_in(header, in_text=True))
            self._rewrite([self._without_credentials(header), *self._written()[1:]])

    def leave_the_referee(self) -> None:
        """Objects are still followed, but off the timeline, whose clock stops: waiting longer changes no verdict."""
        with self.lock:
            self._left_at, self.observed = self.now(), self.observed.fork()

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        with self.lock:
            return bool(self.lock.wait_for(done, seconds))

    def close(self) -> None:
        with self.lock:
            if self._file.closed:
                return
            end: Entry = {"type": "end", "t": self._time()}
            self.referee.feed(end)
            self._trial = self.referee.trial()
            if self._redacted and (written := self._written()):
                self._trial = reconcile(self._trial, [*written, end], self.redactor)
            if self.referee.plan.checks:  # whoever judges it again may not have their code
                end["trial"] = self._trial.model_dump()
            self._write(end)
            self._file.close()

    def trial(self) -> Trial:
        """Once closed: the verdict, with no credential in it. `conformance judge` gives the same."""
        return self._trial

    def _time(self) -> float:
        return round(self.now() if self._left_at is None else self._left_at, 3)

    def _limit_reached(self) -> str | None:
        if self.changes + self._log_changes > timeline.MAX_ENTRIES:
            return f"{timeline.MAX_ENTRIES:,} changes"
        return f"{timeline.MAX_BYTES // 2**20} MiB" if self._bytes > timeline.MAX_BYTES else None

    def _learn(self, values: Iterable[str]) -> None:
        if not (new := self.redactor.learn(values)):
            return
        self._on_credentials(sorted(new))
        # A Secret that the operator made may arrive after a pod that holds its value.
        entries = self._written() if self._bytes else []
        if (clean := self.redactor.json(entries)) != entries:
            self._redacted = True
            self._rewrite(clean)

    def _rewrite(self, entries: list[Entry]) -> None:
        self._file.seek(0)
        self._file.truncate()
        self._bytes = 0
        for entry in entries:
            self._write(entry)

    def _without_credentials(self, entry: Entry) -> Entry:
        clean: Entry = self.redactor.json(entry)
        if entry["type"] == "header" and self.referee.plan.variant:
            clean["plan"]["variant"] = self._variant(self.referee.plan.variant)
        self._redacted |= clean != entry
        return clean

    def _variant(self, variant: str) -> str:
        """Variants that differ only in a credential must not pass for repeats of one."""
        clean, number = self.redactor.text(variant), re.search(r"_variant(\d+)", self._path.parent.name)
        return f"{clean} #{number[1]}" if number and clean != variant else clean

    def _written(self) -> list[Entry]:
        try:
            return [json.loads(line) for line in self._path.read_bytes().split(b"\n")[:-1]]
        except OSError as error:
            self.write_error = error
            return []

    def _write(self, entry: Entry) -> None:
        line = json.dumps(entry, separators=(",", ":")).encode() + b"\n"
        self._bytes += len(line)
        try:
            while line and not self.write_error:
                line = line[self._file.write(line) :]
        except OSError as error:
            self.write_error = error
