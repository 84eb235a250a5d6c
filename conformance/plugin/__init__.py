"""A run under pytest. One process owns the cluster and runs every trial; pytest's items collect their results."""
