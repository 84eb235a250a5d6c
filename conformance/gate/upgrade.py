from conformance.gate.compare import IN_FLIGHT as IN_FLIGHT  # forwarded
from conformance.gate.compare import Decision as Decision  # forwarded
from conformance.gate.compare import only as only  # forwarded
