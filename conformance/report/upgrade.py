from conformance.report.publish import publish_decision as publish_decision  # forwarded
