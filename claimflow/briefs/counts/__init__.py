"""Counts that a brief gives of its own items, papers, flags and sources."""
