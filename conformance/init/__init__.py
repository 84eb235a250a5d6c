"""`conformance init`: a dialect and an operator file, from a CRD, a sample job and what the operator is seen to do."""
