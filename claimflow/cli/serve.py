"""The commands for running unattended."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from claimflow.cli.common import OfflineOption, ReaderOption, SourcesOption, settings_from
from claimflow.cli.desk import DESK_PORT
from claimflow.errors import InputError
from claimflow.report.escape import terminal


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="For the server and its UI.")] = 4200,
    inbox: Annotated[
        Path | None, typer.Option(help="The folder to watch. Default: inbox in the home folder.")
    ] = None,
    desk_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For the desk. Default: 4300 if free.")
    ] = None,
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    reader: ReaderOption = None,
) -> None:
    """Start Prefect's server and UI, the schedules and the desk. Ctrl-C stops it all."""
    from claimflow.desk.server import running
    from claimflow.orchestration import serve as serving
    from claimflow.processes import is_free

    settings = settings_from(sources, offline, reader, inbox=inbox)
    folder = settings.inbox or settings.home / "inbox"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be the inbox: {error.strerror}") from error

    # Two homes may be served on one machine, told apart by --port alone.
    if desk_port is None:
        desk_port = DESK_PORT if port != DESK_PORT and is_free(DESK_PORT) else 0
    with running(settings, desk_port, getpass.getuser(), "--desk-port") as desk:

        def announce(address: str) -> None:
            lines = f"Prefect UI: {address}", f"Desk: {desk}", f"Inbox: {folder}"
            print(*map(terminal, lines), sep="\n", flush=True)

        serving.serve(settings.model_copy(update={"inbox": folder}), port, announce)


def morning() -> None:
    """Publish the morning report and send its summary now. `serve` does this on a schedule."""
    from claimflow.flows.morning import morning_report
    from claimflow.orchestration.launch import launch
    from claimflow.settings import load_settings

    print(terminal(launch(morning_report, load_settings())))


def webhook(
    remove: Annotated[bool, typer.Option("--remove", help="Stop posting instead.")] = False,
) -> None:
    """Have the Prefect server post contradictions, flips and finished jobs to webhook_url."""
    from claimflow.orchestration import webhook as automation
    from claimflow.orchestration.launch import connected
    from claimflow.settings import load_settings

    settings = load_settings()
    if not (remove or settings.webhook_url):
        raise InputError("set CLAIMFLOW_WEBHOOK_URL to the address to post to")
    with connected(settings):
        if settings.webhook_url and not remove:
            automation.install(settings.webhook_url)
        else:
            automation.remove()
    print(f"The automation {automation.NAME} is {'removed' if remove else 'installed'}.")
