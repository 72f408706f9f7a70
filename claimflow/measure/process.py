"""An engine's process: started under a guard, watched until it is ready, never left behind."""

import contextlib
import re
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from claimflow.identifiers import without_addresses
from claimflow.measure.results import TRANSIENT, JobFault, MeasureError
from claimflow.processes import guarded
from claimflow.text.folding import COLOUR_CODE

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
_EXCEPTION = re.compile(r"\b\w*(?:Error|Exception): (?:\d+ validation errors? for .+\n)?.+")
# A parent process ends with one of these, after the child's exception that says why.
_REFERS_BACK = re.compile(r"see (root cause|stack trace)|initialization failed", re.IGNORECASE)
_MAY_PASS = re.compile(r"connect|timed? ?out|address already in use|NCCL|HTTP|CUDA error", re.I)
DIAGNOSES = {
    JobFault.OUT_OF_MEMORY: "the engine ran out of memory",
    JobFault.INVALID: "the engine could not run with this model and these settings",
    JobFault.CRASHED: "the engine exited",
}


def log_tail(folder: Path) -> str:
    """The last lines of the engine that was last started in this folder."""
    return "\n".join(_end_of(folder / LOG_NAME, TAIL_BYTES).splitlines()[-TAIL_LINES:])


def _end_of(log: Path, size: int) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(log.stat().st_size - size, 0))
            return COLOUR_CODE.sub("", file.read().decode(errors="replace"))
    except FileNotFoundError:
        return ""


@contextlib.contextmanager
def serving(
    command: Sequence[str],
    variables: Mapping[str, str],
    folder: Path,
    is_ready: Callable[[], bool],
    timeout: float,
    downloaded: Callable[[], int] = lambda: 0,
) -> Iterator[None]:
    """Run the body while the engine is up. If the engine dies, its log names the fault.

    The time to start counts from when the bytes that are `downloaded` last changed.
    """
    log = folder / LOG_NAME
    with guarded(command, variables, log, cwd=folder) as process:
        try:
            _wait_until_ready(process, is_ready, timeout, downloaded)
            yield
        except MeasureError as error:
            if error.fault not in TRANSIENT:
                raise
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            raise _diagnosis(error, log, exited=process.poll() is not None) from None


def _wait_until_ready(
    process: subprocess.Popen[bytes],
    is_ready: Callable[[], bool],
    timeout: float,
    downloaded: Callable[[], int],
) -> None:
    deadline, size = time.monotonic() + timeout, downloaded()
    while not is_ready():
        if (size_now := downloaded()) != size:
            deadline, size = time.monotonic() + timeout, size_now
        if process.poll() is not None or time.monotonic() > deadline:
            raise MeasureError(JobFault.NOT_READY, f"the engine was not ready after {timeout:g} s")
        time.sleep(0.05)


def _diagnosis(error: MeasureError, log: Path, *, exited: bool) -> MeasureError:
    log_text, at_start = _end_of(log, DIAGNOSED_BYTES), error.fault is JobFault.NOT_READY
    traced = log_text.partition("Traceback")[2]
    raised = (" ".join(found.split()) for found in reversed(_EXCEPTION.findall(traced)))
    cause = next((line for line in raised if not _REFERS_BACK.search(line)), "")
    # What an engine logged before its first exception, it outlived.
    judged = (traced if cause else log_text).lower()
    fault = _fault(judged, without_addresses(cause), at_start=at_start)
    # A server may hang on after the child that held the model has run out of memory.
    if not (exited or (fault is JobFault.OUT_OF_MEMORY and at_start)):
        return error
    reason = f"{DIAGNOSES[fault]} {'at its start' if at_start else 'under load'}"
    return MeasureError(fault, f"{reason}: {cause[:300]}" if cause else reason)


def _fault(log_text: str, cause: str, *, at_start: bool) -> JobFault:
    for fault, signs in SIGNS.items():
        if any(sign in log_text for sign in signs):
            return fault
    if cause:
        return JobFault.INVALID if at_start and not _MAY_PASS.search(cause) else JobFault.CRASHED
    # SGLang too ends itself with signal 9, but only after an exception.
    return JobFault.OUT_OF_MEMORY if "exited with status -9]" in log_text else JobFault.CRASHED
