"""`interrupted.py kill|fail FOLDER BRIEF`: break a run at each of its steps and writes in turn.

Home N of FOLDER starts as a copy of FOLDER/start, is broken at step N, and is then run again.
A kill leaves the files as they are, so one run is stopped at each step for a copy of them.
A step that leaves the same files as an earlier one gives no new home.
"""

import errno
import gc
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

CRASHED = 11
FILE_WRITES = ("os.rename", "os.chmod", "os.utime", "shutil.copyfile")


def arm(step, home, *, at_nodes):
    """Have `step` called before each write, with the error that a full disk would raise there."""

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
    if at_nodes:
        before(node, "in_flow_run", caller="call")


def start(brief, home, step, *, at_nodes=False):
    if child := os.fork():
        return child
    try:
        arm(step, home, at_nodes=at_nodes)
        claimflow.verify(brief, home=home, **OFFLINE)
        os._exit(0)
    except ClaimflowError as error:
        os._exit(error.exit_status)
    except BaseException:
        traceback.print_exc()
        os._exit(CRASHED)


def is_new(home, seen):
    """Whether a home's files differ from all those `seen`, which they then join."""
    files = {
        path.relative_to(home): (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in home.rglob("*")
    }
    if files in seen:
        return False
    seen.append(files)
    return True


def stopped_homes(brief, folder):
    """What a real kill inside a transaction leaves, and what one at each step would."""
    killed = shutil.copytree(folder / "start", folder / "0")

    def kill(error):
        if isinstance(error, duckdb.Error):
            os.kill(os.getpid(), signal.SIGKILL)

    assert os.waitpid(start(brief, killed, kill), 0)[1] == signal.SIGKILL
    yield killed
    live, seen = shutil.copytree(folder / "start", folder / "live"), []
    child = start(brief, live, lambda _: os.kill(os.getpid(), signal.SIGSTOP), at_nodes=True)
    for at in count(1):
        if not os.WIFSTOPPED(status := os.waitpid(child, os.WUNTRACED)[1]):
            assert status == 0, f"the run ended with {status}"
            return
        if is_new(live, seen):
            yield shutil.copytree(live, folder / str(at))
        os.kill(child, signal.SIGCONT)


def failed_homes(brief, folder):
    seen = []
    for at in count(1):
        home, steps = shutil.copytree(folder / "start", folder / str(at)), count(1)

        def step(error, at=at, steps=steps):
            if next(steps) == at:
                (folder / f"reached-{at}").touch()
                raise error

        status = os.waitstatus_to_exitcode(os.waitpid(start(brief, home, step), 0)[1])
        assert status in (0, 3), f"step {at} ended with {status}"
        if not (folder / f"reached-{at}").exists():
            return
        if is_new(home, seen):
            yield home
        else:
            shutil.rmtree(home)


def main(mode, folder, brief):
    # What a first run loads and compiles is inherited. DuckDB leaves no thread behind.
    claimflow.verify(brief, home=f"{folder}/warm", **OFFLINE)
    gc.freeze()
    for home in list({"kill": stopped_homes, "fail": failed_homes}[mode](brief, Path(folder))):
        claimflow.verify(brief, home=home, **OFFLINE)


if __name__ == "__main__":
    main(*sys.argv[1:])
