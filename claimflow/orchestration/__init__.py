"""Running on Prefect: the server, the scheduler, the work pool, events and the webhook."""

from claimflow.telemetry import turn_off_telemetry

turn_off_telemetry()
