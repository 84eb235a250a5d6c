"""`python -m tools.release` ends the provisional time of today's cases. Run it just after a release."""

import yaml

from conformance import bundled
from conformance.gate.provisional import RELEASED
from conformance.judge.invariants import INVARIANTS
from conformance.spec import catalogue

if __name__ == "__main__":
    rows = {file.id: file.case.dialects for file in catalogue.load_cases(bundled.CASES)}
    rows |= {name: [] for name in INVARIANTS}
    head = [line for line in RELEASED.read_text(encoding="utf-8").splitlines(keepends=True) if line.startswith("#")]
    RELEASED.write_text("".join(head) + yaml.safe_dump(rows, default_flow_style=None, width=200), encoding="utf-8")
