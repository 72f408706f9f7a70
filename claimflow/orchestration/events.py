"""The events that automations can act on. Outside a flow run nobody listens."""

from typing import Any

from prefect.events import emit_event

from claimflow.orchestration.node import in_flow_run
from claimflow.report.escape import chat

CONTRADICTED = "claimflow.claim.contradicted"
FLIPPED = "claimflow.verdict.flipped"
JOB_FINISHED = "claimflow.job.finished"


def emit(event: str, subject: str, text: str, **details: Any) -> None:
    """`subject` is like `claim.<id>` or `job.<id>`; `text` is one line for a person."""
    if in_flow_run():
        emit_event(
            event=event,
            resource={"prefect.resource.id": f"claimflow.{subject}"},
            payload={"text": chat(text), **details},
        )
