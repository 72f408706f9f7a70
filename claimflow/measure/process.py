"""An engine's process: started under a guard, watched until it is ready, never left behind."""

import contextlib
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from claimflow.measure.results import JobFault, MeasureError
from claimflow.processes import guarded

LOG_NAME = "engine.log"
TAIL_BYTES, TAIL_LINES = 6000, 40
# A Python engine prints long tracebacks after the line that names the cause.
DIAGNOSED_BYTES = 200_000
SIGNS = {
    JobFault.OUT_OF_MEMORY: (
        "out of memory",
        "outofmemoryerror",
        "not enough memory",
        "no available memory",
        "less than desired gpu memory utilization",
        "larger than the available kv cache memory",
        "failed to allocate",
        "cannot allocate memory",
        "bad_alloc",
        "exited with status -9]",
    ),
    JobFault.INVALID: (
        "unrecognized arguments",
        "invalid choice",
        "error: invalid argument",
        "error while handling argument",
        "failed to load model",
        "is not a local folder",
        "gated repo",
        "trust_remote_code=true",
        "could not be started",
    ),
}
DIAGNOSES = {
    JobFault.OUT_OF_MEMORY: "the engine ran out of memory",
    JobFault.INVALID: "the engine refused its model or its settings",
    JobFault.CRASHED: "the engine exited",
}


def log_tail(folder: Path) -> str:
    """The last lines of the engine that was last started in this folder."""
    return "\n".join(_end_of(folder / LOG_NAME, TAIL_BYTES).splitlines()[-TAIL_LINES:])


def _end_of(log: Path, size: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - size, 0))
            return re.sub(r"\x1b\[[0-9;]*m", "", file.read().decode(errors="replace"))
    except FileNotFoundError:
        return ""


@contextlib.contextmanager
def serving(
    command: Sequence[str],
    variables: Mapping[str, str],
    folder: Path,
    is_ready: Callable[[], bool],
    timeout: float,
) -> Iterator[None]:
    """Run the body while the engine is up. If the engine dies, its log names the fault."""
    log = folder / LOG_NAME
    with guarded(command, variables, log, cwd=folder) as process:
        try:
            _wait_until_ready(process, is_ready, timeout)
            yield
        except MeasureError as error:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            raise _diagnosis(error, log, exited=process.poll() is not None) from None


def _wait_until_ready(
    process: subprocess.Popen[bytes], is_ready: Callable[[], bool], timeout: float
) -> None:
    deadline = time.monotonic() + timeout
    while not is_ready():
        if process.poll() is not None or time.monotonic() > deadline:
            raise MeasureError(JobFault.NOT_READY, f"the engine was not ready after {timeout:g} s")
        time.sleep(0.1)


def _diagnosis(error: MeasureError, log: Path, *, exited: bool) -> MeasureError:
    said = _end_of(log, DIAGNOSED_BYTES).lower()
    fault = next(
        (f for f, signs in SIGNS.items() if any(s in said for s in signs)), JobFault.CRASHED
    )
    # A server may hang on after the child that held the model has run out of memory.
    if exited or (fault is JobFault.OUT_OF_MEMORY and error.fault is JobFault.NOT_READY):
        when = "at its start" if error.fault is JobFault.NOT_READY else "under load"
        return MeasureError(fault, f"{DIAGNOSES[fault]} {when}")
    return error
