"""The warehouse's side of the work pool: who polls it, sending a job, and following its run."""

import datetime as dt
import time
from contextlib import suppress
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.objects import FlowRun, State, WorkerStatus, WorkQueueStatus
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.states import Cancelled, Cancelling, Crashed

from claimflow.measure.results import AttemptResult, JobFault
from claimflow.measure.schedule import Queue
from claimflow.model import fingerprint
from claimflow.orchestration.worker import Heartbeat, read_reports
from claimflow.settings import Settings
from claimflow.warehouse.attempts import Attempt
from claimflow.warehouse.database import now

FLOW_NAME = "measure-job"
ENTRYPOINT = "claimflow.flows.measure.measure_job"
# A container may take this many times `job_silence` to be pulled and started.
PATIENCE_AT_START = 6


class Pool:
    def __init__(self, client: SyncPrefectClient, settings: Settings) -> None:
        self.client, self.name = client, settings.work_pool
        self.silence = dt.timedelta(seconds=settings.job_silence)

    def deployment(self) -> UUID:
        """The id of the deployment that measures. It is made if missing, and else left as it is."""
        with suppress(ObjectNotFound):
            found = self.client.read_deployment_by_name(f"{FLOW_NAME}/{self.name}")
            if found.work_pool_name == self.name:
                return found.id
        with suppress(ObjectAlreadyExists):
            self.client.create_work_pool(WorkPoolCreate(name=self.name, type="process"))
        return self.client.create_deployment(
            self.client.create_flow_from_name(FLOW_NAME),
            name=self.name,
            description="Measures one approved job. dispatch-jobs starts it.",
            work_pool_name=self.name,
            entrypoint=ENTRYPOINT,
            pull_steps=[],  # the worker has claimflow installed
        )

    def queues(self) -> list[Queue]:
        """The pool's queues that a worker polls."""
        try:
            if self.client.read_work_pool(self.name).is_paused:
                return []
        except ObjectNotFound:
            return []
        workers = self.client.read_workers_for_work_pool(self.name)
        online = sorted(worker.name for worker in workers if worker.status is WorkerStatus.ONLINE)
        return [
            Queue(queue.name, fingerprint(*online))
            for queue in self.client.read_work_queues(self.name)
            if online and queue.status is WorkQueueStatus.READY
        ]

    def send(self, attempt: Attempt) -> str:
        """Create the attempt's flow run, and return its id. Sending it twice gives one run."""
        run = self.client.create_flow_run_from_deployment(
            self.deployment(),
            name=f"job {attempt.job_id}",
            parameters={
                "job_id": attempt.job_id,
                "job": attempt.job.model_dump(mode="json", exclude_none=True),
                "heartbeat_seconds": self.silence.total_seconds() / 10,
            },
            idempotency_key=attempt.id,
            work_queue_name=attempt.queue,
        )
        return str(run.id)

    def follow(self, attempt: Attempt, *, patient: bool = True) -> AttemptResult | Heartbeat | None:
        """How the run ended, else what it is doing, else None while it waits for a worker."""
        try:
            run = self.client.read_flow_run(UUID(attempt.flow_run_id))
        except ObjectNotFound:
            return AttemptResult(fault=JobFault.LOST, reason="Prefect no longer has the flow run")
        # Read after the run, which writes its outcome before it ends.
        outcome, heartbeat = read_reports(self.client, run.id)
        if outcome:
            return outcome
        if patient and heartbeat and heartbeat.at and now() - heartbeat.at > self.silence:
            # It may be the server that was away: give a live worker time for two more beats.
            time.sleep(self.silence.total_seconds() / 5)
            return self.follow(attempt, patient=False)
        if fault := self._fault(run, attempt, heartbeat):
            tail, seconds = (heartbeat.log_tail, heartbeat.seconds) if heartbeat else ("", 0)
            return AttemptResult(fault=fault[0], reason=fault[1], log_tail=tail, seconds=seconds)
        return heartbeat

    def _fault(
        self, run: FlowRun, attempt: Attempt, heartbeat: Heartbeat | None
    ) -> tuple[JobFault, str] | None:
        if (state := run.state) is None:
            return None
        if state.is_cancelled():
            return JobFault.CANCELLED, "its flow run was cancelled in Prefect"
        if state.is_final():
            return JobFault.LOST, f"the flow run ended {state.name} with no result: {state.message}"
        quiet = now() - (heartbeat.at if heartbeat and heartbeat.at else state.timestamp)
        if state.is_scheduled():
            if quiet < self.silence or any(q.name == attempt.queue for q in self.queues()):
                return None
            self.client.set_flow_run_state(run.id, Cancelled(), force=True)
            return JobFault.WITHDRAWN, f"the worker of the queue {attempt.queue} has gone"
        if quiet < self.silence * (1 if heartbeat else PATIENCE_AT_START):
            return None
        reason = f"the worker was silent for {quiet.total_seconds():.0f} s"
        self.client.set_flow_run_state(run.id, Crashed(message=reason), force=True)
        return JobFault.LOST, reason

    def stop(self, attempt: Attempt) -> None:
        with suppress(ObjectNotFound):
            run = self.client.read_flow_run(UUID(attempt.flow_run_id))
            if run.state and not run.state.is_final():
                state: State = Cancelled() if run.state.is_scheduled() else Cancelling()
                self.client.set_flow_run_state(run.id, state, force=True)
