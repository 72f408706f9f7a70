"""Defaults that the commands show, kept where importing them costs nothing."""

BATCH_SIZE = 50
"""How many briefs are checked and stored together."""
MOST_BRIEFS = 20
"""How many briefs the morning report shows."""
