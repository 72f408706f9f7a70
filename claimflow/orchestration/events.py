"""The events that automations can act on. Outside a flow run nobody listens."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from claimflow.errors import InputError
from claimflow.model import Status
from claimflow.orchestration import notify
from claimflow.orchestration.detection import in_flow_run
from claimflow.report.escape import chat, shorten
from claimflow.settings import Settings
from claimflow.wording import plural

log = logging.getLogger(__name__)

CONTRADICTED = "claimflow.claim.contradicted"
FLIPPED = "claimflow.verdict.flipped"
JOB_FINISHED = "claimflow.job.finished"
_NOUNS = {CONTRADICTED: "contradiction", FLIPPED: "flipped verdict", JOB_FINISHED: "finished job"}
TITLE_WIDTH = 120


@dataclass(frozen=True)
class Event:
    """An event on a `subject` like `claim.<id>` or `job.<id>`. `text` is a line for a person."""

    name: str
    subject: str
    text: str
    details: dict[str, Any]


def announce(events: Sequence[Event], settings: Settings) -> None:
    """Emit each event to Prefect, and send them all to the `notify` addresses as one message."""
    if not (events and in_flow_run()):
        return
    from prefect.events import emit_event

    for event in events:
        resource = {
            "prefect.resource.id": f"claimflow.{event.subject}",
            "prefect.resource.name": shorten(chat(event.text), TITLE_WIDTH),
        }
        emit_event(event.name, resource, payload={"text": chat(event.text), **event.details})
    counts = Counter(_NOUNS[event.name] for event in events)
    title = "claimflow: " + ", ".join(plural(count, noun) for noun, count in counts.items())
    try:
        for service in notify.send(settings, title, list(dict.fromkeys(e.text for e in events))):
            log.warning("%s did not take the message “%s”", service, title)
    except InputError as error:  # the verdicts are stored, so the run goes on
        log.warning("%s", error)


def of_claim(
    claim_id: str, text: str, status: Status, *, flipped: bool, **details: object
) -> list[Event]:
    """The events of a claim that now stands at `status`. If `flipped`, it stood at another."""
    applies = {FLIPPED: flipped, CONTRADICTED: status is Status.CONTRADICTED}
    details |= {"claim_id": claim_id, "status": status.value}
    return [Event(name, f"claim.{claim_id}", text, details) for name in applies if applies[name]]
