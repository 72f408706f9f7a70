"""Prefect tasks: one thin wrapper for each node of a DAG."""

from claimflow.telemetry import turn_off_telemetry

turn_off_telemetry()
