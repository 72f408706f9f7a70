"""Cancels a job for the command line and the desk. Only a job that is out needs Prefect."""

import logging

from claimflow.settings import Settings
from claimflow.warehouse import attempts
from claimflow.warehouse.database import Warehouse

log = logging.getLogger(__name__)


def cancel_job(job_id: str, author: str, settings: Settings) -> str:
    """Cancel a job, stop its run now if a server is up, and return the job's whole id."""
    with Warehouse(settings.home).write() as con:
        stored = attempts.cancel(con, job_id, author)
        is_out = bool(attempts.to_stop(con))
    if is_out:
        from claimflow.flows.jobs import collect_jobs
        from claimflow.orchestration.launch import find_api, launch

        if find_api(settings):
            launch(collect_jobs, settings)
        else:
            log.warning("no Prefect server is up; the next collection will stop the run")
    return stored.id
