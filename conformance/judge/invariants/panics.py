"""A panic that is recovered leaves the process running and the job stuck, with nothing in its status."""

import re

from conformance.judge.invariants.rule import Checker, Invariant
from conformance.judge.timeline import Entry

NO_PANIC = Invariant(
    "no-panic",
    "The operator logs no panic over a job",
    "extended",
    "https://github.com/kubeflow/trainer/issues/3667",
)

# An index, an address, or a name in quotes; and the number that the compiler gives a closure.
_PARTICULARS = re.compile(r'"[^"]*"|-?\b(0x[0-9a-f]+|\d+)\b')
_CLOSURE = re.compile(r"\.func\d[\d.]*$")


class Panics(Checker):
    reads_watches = False

    def note(self, entry: Entry) -> None:
        if entry["type"] != "panics":
            return
        self.check(NO_PANIC, False, "", "")
        for panic in entry["items"]:
            where = f" in {panic['site']}" if panic["site"] else ""
            signature = _PARTICULARS.sub("_", panic["text"]) + _CLOSURE.sub("", where)
            self.check(NO_PANIC, True, f"the operator had panicked{where}: {panic['text']}", signature)
