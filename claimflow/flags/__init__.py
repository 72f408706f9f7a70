"""The doubts that a brief flags: their kinds, what the evidence shows, and their chains."""

from claimflow.flags.assessing import assess, check_versions, lookups, papers_to_read
from claimflow.flags.facts import Facts, Lookups
from claimflow.flags.parsing import ParsedFlags, parse_flags
from claimflow.flags.records import FlagOccurrence

__all__ = [
    "Facts",
    "FlagOccurrence",
    "Lookups",
    "ParsedFlags",
    "assess",
    "check_versions",
    "lookups",
    "papers_to_read",
    "parse_flags",
]  # fmt: skip
