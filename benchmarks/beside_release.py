"""CPU time and peak memory of `claimflow verify` here, and in a checkout of another release.

    git worktree add ../other 4108073
    python benchmarks/beside_release.py ../other BRIEFS LIBRARY

The two take turns, offline and each time into a new warehouse. The medians of three are compared.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from pipeline import run

from claimflow.telemetry import turn_off_telemetry


def verify(checkout, briefs, library):
    os.chdir(checkout)  # `python -m` looks here first
    with tempfile.TemporaryDirectory() as home:
        return run(
            "-m", "claimflow", "verify", briefs, "--offline", "--sources", library, home=home
        )


if __name__ == "__main__":
    turn_off_telemetry()
    other, briefs, library = (Path(path).resolve() for path in sys.argv[1:])
    checkouts = (Path(__file__).resolve().parent.parent, other)
    rounds = [[verify(checkout, briefs, library) for checkout in checkouts] for _ in range(3)]
    for at, (name, unit) in enumerate((("CPU time", "s"), ("peak memory", "MB"))):
        here, there = (statistics.median(one[side][at] for one in rounds) for side in (0, 1))
        print(f"{name}: {here:.1f} {unit} against {there:.1f} {unit}, {here / there:.2f}x")
