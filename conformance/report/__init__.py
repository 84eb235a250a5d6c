"""The gate, and every rendering of a run."""
