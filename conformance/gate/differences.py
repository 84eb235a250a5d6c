from conformance.gate.snapshot import CONFIRMING as CONFIRMING  # forwarded
from conformance.gate.snapshot import by_change as by_change  # forwarded
from conformance.gate.snapshot import comparable as comparable  # forwarded
from conformance.gate.snapshot import differences as differences  # forwarded
from conformance.gate.snapshot import findings as findings  # forwarded
