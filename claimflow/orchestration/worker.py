"""A worker's side of the work pool. Its heartbeat and its outcome travel as artifacts."""

import datetime as dt
import json
import logging
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

import httpx
from prefect import get_client
from prefect.artifacts import create_table_artifact
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import ArtifactCreate, ArtifactUpdate
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterFlowRunId
from prefect.runtime import flow_run
from pydantic import ValidationError

from claimflow.measure import wording
from claimflow.measure.job import Job
from claimflow.measure.process import log_tail
from claimflow.measure.results import AttemptResult, JobFault, MeasureError
from claimflow.model import Record
from claimflow.settings import Settings

log = logging.getLogger(__name__)

HEARTBEAT, OUTCOME = "claimflow heartbeat", "claimflow outcome"
# An outcome costs GPU-hours, so it waits out a restart of the server.
DELIVERY_DELAYS = (5, 15, 60, 120)


class Heartbeat(Record):
    step: str
    seconds: float
    log_tail: str
    at: dt.datetime | None = None
    """When the server received it: the worker's clock is not trusted."""


def read_reports(
    client: SyncPrefectClient, run_id: UUID
) -> tuple[AttemptResult | None, Heartbeat | None]:
    of_run = ArtifactFilter(flow_run_id=ArtifactFilterFlowRunId(any_=[run_id]))
    artifacts = {each.description: each for each in client.read_artifacts(artifact_filter=of_run)}
    try:
        if outcome := artifacts.get(OUTCOME):
            return AttemptResult.model_validate(outcome.data), None
        if beat := artifacts.get(HEARTBEAT):
            return None, Heartbeat(**json.loads(str(beat.data))[0], at=beat.updated)
    except ValidationError:
        reason = "the worker's report cannot be read; give it the same version of claimflow"
        return AttemptResult(fault=JobFault.INVALID, reason=reason), None
    return None, None


class _ProgressReporter:
    """Reports the step and the end of the log, so that both outlive a worker that is killed."""

    def __init__(self, client: SyncPrefectClient, folder: Path) -> None:
        self.client, self.folder = client, folder
        self.run_id = UUID(flow_run.get_id())
        self.began = time.monotonic()
        self.step = "starting"
        self.unwanted = False
        artifact = ArtifactCreate(
            type="table", description=HEARTBEAT, data=self._data(), flow_run_id=self.run_id
        )
        self.artifact_id = client.create_artifact(artifact).id

    def _data(self) -> str:
        seconds = time.monotonic() - self.began
        beat = Heartbeat(step=self.step, seconds=seconds, log_tail=log_tail(self.folder))
        return json.dumps([beat.model_dump(exclude={"at"})])

    def on_step(self, step: str) -> None:
        if self.unwanted:
            raise MeasureError(JobFault.CANCELLED, "its flow run was ended in Prefect")
        log.info("%s", step)
        self.step = step

    def beat(self) -> None:
        with suppress(httpx.HTTPError):
            self.client.update_artifact(self.artifact_id, ArtifactUpdate(data=self._data()))
            state = self.client.read_flow_run(self.run_id).state
            self.unwanted = state is not None and not state.is_running()

    @contextmanager
    def beating(self, interval: float) -> Iterator[None]:
        finished = threading.Event()

        def keep_on() -> None:
            while not finished.wait(interval):
                self.beat()

        thread = threading.Thread(target=keep_on, daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()


def measure(job: Job, heartbeat_seconds: float, settings: Settings) -> AttemptResult:
    from claimflow.measure.runner import run_job

    with (
        tempfile.TemporaryDirectory(prefix="claimflow-") as folder,
        get_client(sync_client=True) as client,
    ):
        reporter = _ProgressReporter(client, Path(folder))
        with reporter.beating(heartbeat_seconds):
            return run_job(job, Path(folder), settings.engines, reporter.on_step)


def deliver(outcome: AttemptResult) -> None:
    """Leave the outcome on the flow run as an artifact, trying again if the server is away."""
    artifact = ArtifactCreate(
        type="result",
        description=OUTCOME,
        data=outcome.model_dump(mode="json"),
        flow_run_id=UUID(flow_run.get_id()),
    )
    with get_client(sync_client=True) as client:
        for delay in DELIVERY_DELAYS:
            with suppress(httpx.HTTPError):
                client.create_artifact(artifact)
                break
            time.sleep(delay)
        else:
            client.create_artifact(artifact)
    if outcome.series:
        table = wording.summary(outcome.series)
        create_table_artifact(table, description="The main figures of each arm")
