"""Finding the files of the inbox that are no longer being written."""

import logging
import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from claimflow.briefs import find_briefs
from claimflow.errors import InputError

log = logging.getLogger(__name__)

RECENT_SECONDS = 3600


def whole_files(inbox: Path, settle: float) -> list[str]:
    """The inbox's briefs that are unchanged for `settle` seconds, and that nothing is writing."""
    if not inbox.is_dir():
        raise InputError(f"{inbox}: the inbox is not a folder")
    files, _ = find_briefs([inbox])
    before = _states(files)
    newest = max((changed for changed, _ in before.values()), default=0)
    if time.time() - newest < settle:
        time.sleep(settle)
    after = _states(files)
    busy = _being_written() if time.time() - newest < RECENT_SECONDS else set()
    whole = [
        str(file)
        for file, state in after.items()
        if state == before.get(file) and os.path.realpath(file) not in busy
    ]
    if waiting := len(after) - len(whole):
        log.info("%d files are still being written, and wait for the next run", waiting)
    return whole


def _states(files: list[Path]) -> dict[Path, tuple[float, int]]:
    states = {}
    for file in files:
        with suppress(FileNotFoundError):
            status = file.stat()
            # A copy that keeps the original's date still moves the time of the last change.
            states[file] = max(status.st_mtime, status.st_ctime), status.st_size
    return states


def _being_written() -> set[str]:
    """The paths of the files that are open for writing. Only Linux tells, so elsewhere none."""
    return {
        file.path
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
        if getattr(file, "mode", "r") != "r"
    }
