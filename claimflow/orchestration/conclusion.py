"""How a flow run ends: with its outcome in its name, its state's message and its tags."""

from contextlib import suppress
from typing import TypeVar, cast

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.exceptions import ObjectNotFound
from prefect.states import Completed, Failed

from claimflow.orchestration.outcome import Outcome, RunFailedError, Tag
from claimflow.report.escape import shorten, terminal

R = TypeVar("R")
NAME_WIDTH = 250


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
