"""Cited numbers: align the claim with the source's quantities, and compare values last."""

from claimflow.checks.numbers.verdicts import judge

__all__ = ["judge"]
