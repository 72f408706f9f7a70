"""A Prefect server and its UI on loopback, as a child process."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from claimflow.errors import ClaimflowError, InputError

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 10


def is_up(api_url: str) -> bool:
    """Any answer will do: a server that wants a key is up too."""
    with requests.Session() as session:
        session.trust_env = not api_url.startswith("http://127.0.0.1")
        try:
            return session.get(f"{api_url}/health", timeout=5).status_code in (200, 401, 403)
        except requests.RequestException:
            return False


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


def require_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"port {port} is in use or not allowed ({os.strerror(error.errno or 0)}); "
            "choose another with --port"
        ) from error


@contextmanager
def child(
    arguments: list[str], env: dict[str, str], log: Path | None = None
) -> Iterator[psutil.Popen]:
    """A Python child that ends with the block, together with all that it started.

    It has a session of its own, so that Ctrl-C reaches only us and we choose the order.
    """
    with log.open("w") if log else open(os.dup(2), "w") as output:
        process = psutil.Popen(
            [sys.executable, "-P", *arguments],
            env=os.environ | env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        _stop(process)


def _stop(process: psutil.Popen) -> None:
    family: list[psutil.Process] = [process]
    with suppress(psutil.NoSuchProcess):
        family += process.children(recursive=True)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for member in family:
            with suppress(psutil.NoSuchProcess):
                end(member)
        deadline = time.monotonic() + STOP_SECONDS
        while any(map(_is_alive, family)) and time.monotonic() < deadline:
            time.sleep(0.1)
    process.poll()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def local_server(folder: Path, port: int) -> Iterator[str]:
    """Yields the API's address. The server keeps its database and its log in `folder`."""
    require_free(port)
    folder.mkdir(parents=True, exist_ok=True)
    api_url = f"http://{HOST}:{port}/api"
    log = folder / "server.log"
    env = {
        "PREFECT_HOME": str(folder),
        "PREFECT_API_URL": api_url,
        # Otherwise the UI calls port 4200, and the server writes into site-packages.
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(folder / "ui"),
    }
    arguments = ["-m", "prefect", "server", "start", "--host", HOST, "--port", str(port)]
    with child(arguments, env, log) as process:
        deadline = time.monotonic() + START_SECONDS
        while not is_up(api_url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise ClaimflowError(f"the Prefect server did not start; see {log}")
            time.sleep(0.25)
        yield api_url
