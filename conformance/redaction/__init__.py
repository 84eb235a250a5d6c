"""Keeping credentials out of everything that a run writes."""
