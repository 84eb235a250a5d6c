"""Searching for new bugs: generated cases, run and judged like any other, and shrunk when they fail."""
