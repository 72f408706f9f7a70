"""The automation that posts claimflow's events to a webhook."""

from prefect import get_client
from prefect.blocks.webhook import Webhook
from prefect.events.actions import CallWebhook
from prefect.events.schemas.automations import AutomationCore, EventTrigger
from prefect.types import SecretDict
from pydantic import SecretStr

from claimflow.orchestration import events

NAME = "claimflow-webhook"

# A brief's words reach the template as values only, and leave it as JSON strings.
_PAYLOAD = """{
  "event": {{ event.event | tojson }},
  "text": {{ event.payload.text | tojson }},
  "details": {{ event.payload | tojson }}
}"""


def install(url: SecretStr) -> None:
    """Create the automation on the configured server, or point it at another address."""
    block = Webhook(url=url, headers=SecretDict({"Content-Type": "application/json"}))
    automation = AutomationCore(
        name=NAME,
        description="Posts each contradiction, flipped verdict and finished job.",
        trigger=EventTrigger(
            expect={events.CONTRADICTED, events.FLIPPED, events.JOB_FINISHED},
            for_each={"prefect.resource.id"},
        ),
        actions=[CallWebhook(block_document_id=block.save(NAME, overwrite=True), payload=_PAYLOAD)],
    )
    remove()
    with get_client(sync_client=True) as client:
        client.create_automation(automation)


def remove() -> None:
    with get_client(sync_client=True) as client:
        for automation in client.read_automations_by_name(NAME):
            client.delete_automation(automation.id)
