"""What a worker runs. It shares no disk and no database with the warehouse."""

from typing import Any

from prefect import flow

from claimflow.measure.job import Job
from claimflow.orchestration.conclusion import conclude
from claimflow.orchestration.pool import FLOW_NAME
from claimflow.settings import load_settings
from claimflow.tasks import job_news, worker


@flow(name=FLOW_NAME, persist_result=False)
def measure_job(job_id: str, job: dict[str, Any], heartbeat_seconds: float = 30) -> None:
    """Start each arm's engine, load it, and leave the outcome for collect-jobs."""
    planned = Job.model_validate(job)
    result = worker.measure(planned, heartbeat_seconds, load_settings())
    worker.deliver(result)
    outcome = job_news.of_attempt(job_id, planned.question, result.fault, result.reason)
    return conclude(outcome, None)
