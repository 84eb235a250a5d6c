"""`conformance doctor`: whether a run can work, without starting it."""
