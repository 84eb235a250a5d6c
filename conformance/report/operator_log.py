from conformance.report.evidence import telling_line as telling_line  # forwarded
