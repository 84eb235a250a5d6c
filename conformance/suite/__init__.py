"""A run from its selection to its report, in the process that owns the cluster. It knows nothing of pytest."""
