"""`claimflow desk`: the report with buttons."""

import getpass
import signal
import threading
from contextlib import suppress
from typing import Annotated

import typer

from claimflow.cli.common import AuthorOption

DESK_PORT = 4300


def desk(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = DESK_PORT,
    author: AuthorOption = None,
) -> None:
    """Serve the report on loopback, with buttons to decide findings, flags and jobs."""
    from claimflow.desk.server import running
    from claimflow.settings import load_settings

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        running(load_settings(), port, author or getpass.getuser()) as address,
    ):
        print(f"Desk: {address}", flush=True)
        threading.Event().wait()
