"""`conformance repro`: a failure as files that work without the harness."""
