"""A Prefect server and its UI on loopback, as a child process."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen
from tempfile import TemporaryDirectory

import requests

from claimflow.errors import ClaimflowError
from claimflow.processes import LOOPBACK, guarded, listen
from claimflow.sources.faults import Fault
from claimflow.sources.proxies import keep_off_proxies, trusted_certificates

START_SECONDS = 180
LOG_NAME = "server.log"


def is_up(api_url: str) -> bool:
    """Whether the Prefect server answers, if only to ask for a key.

    Every use of a server starts here, so this is where Prefect's clients are kept off proxies.
    """
    try:
        keep_off_proxies(api_url)
        reply = requests.get(f"{api_url}/health", timeout=5, verify=trusted_certificates())
    except (OSError, ValueError, Fault):
        return False
    return reply.status_code in (200, 401, 403)


@contextmanager
def child(
    arguments: list[str], variables: dict[str, str], log: Path | None = None
) -> Iterator[Popen[bytes]]:
    """Run Python as a child process, in an empty folder since Prefect imports from its folder."""
    command = [sys.executable, *arguments]
    with (
        TemporaryDirectory() as folder,
        guarded(command, os.environ | variables, log, Path(folder)) as process,
    ):
        yield process


@contextmanager
def local_server(folder: Path, port: int) -> Iterator[str]:
    """Run a Prefect server, and yield the API's address."""
    with server_process(folder, port) as (api_url, _):
        yield api_url


@contextmanager
def server_process(
    folder: Path, port: int, keep_days: float | None = None
) -> Iterator[tuple[str, Popen[bytes]]]:
    """Run a Prefect server with its database and log in `folder`. Yields its API and its process.

    It deletes a run, with its logs and artifacts, `keep_days` after its end.
    """
    listen(port).close()
    folder.mkdir(parents=True, exist_ok=True)
    api_url = f"http://{LOOPBACK}:{port}/api"
    keep_off_proxies(api_url)
    log = folder / LOG_NAME
    env = {
        "PREFECT_HOME": str(folder),
        "PREFECT_API_URL": api_url,
        # Otherwise the UI calls port 4200, and the server writes into site-packages.
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder / "ui"),
        # By default an hour of each schedule's runs is listed in advance, under random names.
        "PREFECT_SERVER_SERVICES_SCHEDULER_MIN_SCHEDULED_TIME": "PT1M",
        "PREFECT_SERVER_SERVICES_SCHEDULER_MIN_RUNS": "1",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "15",
    }
    if keep_days:
        env |= {
            "PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
            "PREFECT_SERVER_SERVICES_DB_VACUUM_RETENTION_PERIOD": str(round(keep_days * 86400)),
        }
    arguments = ["-m", "prefect", "server", "start", "--host", LOOPBACK, "--port", str(port)]
    with child(arguments, env, log) as process:
        deadline = time.monotonic() + START_SECONDS
        while not is_up(api_url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise ClaimflowError(f"the Prefect server did not start; see {log}")
            time.sleep(0.25)
        yield api_url, process
