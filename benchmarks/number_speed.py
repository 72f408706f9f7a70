"""Claims a second against abstracts in memory, on one core, beside a plain search for the digits.

python benchmarks/number_speed.py ARXIV.jsonl CASES.jsonl...
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from claimflow.checks.number_verdicts import judge
from claimflow.checks.numbers.records import stated

from claimflow.evaluation import Case, read_cases
from claimflow.model import Mention
from claimflow.quantities import load_vocabulary
from claimflow.records import Assertion, Paper, SourceContent

Work = tuple[Assertion, SourceContent, Paper]


def prepare(case: Case, paper: Paper) -> Work:
    start, end = case.at, case.at + len(case.span or "")
    mention = Mention(line=1, start=start, end=end, text=case.text[start:end])
    number = Assertion(mention=mention, sentence=case.text, start=start, end=end)
    return number, SourceContent(source=f"arxiv:{paper.id}", paper=paper), paper


def search_digits(number: Assertion, _: SourceContent, paper: Paper) -> bool:
    return all(digits in paper.abstract for digits in re.findall(r"[\d.]+", number.mention.text))


def rate(check: Callable[[Assertion, SourceContent, Paper], object], work: Sequence[Work]) -> float:
    started = time.process_time()
    for arguments in work:
        check(*arguments)
    return len(work) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="arXiv records, one JSON object a line")
    parser.add_argument("cases", type=Path, nargs="+")
    arguments = parser.parse_args()
    with arguments.records.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    papers = {r["id"]: Paper(id=r["id"], title=r["title"], abstract=r["abstract"]) for r in records}
    cases = [case for path in arguments.cases for case in read_cases(path) if case.span]
    work = [prepare(case, papers[case.paper]) for case in cases]
    vocabulary = load_vocabulary()

    def check(number: Assertion, reading: SourceContent, _: Paper) -> object:
        return judge(number, reading, vocabulary)

    rates = {
        "claimflow, parsing each abstract on first use": rate(check, work),
        "claimflow, abstracts cached": rate(check, work),
        "digit search": rate(search_digits, work),
    }
    print(f"{len(work)} claims against {stated.cache_info().currsize} abstracts")
    for name, speed in rates.items():
        print(f"{name:48}{speed:10,.0f} claims/s{speed / rates['digit search']:9.4f}×")


if __name__ == "__main__":
    main()
