"""Score flags against labelled rounds, through `claimflow verify --offline`.

    python benchmarks/score_flags.py benchmarks/cases/flags-1 [--sources PATH] [--misses]

A round is a folder of dated briefs with an `expected.jsonl` of {brief, line, label, kind, chain}.
Rows with the same `chain` are the same doubt.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path

BRIEF_SUFFIXES = {".md", ".markdown", ".txt", ".html", ".docx"}


def verify(folder: Path, sources: list[str]) -> dict[Path, list[dict]]:
    """The flags of each brief, from a fresh warehouse."""
    briefs = [str(path) for path in sorted(folder.rglob("*")) if path.suffix in BRIEF_SUFFIXES]
    libraries = [argument for source in sources for argument in ("--sources", source)]
    command = ["-m", "claimflow", "verify", *briefs, "--offline", "--format", "json", *libraries]
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            [sys.executable, *command],
            env=os.environ | {"CLAIMFLOW_HOME": home},
            stdout=subprocess.PIPE,
            check=True,
        )
    return {
        Path(each["path"]).resolve(): each["flags"] for each in json.loads(done.stdout)["briefs"]
    }


def score(folder: Path, sources: list[str]) -> tuple[Counter[str], list[str]]:
    lines = (folder / "expected.jsonl").read_text("utf-8").splitlines()
    expected = [json.loads(line) for line in lines if line.strip()]
    reported = verify(folder, sources)
    for row in expected:
        flags = reported.get((folder / row["brief"]).resolve(), [])
        row["flag"] = next((flag for flag in flags if flag["line"] == row["line"]), None)
        row["place"] = f"{row['brief']}:{row['line']}"
    found = [row for row in expected if row["flag"]]
    chains: dict[str, list[dict]] = {}
    for row in expected:
        chains.setdefault(row["chain"], []).append(row)
    carried = [pair for rows in chains.values() for pair in pairwise(sorted(rows, key=_day))]
    taken = {id(row["flag"]) for row in found}

    misses = {
        "not found": [row["place"] for row in expected if not row["flag"]],
        "not a flag": [
            f"{path.name}:{flag['line']}"
            for path, flags in reported.items()
            for flag in flags
            if id(flag) not in taken
        ],
        "wrong kind": [
            f"{row['place']} {row['flag']['kind']} for {row['kind']}"
            for row in found
            if row["flag"]["kind"] != row["kind"]
        ],
        "id lost": [f"{a['place']} -> {b['place']}" for a, b in carried if not _same(a, b)],
        "wrong merge": sorted(
            {
                " = ".join(sorted((str(a["chain"]), str(b["chain"]))))
                for a, b in combinations(found, 2)
                if a["chain"] != b["chain"] and _same(a, b)
            }
        ),
    }
    counts = Counter({name: len(places) for name, places in misses.items()})
    counts.update(flags=len(expected), carried=len(carried))
    return counts, [f"{name}: {place}" for name, places in misses.items() for place in places]


def _day(row: dict) -> str:
    return max(row["flag"]["labels"], default="") if row["flag"] else row["brief"]


def _same(one: dict, other: dict) -> bool:
    return bool(one["flag"] and other["flag"]) and one["flag"]["id"] == other["flag"]["id"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rounds", nargs="+", type=Path)
    parser.add_argument("--sources", action="append", default=[])
    parser.add_argument("--misses", action="store_true", help="list each miss")
    arguments = parser.parse_args()
    for folder in arguments.rounds:
        n, misses = score(folder, arguments.sources)
        found = n["flags"] - n["not found"]
        print(
            f"{folder.name}: found {found}/{n['flags']}, with {n['not a flag']} extra; "
            f"right kind {found - n['wrong kind']}/{n['flags']}; "
            f"ids kept {n['carried'] - n['id lost']}/{n['carried']}; "
            f"wrong merges {n['wrong merge']}"
        )
        if arguments.misses:
            print(*misses, sep="\n")


if __name__ == "__main__":
    main()
