"""Approved job → dispatch → a worker measures → collect → weigh → new verdict."""

from prefect import flow, get_client

from claimflow.orchestration.pool import Pool
from claimflow.settings import Settings, load_settings
from claimflow.tasks import jobs
from claimflow.warehouse.attempts import JobUpdate


@flow(name="dispatch-jobs", persist_result=False)
def dispatch_jobs() -> list[str]:
    """Send approved jobs to the work pool, by risk and within the day's GPU-hours."""
    settings = load_settings()
    jobs.reserve(jobs.find_queues(settings), settings)
    return jobs.send(settings)


@flow(name="collect-jobs", persist_result=False)
def collect_jobs() -> list[JobUpdate]:
    """Store what the workers have measured, once, and notice those that have gone silent."""
    settings = load_settings()
    jobs.stop_cancelled(settings)
    endings = jobs.collect(settings)
    jobs.announce(endings, jobs.weigh(settings))
    return endings


@flow(name="run-job", flow_run_name="job {job_id}", persist_result=False)
def run_job_here(job_id: str) -> JobUpdate:
    """Measure an approved job on this machine, with no work pool."""
    settings = load_settings()
    ending = jobs.run_here(job_id, settings)
    jobs.announce([ending], jobs.weigh(settings))
    return ending


def register_measure_deployment(settings: Settings) -> None:
    """Make the work pool and its deployment, unless they exist."""
    with get_client(sync_client=True) as client:
        Pool(client, settings).deployment()
