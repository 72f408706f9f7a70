"""Numbers against a whole document: find the place that the claim's words mean, then compare."""

from claimflow.checks.body.judging import judge_in_document

__all__ = ["judge_in_document"]
