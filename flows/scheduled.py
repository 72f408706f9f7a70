"""The flows that run unattended: the inbox, and the recheck of what is stored."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout
from prefect import flow

from claimflow.errors import InputError
from claimflow.flows.verify import check_and_store
from claimflow.model import Report
from claimflow.orchestration.node import rename_run
from claimflow.pipeline.context import RunContext
from claimflow.settings import Settings, load_settings
from claimflow.tasks import publish
from claimflow.tasks.briefs import list_inbox, read_briefs, select_briefs
from claimflow.tasks.fetch import revised_papers

log = logging.getLogger(__name__)


@contextmanager
def _alone(name: str, settings: Settings) -> Iterator[bool]:
    """A file lock ends with its process; a Prefect concurrency slot outlives a killed run."""
    lock = FileLock(settings.home / f"{name}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        rename_run(f"{name}: the last run is still at work")
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


@flow(name="verify-inbox", flow_run_name="inbox", persist_result=False)
def verify_inbox(inbox: str | None = None) -> None:
    """Verify the briefs in the inbox that are new or have changed.

    Args:
        inbox: An absolute path. Default: the `inbox` setting.
    """
    settings = load_settings(inbox=inbox)
    if settings.inbox is None:
        raise InputError("no inbox is set: give the parameter, or set CLAIMFLOW_INBOX")
    with _alone("inbox", settings) as alone:
        if not alone:
            return
        context = RunContext(settings)
        files = list_inbox(settings.inbox, settings.inbox_settle)
        queue = read_briefs(files, context, only_changed=True)
        rename_run(f"inbox: {queue.label}")
        stored = check_and_store(queue, context)
        for problem in publish.report(queue, stored, context, whole=False).report.errors:
            log.warning("%s: %s", problem.path, problem.reason)


@flow(name="recheck", flow_run_name="recheck", persist_result=False)
def recheck() -> Report:
    """Try again what could not be read, follow open flags, and notice revised papers."""
    settings = load_settings()
    with _alone("recheck", settings) as alone:
        if not alone:
            return Report(briefs=[])
        context = RunContext(settings)
        queue = select_briefs(revised_papers(context), context)
        rename_run(f"recheck: {queue.label}")
        stored = check_and_store(queue, context)
        return publish.report(queue, stored, context, whole=False).report
