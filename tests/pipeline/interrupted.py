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
from claimflow.errors import ClaimflowError
from claimflow.orchestration import node
from claimflow.warehouse import database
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

    def before(module, name, caller):
        """Makes a step of each call that `caller` makes to the function."""
        function = getattr(module, name)

        def stepped(*arguments, **options):
            if sys._getframe(1).f_code.co_name == caller:
                step(duckdb.IOException("No space left on device"))
            return function(*arguments, **options)

        setattr(module, name, stepped)

    sys.addaudithook(on_audit)
    before(database, "to_json", caller="insert")
    if mode == "kill":
        before(node, "in_flow_run", caller="call")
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
    # What a first run loads and compiles is inherited. DuckDB's threads end with its connections.
    claimflow.verify(brief, home=f"{folder}/warm", **OFFLINE)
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
