"""What a run pays for a large `--sources` file, beside one plain pass over it.

python benchmarks/library_speed.py [RECORDS]
"""

import json
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from claimflow.settings import Settings
from claimflow.sources import Sources

WORDS = [f"word{number}" for number in range(20_000)]


def key(number: int) -> str:
    month, serial = divmod(number, 50_000)
    return f"{15 + month // 12}{1 + month % 12:02}.{serial:05}"


def write_library(path: Path, count: int) -> None:
    draw = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            title = " ".join(draw.choices(WORDS, k=8))
            record = {"id": key(number), "title": title, "abstract": f"{title}. " * 18}
            print(json.dumps(record), file=file)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "records.jsonl")
        write_library(path, count)
        settings = Settings(home=Path(folder, "home"), sources=[path], offline=True)
        keys = [key(number) for number in range(0, count, count // 20)]

        def plain_pass() -> None:
            with path.open() as file:
                for line in file:
                    json.loads(line)

        plain = seconds(plain_pass)
        print(f"{count:,} records, {path.stat().st_size / 1e6:.0f} MB; plain pass {plain:.2f} s")
        for name, work in {
            "first run, 20 ids": lambda: Sources(settings).papers(keys),
            "later run, 20 ids": lambda: Sources(settings).papers(keys),
            "later run, 1 title": lambda: Sources(settings).find_titles(["word12345 word17171"]),
        }.items():
            taken = seconds(work)
            print(f"{name}: {taken:.3f} s, {taken / plain:.3f} of a plain pass")
        print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500_000)
