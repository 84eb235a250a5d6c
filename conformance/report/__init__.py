"""Every rendering of a run, and of what the gate made of it."""
