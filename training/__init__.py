"""Fits what claimflow/matching/data ships. It is not installed; see README.md."""
