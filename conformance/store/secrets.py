from conformance.report.text import redact as redact  # forwarded
