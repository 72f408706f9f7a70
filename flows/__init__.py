"""Prefect flows: the DAGs."""

from claimflow.telemetry import turn_off_telemetry

turn_off_telemetry()
