"""Pure functions from a timeline to verdicts."""
