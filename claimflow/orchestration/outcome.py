"""How a flow run ends: with its outcome in its name, its state's message and its tags."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar, cast

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound
from prefect.states import Completed, Failed

from claimflow.errors import ClaimflowError
from claimflow.report.escape import shorten, terminal

R = TypeVar("R")
NAME_WIDTH = 250


class Tag(StrEnum):
    CLEAN = "clean"
    UNCONFIRMED = "nothing-confirmed"
    CONTRADICTED = "contradicted"
    NEEDS_A_PERSON = "needs-a-person"
    UNREADABLE = "unreadable"
    JOBS = "jobs"
    MEASURED = "measured"
    NOT_MEASURED = "not-measured"
    DECLINED = "declined"
    MORNING = "morning"
    IDLE = "idle"


@dataclass(frozen=True)
class Outcome:
    name: str
    message: str
    tags: Sequence[str] = ()
    failed: bool = False

    @classmethod
    def idle(cls, what: str, why: str = "nothing new") -> "Outcome":
        return cls(f"{what}: {why}", "Only the latest idle run of a flow is kept.", [Tag.IDLE])


class RunFailedError(ClaimflowError):
    """The run did nothing of what it was given. `result` is what it has to show all the same."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


def conclude(outcome: Outcome, result: R) -> R:
    """Name and tag the flow run by its outcome, and give the value for the flow to return.

    In a flow run that is a state, which Prefect turns back into `result`, or raises.
    """
    context = FlowRunContext.get()
    if not (context and (run := context.flow_run)):
        return result
    client = cast("SyncPrefectClient", context.client)
    name, message = shorten(terminal(outcome.name), NAME_WIDTH), terminal(outcome.message)
    client.update_flow_run(run.id, name=name, tags=[*run.tags, *map(terminal, outcome.tags)])
    if Tag.IDLE in outcome.tags:
        _delete_earlier_idle_runs(client, run)
    if outcome.failed:
        return cast("R", Failed(message=message, data=RunFailedError(message, result)))
    return cast("R", Completed(message=message, data=result))


def _delete_earlier_idle_runs(client: SyncPrefectClient, run: FlowRun) -> None:
    """Delete this deployment's earlier idle runs, which leaves this one as a sign of life."""
    idle = {"tags": {"all_": [Tag.IDLE]}, "state": {"type": {"any_": ["COMPLETED"]}}}
    for earlier in client.read_flow_runs(
        flow_filter=FlowFilter.model_validate({"id": {"any_": [run.flow_id]}}),
        flow_run_filter=FlowRunFilter.model_validate(idle),
    ):
        if earlier.deployment_id == run.deployment_id:
            with suppress(ObjectNotFound):
                client.delete_flow_run(earlier.id)
