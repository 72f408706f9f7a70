import subprocess
import sys

import psutil

from tests.support import wait_for

PARENT = """
import os, time
from claimflow.processes import guarded
with guarded(["sh", "-c", "sleep 600 & sleep 600"], os.environ, None):
    time.sleep(600)
"""


def test_children_end_when_their_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT]) as parent:
        descendants = psutil.Process(parent.pid).children
        wait_for(lambda: [one.name() for one in descendants(recursive=True)].count("sleep") == 2)
        family = descendants(recursive=True)
        parent.kill()
    assert psutil.wait_procs(family, timeout=60)[1] == []
