"""The flows that run unattended: the inbox, and the recheck of what is stored."""

import logging
from contextlib import suppress

from filelock import FileLock, Timeout
from prefect import flow

from claimflow.errors import InputError
from claimflow.flows.graph import check_and_store
from claimflow.model import Report
from claimflow.orchestration.conclusion import conclude
from claimflow.orchestration.outcome import Outcome
from claimflow.pipeline.context import RunContext
from claimflow.settings import load_settings
from claimflow.tasks import publish
from claimflow.tasks.briefs import list_inbox, read_briefs, select_briefs
from claimflow.tasks.fetch import revised_papers

log = logging.getLogger(__name__)

_BUSY = "the last run is still at work"


@flow(
    name="verify-inbox",
    flow_run_name="inbox",
    description="Verify the briefs in the inbox that are new or have changed.",
    persist_result=False,
)
def verify_inbox(inbox: str | None = None) -> None:
    """Prefect's form shows these.

    Args:
        inbox: A folder, by its absolute path. Default: the inbox setting.
    """
    settings = load_settings(inbox=inbox)
    if settings.inbox is None:
        raise InputError("no inbox is set: give the parameter, or set CLAIMFLOW_INBOX")
    # A file lock ends with its process; a Prefect concurrency slot outlives a killed run.
    with suppress(Timeout), FileLock(settings.home / "inbox.lock", timeout=0):
        context = RunContext(settings)
        files = list_inbox(settings.inbox, settings.inbox_settle)
        queue = read_briefs(files, context, only_changed=True)
        stored = check_and_store(queue, context)
        published = publish.report(queue, stored, context, only_new_problems=True)
        for problem in published.problems:
            log.warning("%s: %s", problem.path, problem.reason)
        return conclude(published.outcome("inbox"), None)
    return conclude(Outcome.idle("inbox", _BUSY), None)


@flow(name="recheck", flow_run_name="recheck", persist_result=False)
def recheck() -> Report:
    """Try again what could not be read, follow open flags, and notice revised papers."""
    settings = load_settings()
    with suppress(Timeout), FileLock(settings.home / "recheck.lock", timeout=0):
        context = RunContext(settings)
        queue = select_briefs(revised_papers(context), context)
        stored = check_and_store(queue, context)
        published = publish.report(queue, stored, context, only_news=True)
        return conclude(published.outcome("recheck"), published.report)
    return conclude(Outcome.idle("recheck", _BUSY), Report(briefs=[]))
