"""The flows that run unattended: the inbox, and the recheck of what is stored."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from prefect import flow

from claimflow.errors import InputError
from claimflow.flows.verify import check_and_store
from claimflow.model import Report
from claimflow.orchestration.outcome import Outcome, conclude
from claimflow.pipeline.context import RunContext
from claimflow.settings import Settings, load_settings
from claimflow.tasks import publish
from claimflow.tasks.briefs import list_inbox, read_briefs, select_briefs
from claimflow.tasks.fetch import revised_papers

log = logging.getLogger(__name__)

_BUSY = "the last run is still at work"


@contextmanager
def _alone(name: str, settings: Settings) -> Iterator[bool]:
    """A file lock ends with its process; a Prefect concurrency slot outlives a killed run."""
    lock = FileLock(settings.home / f"{name}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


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
    with _alone("inbox", settings) as alone:
        if not alone:
            return conclude(Outcome.idle("inbox", _BUSY), None)
        context = RunContext(settings)
        files = list_inbox(settings.inbox, settings.inbox_settle)
        queue = read_briefs(files, context, only_changed=True)
        stored = check_and_store(queue, context)
        published = publish.report(queue, stored, context, only_new_problems=True)
        for problem in published.problems:
            log.warning("%s: %s", problem.path, problem.reason)
        return conclude(published.outcome("inbox"), None)


@flow(name="recheck", flow_run_name="recheck", persist_result=False)
def recheck() -> Report:
    """Try again what could not be read, follow open flags, and notice revised papers."""
    settings = load_settings()
    with _alone("recheck", settings) as alone:
        if not alone:
            return conclude(Outcome.idle("recheck", _BUSY), Report(briefs=[]))
        context = RunContext(settings)
        queue = select_briefs(revised_papers(context), context)
        stored = check_and_store(queue, context)
        published = publish.report(queue, stored, context, only_news=True)
        return conclude(published.outcome("recheck"), published.report)
