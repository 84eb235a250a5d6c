"""The pytest side of a run. Its items only collect results from the process that owns the cluster."""
