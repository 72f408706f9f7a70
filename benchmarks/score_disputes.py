"""Score the jobs that are planned for disputes.

    python benchmarks/score_disputes.py benchmarks/cases/disputes-1.jsonl

A case is a brief with one flag. Either one job of the flag `varies` one thing over just these
`levels`, or the flag has no job and its note holds the words in `reason_says`. Without those, any
note will do, and is printed beside `why_none` so that its truth can be read. No case states its
whole set-up, so none of their claims may be decidable. The cases are model-labelled.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import claimflow
from claimflow.measure.job import Job
from claimflow.warehouse import jobs
from claimflow.warehouse.database import Warehouse

NOT_FOUND = "The flag was not found."


def varied(job: Job) -> dict[str, set[Any]]:
    arms = [{"engine": arm.engine, **arm.levels} for arm in job.arms]
    found = {name: {arm.get(name) for arm in arms} for arm in arms for name in arm}
    return {name: levels for name, levels in found.items() if len(levels) > 1}


def is_right(case: dict[str, Any], planned: list[Job], note: str) -> bool:
    if "varies" not in case:
        return not planned and note != NOT_FOUND and case.get("reason_says", "") in note
    name, levels = case["varies"], set(case["levels"])
    if name in ("concurrency", "arrival_rate"):
        return any(set(getattr(j.workload, name)) == levels and not varied(j) for j in planned)
    return any(varied(job) == {name: levels} for job in planned)


def score(case: dict[str, Any], folder: Path) -> tuple[bool, int, str]:
    """Whether it is right, how many of its claims a run could decide, and the flag's note."""
    os.environ["CLAIMFLOW_HOME"] = str(folder / "home")
    (folder / "brief.md").write_text(case["brief"], encoding="utf-8")
    flags = claimflow.verify(folder / "brief.md", offline=True).briefs[0].flags
    note = (flags[0].job_note or "") if flags else NOT_FOUND
    with Warehouse(folder / "home").read() as con:
        stored = jobs.listing(con)
        decidable = sum(claim.decidable for job in stored for claim in jobs.claims_of(con, job.id))
    return is_right(case, [each.job for each in stored if each.flag], note), decidable, note


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    cases = list(map(json.loads, parser.parse_args().cases.read_text("utf-8").splitlines()))
    right = decidable = 0
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            is_met, count, note = score(case, Path(folder))
        right, decidable = right + is_met, decidable + count
        if not is_met:
            print(f"{case['case']} missed: {note}")
        elif "varies" not in case and "reason_says" not in case:
            print(f"{case['case']} to read: {note}\n  The label: {case['why_none']}")
    print(f"{right} of {len(cases)} right; {decidable} claims could be decided")


if __name__ == "__main__":
    main()
