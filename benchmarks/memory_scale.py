"""One more brief with 3,650 different ones stored, beside the same in an empty warehouse.

    python benchmarks/memory_scale.py [FOLDER]

The briefs are those of cases/week-*, ten to a day, each round with other digits and other names for
its systems. Engines, cards and metrics recur. A figure of every tenth brief is ruled wrong. A
FOLDER keeps the warehouse for another run.
"""

import datetime as dt
import random
import re
import shutil
import statistics
import string
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from pipeline import run

import claimflow
from claimflow.warehouse import decisions
from claimflow.warehouse.database import Warehouse

BRIEFS, ROUNDS = 3650, 5
MODELS = sorted((Path(__file__).parent / "cases").glob("week-*/briefs/*.md"))
TITLES = "".join(file.read_text("utf-8") for file in MODELS[0].parents[2].glob("week-*/*/*.jsonl"))
SYSTEMS = re.compile("|".join(set(re.findall(r'"title": "(\w+):', TITLES))))


def write(folder, number, model):
    chance = random.Random(number // len(MODELS))
    ending = "".join(chance.choices(string.ascii_lowercase, k=3))
    digits = str.maketrans("123456789", "".join(chance.sample("123456789", 9)))
    text = SYSTEMS.sub(rf"\g<0>{ending}", model.read_text("utf-8"))
    text = re.sub(r"(?<![\w.:/-])\d[\d.,]*", lambda found: found[0].translate(digits), text)
    day = dt.date(2026, 1, 1) + dt.timedelta(number // 10)
    file = folder / f"desk-{string.ascii_lowercase[number % 10]}" / f"{day}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(re.sub(r"\d{4}-\d\d-\d\d", str(day), text), encoding="utf-8")
    return file


def fill(folder, home):
    files = [write(folder, at, model) for at, model in enumerate(islice(cycle(MODELS), BRIEFS))]
    report = claimflow.verify(files, home=home, offline=True)
    with Warehouse(home).write() as con:
        for brief in report.briefs[::10]:
            for claim in [claim for claim in brief.claims if claim.kind == "number"][3:4]:
                decisions.decide(con, claim.id, "contradicted", "editor", "")


def main(scratch):
    if not (scratch / "full").exists():
        fill(scratch / "briefs", scratch / "full")
    times = []
    for at in range(ROUNDS + 1):
        file = write(scratch / "briefs", BRIEFS + at, MODELS[(BRIEFS + at) % len(MODELS)])
        command = ("-m", "claimflow", "verify", file, "--offline", "--again")
        shutil.rmtree(scratch / "empty" / "warehouse", ignore_errors=True)
        (scratch / "empty" / "claimflow.duckdb").unlink(missing_ok=True)
        times.append([run(*command, home=scratch / home)[0] for home in ("empty", "full")])
    empty, full = map(statistics.median, zip(*times[1:], strict=True))
    print(f"empty: {empty:.2f} s of CPU; {BRIEFS:,} stored: {full:.2f} s, {full / empty:.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else folder))
