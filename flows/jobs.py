"""Approved job → dispatch → a worker measures → collect → weigh → new verdict."""

from prefect import flow

from claimflow.orchestration.conclusion import conclude
from claimflow.settings import load_settings
from claimflow.tasks import job_news, jobs
from claimflow.warehouse.attempts import JobUpdate


@flow(name="dispatch-jobs", flow_run_name="dispatch", persist_result=False)
def dispatch_jobs() -> list[str]:
    """Send approved jobs to the work pool, by risk and within the day's GPU-hours."""
    settings = load_settings()
    jobs.reserve(jobs.find_queues(settings), settings)
    sent = jobs.send(settings)
    return conclude(job_news.of_dispatch(sent, settings), sent)


@flow(name="collect-jobs", flow_run_name="collect", persist_result=False)
def collect_jobs() -> list[JobUpdate]:
    """Store what the workers have measured, once, and notice those that have gone silent."""
    settings = load_settings()
    jobs.stop_cancelled(settings)
    updates = jobs.collect(settings)
    return conclude(job_news.of_collection(updates, jobs.weigh(settings), settings), updates)


@flow(name="run-job", flow_run_name="job {job_id}", persist_result=False)
def run_job_here(job_id: str) -> JobUpdate:
    """Measure an approved job on this machine, with no work pool."""
    settings = load_settings()
    update = jobs.run_here(job_id, settings)
    return conclude(job_news.of_local_run(update, jobs.weigh(settings), settings), update)
