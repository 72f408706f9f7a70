"""The whole command: one brief beside the imports, and 1,000 briefs beside 100 and a re-run.

    python benchmarks/pipeline.py [BRIEF LIBRARY]

The archive is the brief under 1,000 dates. Everything runs offline.
"""

import datetime as dt
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from claimflow.telemetry import turn_off_telemetry

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(*arguments, home=None):
    """CPU seconds, which other work on the machine disturbs least, and peak memory in MB."""
    env = os.environ | ({"CLAIMFLOW_HOME": str(home)} if home else {})
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *map(str, arguments)], env=env, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def archive(brief, folder, size):
    text = brief.read_text(encoding="utf-8")
    date = re.search(r"\d{4}-\d\d-\d\d", text)[0]
    folder.mkdir()
    for offset in range(size):
        day = str(dt.date.fromisoformat(date) + dt.timedelta(offset))
        (folder / f"brief-{day}{brief.suffix}").write_text(text.replace(date, day), "utf-8")
    return folder


def main(brief, library, scratch):
    def verify(path, home, *more):
        flags = ("--offline", "--sources", library, *more)
        return run("-m", "claimflow", "verify", path, *flags, home=scratch / home)

    verify(brief, "one")
    pairs = [
        (
            run("-c", "from prefect import flow, task; import duckdb")[0],
            verify(brief, "one", "--again")[0],
        )
        for _ in range(5)
    ]
    imports, one = map(statistics.median, zip(*pairs, strict=True))
    print(f"one brief: {one:.2f} s, {one / imports:.2f}x the imports ({imports:.2f} s)")

    hundred, _ = verify(archive(brief, scratch / "100", 100), "hundred")
    thousand, memory = verify(archive(brief, scratch / "1000", 1000), "thousand")
    print(f"1,000 briefs: {thousand:.0f} s, {thousand / hundred:.1f}x 100, in {memory:.0f} MB")
    again, memory = verify(scratch / "1000", "thousand")
    print(f"unchanged re-run: {again:.1f} s, {again / thousand:.1%} of that, in {memory:.0f} MB")


if __name__ == "__main__":
    turn_off_telemetry()
    paths = [Path(path) for path in sys.argv[1:]] or [EXAMPLES / "brief.md", EXAMPLES / "sources"]
    with tempfile.TemporaryDirectory() as folder:
        main(*paths, Path(folder))
