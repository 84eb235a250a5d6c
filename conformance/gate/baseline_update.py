from conformance.gate.accept import update_baseline as update_baseline  # forwarded
