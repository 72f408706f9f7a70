"""Score how rulings and figures are followed through a team's week.

    python benchmarks/score_week.py benchmarks/cases/week-1

Each day's brief is verified, and then that day's rulings are made; the living document comes last.
A `repeated` or `drifted` span is caught if a claim on it is contradicted or needs review for any
reason but being unread prose. An `innocent` one should be neither. The labels are model-labelled.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import claimflow
from claimflow.model import Claim, Grade
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.deciding import decide
from claimflow.settings import load_settings
from claimflow.warehouse.database import Warehouse

Label = dict[str, Any]


def labels(file: Path) -> list[Label]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def on_span(claims: list[Claim], label: Label, file: Path) -> list[Claim]:
    """The one that fits the span best comes first. A figure is not the statement around it."""
    start = file.read_text("utf-8").split("\n")[label["line"] - 1].index(label["span"])
    end = start + len(label["span"])
    fits = [
        (abs(m.start - start) + abs(m.end - end), claim.kind != "number", at)
        for at, claim in enumerate(claims)
        for m in claim.mentions
        if m.line == label["line"] and m.start < end and start < m.end
    ]
    found = [claims[at] for *_, at in sorted(fits)]
    is_figure = any(c.kind == "number" and len(c.text) > (end - start) / 3 for c in found)
    return [claim for claim in found if not (is_figure and claim.kind == "statement")]


def run(week: Path, home: str) -> Counter[str]:
    options: dict[str, Any] = {"home": home, "offline": True, "sources": [week / "sources"]}
    options |= {"notes": [week / "notes"], "living": [week / "living.md"]}
    context = RunContext(load_settings(**options))
    counts: Counter[str] = Counter()
    for file in (*sorted((week / "briefs").iterdir()), week / "living.md"):
        name = file.relative_to(week).as_posix()
        claims = claimflow.verify(file, **options).briefs[0].claims
        for label in (one for one in labels(week / "expected.jsonl") if one["file"] == name):
            grades = {claim.grade: claim for claim in on_span(claims, label, file)}
            alarm = grades.get(Grade.WRONG) or grades.get(Grade.DOUBTFUL)
            counts[f"{label['label']}: {alarm.status if alarm else 'no alarm'}"] += 1
            if bool(alarm) == (label["label"] == "innocent"):
                found = f"{alarm.rule}: {alarm.reason}" if alarm else "missed"
                print(f"{name}:{label['line']} {label['label']} «{label['span']}» {found}")
        for ruling in (one for one in labels(week / "rulings.jsonl") if one["file"] == name):
            if not (ruled := on_span(claims, ruling, file)):
                print(f"{name}:{ruling['line']} «{ruling['span']}» is no claim to rule on")
                continue
            with Warehouse(Path(home)).write() as con:
                decide(con, ruled[0].id, ruling["status"], "editor", ruling["note"], context)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("week", type=Path)
    with tempfile.TemporaryDirectory() as home:
        counts = run(parser.parse_args().week, home)
    for outcome, count in sorted(counts.items()):
        print(f"{count:4} {outcome}")


if __name__ == "__main__":
    main()
