"""Cited numbers: align the claim with the source's quantities, and compare values last."""
