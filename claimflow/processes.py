"""Child processes that are never left behind, and the loopback ports that they listen on."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from claimflow import guard
from claimflow.errors import InputError

LOOPBACK = "127.0.0.1"


def listen(port: int, option: str = "--port") -> socket.socket:
    """A socket that listens on a loopback port. An error names `option` as the way to change it."""
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"port {port} is in use or not allowed ({os.strerror(error.errno or 0)}); "
            f"choose another with {option}"
        ) from error


def is_free(port: int) -> bool:
    with suppress(InputError), listen(port):
        return True
    return False


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def guarded(
    command: Sequence[str], variables: Mapping[str, str], log: Path | None, cwd: Path | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs a command that ends, with its children, when the block or this process does.

    That holds even if this process is killed. They have a session of their own, so that Ctrl-C
    reaches only us and we choose the order. Without a log, their output goes to standard error.
    """
    with log.open("wb") if log else open(os.dup(2), "wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-I", guard.__file__, *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            env=variables,
            cwd=cwd,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=guard.GRACE_SECONDS + 5)
        # In case it was the guard that died.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
