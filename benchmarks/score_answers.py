"""Score a model's answers to `claimflow questions` on labelled prose cases.

    python benchmarks/score_answers.py FOLDER CASES.jsonl... --sources LIBRARY

The first run writes each case as a brief into FOLDER, and their questions, which hold no label, to
FOLDER/questions.jsonl. Have a model write FOLDER/answers.jsonl, and run it again.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import claimflow
from claimflow import evaluation

COMMAND = (sys.executable, "-m", "claimflow")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--sources", type=Path, action="append", required=True)
    given = parser.parse_args()
    os.environ["CLAIMFLOW_HOME"] = str(given.folder / "home")
    given.folder.mkdir(exist_ok=True)
    cases = {}
    for case in (case for file in given.cases for case in evaluation.read_cases(file)):
        brief = evaluation.brief_for(case)
        (given.folder / brief.path).write_text("\n".join(brief.lines), encoding="utf-8")
        cases[str(given.folder / brief.path)] = case
    if is_answered := (given.folder / "answers.jsonl").exists():
        answer = [*COMMAND, "answer", given.folder / "answers.jsonl"]
        subprocess.run(answer, stdout=subprocess.DEVNULL, check=False)
    report = claimflow.verify(sorted(cases), offline=True, sources=given.sources)
    if not is_answered:
        with (given.folder / "questions.jsonl").open("wb") as questions:
            subprocess.run([*COMMAND, "questions"], stdout=questions, check=True)
        return
    outcomes = [evaluation.outcome(cases[brief.path], brief.claims) for brief in report.briefs]
    print(evaluation.score(outcomes).overall)
    for (label, answered), count in sorted(
        Counter((o.case.label, o.answer) for o in outcomes).items()
    ):
        print(f"{count:4} {label}, answered {answered}")


if __name__ == "__main__":
    main()
