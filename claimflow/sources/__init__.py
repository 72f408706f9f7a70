"""Fetches what briefs cite: from the user's library first, then the cache, then the network."""

from claimflow.sources.library import library_stamp
from claimflow.sources.lookup import Sources

__all__ = ["Sources", "library_stamp"]
