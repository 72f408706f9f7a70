"""How the cost of following flags grows with the length of a series.

    python benchmarks/flag_scale.py [--small 100] [--large 1000]

Each brief holds five doubts: three that are carried throughout, one that lasts three days, and
one of a single day. Costs are CPU seconds of `link_flags` alone.
"""

import argparse
import datetime as dt
import tempfile
import time
from pathlib import Path

from claimflow.flags.records import FlagOccurrence, FlagSignature
from claimflow.model import FlagKind
from claimflow.pipeline.flag_links import link_flags
from claimflow.records import Brief, FlagText
from claimflow.settings import Settings
from claimflow.warehouse import briefs
from claimflow.warehouse.database import Connection, Warehouse, transaction


def sightings(day: int) -> list[FlagOccurrence]:
    topics = ["a", "b", "c", f"short{day // 3}", f"single{day}"]
    return [
        FlagOccurrence(
            doubt=FlagText(label=f"C{n}", line=n, last_line=n, title=topic, text=topic),
            kind=FlagKind.MATURITY,
            finding=f"A finding on {topic}.",
            next_step="Decide.",
            trace=FlagSignature(label=f"C{n}", terms=frozenset(f"{topic}-{i}" for i in range(12))),
        )
        for n, topic in enumerate(topics, 1)
    ]


def store(con: Connection, day: int) -> float:
    date = dt.date(2001, 1, 1) + dt.timedelta(day)
    brief = Brief(path=f"/desk/brief-{date}.md", digest="", lines=[])
    doubts, settings = sightings(day), Settings()
    with transaction(con):
        briefs.store(con, str(day), brief, title="", date=date, stamp="", unsettled=False)
        start = time.process_time()
        link_flags(con, str(day), doubts, settings)
        return time.process_time() - start


def cost_of_storing(days: range) -> float:
    with tempfile.TemporaryDirectory() as home, Warehouse(Path(home)).session() as con:
        return sum(store(con, day) for day in days)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--small", type=int, default=100)
    parser.add_argument("--large", type=int, default=1000)
    arguments = parser.parse_args()
    cost_of_storing(range(5))
    for order, step in (("oldest first", 1), ("newest first", -1)):
        small, large = (
            cost_of_storing(range(n)[::step]) for n in (arguments.small, arguments.large)
        )
        print(f"{order}: {small:.1f} s and {large:.1f} s, ratio {large / small:.1f}")


if __name__ == "__main__":
    main()
