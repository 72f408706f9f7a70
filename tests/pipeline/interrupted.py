"""`interrupted.py kill|fail FOLDER BRIEF`: break a run at each of its steps and writes in turn.

Home N of FOLDER starts as a copy of FOLDER/start, is broken at step N, and is then run again.
Runs are forked, so that Prefect is imported once.
"""

import errno
import os
import shutil
import signal
import sys
import traceback
from itertools import count
from pathlib import Path

import duckdb

import claimflow
from claimflow.briefs import read_brief
from claimflow.errors import ClaimflowError
from claimflow.flows.evaluate import claims_of
from claimflow.settings import load_settings
from tests.support import OFFLINE

UNTOUCHED, CRASHED = 10, 11
FILE_WRITES = ("os.rename", "os.chmod", "os.utime", "shutil.copyfile")


def arm(mode, at, home):
    steps = count(1)
    hit = []

    def step(error):
        if next(steps) == at:
            hit.append(at)
            if mode == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise error

    def on_audit(event, arguments):
        writes = event in FILE_WRITES or (event == "open" and arguments[2] & os.O_CREAT)
        if writes and str(arguments[0]).startswith(str(home)):
            step(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)))

    def on_call(frame, *_):
        place = (frame.f_globals.get("__name__"), frame.f_code.co_name)
        if place == ("claimflow.warehouse.database", "insert") or (
            mode == "kill" and place == ("claimflow.orchestration.node", "call")
        ):
            step(duckdb.IOException("No space left on device"))

    sys.addaudithook(on_audit)
    sys.settrace(on_call)
    return hit


def run(brief, home, mode=None, at=0):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        hit = arm(mode, at, home) if mode else None
        claimflow.verify(brief, home=home, **OFFLINE)
        os._exit(0 if hit else UNTOUCHED)
    except ClaimflowError as error:
        os._exit(error.exit_status)
    except BaseException:
        traceback.print_exc()
        os._exit(CRASHED)


def main(mode, folder, brief):
    # Load the vocabulary once, by a path that starts no DuckDB thread before the forks.
    list(claims_of([read_brief(Path(brief))], load_settings(home=f"{folder}/warm", **OFFLINE)))
    for at in count(1):
        home = Path(folder) / str(at)
        shutil.copytree(Path(folder) / "start", home)
        broken = run(brief, home, mode, at)
        if broken == UNTOUCHED:
            return
        assert broken in (0, 3, -signal.SIGKILL), f"step {at} ended with {broken}"
        assert run(brief, home) == UNTOUCHED, f"the run after step {at} failed"


if __name__ == "__main__":
    main(*sys.argv[1:])
