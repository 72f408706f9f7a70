"""Messages to the Apprise addresses of the `notify` setting. The addresses are secrets."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from claimflow.errors import InputError
from claimflow.report.escape import chat
from claimflow.settings import Settings

if TYPE_CHECKING:
    from apprise import NotifyBase

MOST_LINES = 20


def services(settings: Settings) -> "list[NotifyBase]":
    if not settings.notify:
        return []
    from apprise import Apprise, AppriseAsset

    asset = AppriseAsset(app_id="claimflow", app_desc="claimflow")
    found = []
    for number, address in enumerate(settings.notify.get_secret_value().split(), 1):
        if (service := Apprise.instantiate(address, asset=asset)) is None:
            raise InputError(f"notify: address {number} is not one that Apprise knows")
        found.append(service)
    return found


def send(
    settings: Settings, title: str, lines: Sequence[str], attachment: Path | None = None
) -> list[str]:
    """Send a message to each `notify` address, and return the names of the services that failed."""
    more = [f"And {len(lines) - MOST_LINES} more."] if lines[MOST_LINES:] else []
    body = "\n".join(map(chat, [*lines[:MOST_LINES], *more]))
    failed = []
    for service in services(settings):
        from apprise import Apprise

        attach = str(attachment) if attachment and service.attachment_support else None
        if not Apprise(service).notify(body, chat(title), body_format="text", attach=attach):
            failed.append(str(service.service_name))
    return failed
