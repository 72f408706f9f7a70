"""Markdown artifacts in the Prefect UI. Those of one key are versions of one page."""

import re
from pathlib import PurePath
from typing import Any, cast

from claimflow.model import BriefResult
from claimflow.orchestration.detection import in_flow_run
from claimflow.report import jobs as job_report
from claimflow.report import labels, markdown
from claimflow.report.escape import markdown as escape
from claimflow.report.triage import Triage
from claimflow.settings import Settings
from claimflow.warehouse import jobs
from claimflow.warehouse.database import Warehouse

JOBS_KEY = "jobs"


def leave(key: str, description: str, text: str, *, if_changed: bool = False) -> bool:
    """Add a version of a Markdown artifact, in a flow run only. Returns whether one was added."""
    if not in_flow_run():
        return False
    from prefect.artifacts import Artifact, create_markdown_artifact

    if if_changed and (latest := cast("Any", Artifact.get(key))) and latest.data == text:
        return False
    create_markdown_artifact(text, key=key, description=description)
    return True


def key_of(brief: BriefResult) -> str:
    """The key of a brief's artifact. Keys are ASCII, so the id tells Chinese names apart."""
    words = re.findall("[a-z0-9]+", PurePath(brief.path).stem.lower()[:60])
    return "-".join(["report", *words, brief.id[:8]])


def leave_brief(triage: Triage, *, if_changed: bool = False) -> bool:
    if not in_flow_run():
        return False
    description = escape(f"{triage.name}: {labels.to_do(triage.actions)}")
    text = markdown.of_brief(triage.brief)
    return leave(key_of(triage.brief), description, text, if_changed=if_changed)


def leave_result(job_id: str, settings: Settings) -> None:
    if in_flow_run():
        with Warehouse(settings.home).read() as con:
            card = job_report.JobCard.read(con, job_id)
        leave(f"job-{job_id}", escape(card.stored.job.question), job_report.result(card))


def leave_jobs(settings: Settings) -> str | None:
    """Update the artifact that lists the jobs. Returns their counts if it has changed."""
    if not in_flow_run():
        return None
    with Warehouse(settings.home).read() as con:
        listed = jobs.listing(con)
    counts = job_report.counts(listed)
    is_new = listed and leave(JOBS_KEY, counts, job_report.board(listed), if_changed=True)
    return counts if is_new else None
