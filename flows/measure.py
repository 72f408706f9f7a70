"""What a worker runs. It shares no disk and no database with the warehouse."""

from typing import Any

from prefect import flow

from claimflow.errors import ClaimflowError
from claimflow.measure.job import Job
from claimflow.measure.results import NOT_STARTED
from claimflow.orchestration.pool import FLOW_NAME
from claimflow.settings import load_settings
from claimflow.tasks import worker


@flow(name=FLOW_NAME, persist_result=False)
def measure_job(job_id: str, job: dict[str, Any], heartbeat_seconds: float = 30) -> None:
    """Start each arm's engine, load it, and leave the outcome for collect-jobs."""
    outcome = worker.measure(Job.model_validate(job), heartbeat_seconds, load_settings())
    worker.deliver(outcome)
    if outcome.fault not in (None, *NOT_STARTED):
        raise ClaimflowError(f"job {job_id}: {outcome.reason}")
