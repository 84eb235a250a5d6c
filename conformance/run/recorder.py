"""Appending to a timeline, with the referee reading along."""

import json
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from conformance.judge import timeline
from conformance.judge.referee import Referee
from conformance.spec.plan import Plan


class Recorder:
    """Hold `lock` to look at the referee or its world from another thread."""

    def __init__(self, path: Path, plan: Plan, namespace: str) -> None:
        started = time.time()
        self.referee = Referee(plan, started)
        self.world = self.referee.world
        self.lock = threading.Condition()
        self.versions: set[tuple[str, str]] = set()  # every UID and resourceVersion seen
        self.changed_at = 0.0  # when an object last did
        self._zero = time.monotonic()
        self.changes = 0
        self._file = path.open("wb", buffering=0)
        self.write_error: OSError | None = None
        self.add("header", format=timeline.FORMAT, plan=plan.to_json(), namespace=namespace, started=started)

    def now(self) -> float:
        return time.monotonic() - self._zero

    def monotonic(self, t: float) -> float:
        return self._zero + t

    def add(self, kind: str, **fields: Any) -> None:
        with self.lock:
            if self._file.closed:
                return
            self.changes += kind == "object"
            if kind == "object" and self.changes > timeline.MAX_ENTRIES:
                if self.changes > timeline.MAX_ENTRIES + 1:
                    return
                kind, fields = "gap", {"reason": f"truncated at the limit of {timeline.MAX_ENTRIES:,} changes"}
            if kind == "object":
                self.changed_at = self.now()
                metadata = fields["object"]["metadata"]
                metadata.pop("managedFields", None)
                self.versions.add((metadata["uid"], metadata["resourceVersion"]))
            elif kind in ("header", "submitted"):
                fields = timeline.without_secret_data(fields)
            entry = {"type": kind, "t": round(self.now(), 3), **fields}
            self.referee.feed(entry)
            self._write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
            self.lock.notify_all()

    def _write(self, line: bytes) -> None:
        try:
            while line and not self.write_error:
                line = line[self._file.write(line) :]
        except OSError as error:
            self.write_error = error

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        with self.lock:
            return bool(self.lock.wait_for(done, seconds))

    def close(self) -> None:
        with self.lock:
            self.add("end")
            self._file.close()
