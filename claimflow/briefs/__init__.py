"""Bytes to an outline, and the outline to claims and doubts with their spans."""

from claimflow.briefs.extraction import extract
from claimflow.briefs.files import find_briefs, read_brief
from claimflow.briefs.records import ParsedBrief

__all__ = ["ParsedBrief", "extract", "find_briefs", "read_brief"]
