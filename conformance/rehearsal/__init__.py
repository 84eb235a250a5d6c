"""Trying a dialect on its operator, before any verdict depends on it."""
