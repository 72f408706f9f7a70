"""Numbers against a whole document: find the place that the claim's words mean, then compare."""

from claimflow.checks.body.judging import decide_in_document

__all__ = ["decide_in_document"]
