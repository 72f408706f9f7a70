"""Score briefs with planted errors and true look-alikes.

    python benchmarks/score_briefs.py benchmarks/cases/briefs-1 --sources arxiv.jsonl [--misses]

The folder holds briefs and `expected.jsonl`: {brief, line, text, kind, truth, why}.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

# These kinds are caught when a person is asked to look.
REVIEWED = ("count", "consistency")


def verify(briefs: list[Path], sources: Path) -> dict[str, list[dict]]:
    command = [str(Path(sys.executable).with_name("claimflow")), "verify", *map(str, briefs)]
    command += ["--offline", "--sources", str(sources), "--format", "json"]
    with tempfile.TemporaryDirectory() as home:
        done = subprocess.run(
            command, env=os.environ | {"CLAIMFLOW_HOME": home}, stdout=subprocess.PIPE, check=True
        )
    return {
        Path(brief["path"]).name: brief["claims"] for brief in json.loads(done.stdout)["briefs"]
    }


def overlapping(case: dict, claims: list[dict], folder: Path) -> list[dict]:
    line = (folder / case["brief"]).read_text(encoding="utf-8").split("\n")[case["line"] - 1]
    starts = [at for at in range(len(line)) if line.startswith(case["text"], at)]
    return [
        claim
        for claim in claims
        if claim["kind"] != "statement"
        and any(
            place["line"] == case["line"]
            and place["start"] < start + len(case["text"])
            and start < place["end"]
            for place in claim["mentions"]
            for start in starts
        )
    ]


def catches(claim: dict, case: dict) -> bool:
    if claim["status"] == "needs_review":
        return claim["kind"] in REVIEWED or claim["rule"] == "id-placeholder"
    if claim["status"] == "not_found":
        return case["kind"] == "number"
    return claim["status"] == "contradicted"


def is_supported(case: dict, claims: list[dict]) -> bool:
    """By a claim of the case's own kind, where there is one."""
    own = [claim for claim in claims if claim["kind"] == case["kind"]] or claims
    statuses = {claim["status"] for claim in own}
    return "supported" in statuses and "contradicted" not in statuses


def score(folder: Path, sources: Path) -> tuple[Counter, list[str]]:
    expected = (folder / "expected.jsonl").read_text(encoding="utf-8")
    cases = [json.loads(line) for line in expected.split("\n") if line.strip()]
    claims = verify(sorted({folder / case["brief"] for case in cases}), sources)
    totals: Counter = Counter()
    misses, planted = [], set()
    for case in cases:
        found = overlapping(case, claims[case["brief"]], folder)
        if case["truth"] == "error":
            planted |= {claim["id"] for claim in found}
            right = any(catches(claim, case) for claim in found)
            totals["contradicted"] += any(claim["status"] == "contradicted" for claim in found)
        else:
            right = is_supported(case, found)
        for key in (case["truth"], f"{case['truth']} {case['kind']}"):
            totals[key] += 1
            totals[key, "right"] += right
        if not right:
            got = [f"{claim['kind']} {claim['status']} {claim['rule']}" for claim in found]
            place = f"{case['brief']}:{case['line']} {case['text']!r}"
            misses.append(f"{case['truth']} {case['kind']} {place} {got}: {case['why']}")
    for name, found in claims.items():
        for claim in found:
            alarming = (
                claim["status"] in ("contradicted", "needs_review") and claim["kind"] != "statement"
            )
            if alarming and claim["id"] not in planted:
                totals["unplanted", claim["status"]] += 1
                place = f"{name}:{claim['mentions'][0]['line']}"
                misses.append(
                    f"unplanted {claim['status']} {place} {claim['text']!r}: {claim['reason']}"
                )
    return totals, misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sources", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="list what was got wrong")
    arguments = parser.parse_args()
    totals, misses = score(arguments.folder, arguments.sources)
    for key in sorted(key for key in totals if isinstance(key, str) and key != "contradicted"):
        outcome = "caught" if key.startswith("error") else "supported"
        right, total = totals[key, "right"], totals[key]
        print(f"{key:18} {outcome:9} {right:3}/{total:<3} {right / total:.0%}")
    print(f"errors called contradicted: {totals['contradicted']}/{totals['error']}")
    print(f"false alarms: {totals['unplanted', 'contradicted']}")
    print(f"needs_review on something not planted: {totals['unplanted', 'needs_review']}")
    if arguments.misses:
        print(*misses, sep="\n")


if __name__ == "__main__":
    main()
