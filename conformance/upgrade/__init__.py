"""`conformance upgrade`: go or no-go for moving from one version of an operator to another."""
