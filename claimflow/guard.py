"""Runs a command, and ends it with all its children when standard input closes.

Its parent holds the other end of that pipe, so the command ends however the parent does, even by
SIGKILL. This file is run as a script, as the leader of a new process group.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys

GRACE_SECONDS = 10


def guard(command: list[str]) -> None:
    # A handler, because the program would inherit SIG_IGN.
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        program = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        while program.poll() is None:
            if select.select([sys.stdin], [], [], 0.1)[0]:
                os.killpg(0, signal.SIGTERM)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    program.wait(GRACE_SECONDS)
                return
        print(f"[the program exited with status {program.returncode}]", flush=True)
    except OSError as error:
        print(f"[the program could not be started: {error}]", flush=True)
    finally:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    guard(sys.argv[1:])
