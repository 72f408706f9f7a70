"""How fast the readers are: python benchmarks/reader_speed.py CASES.jsonl ARXIV.jsonl

Times are CPU seconds on one thread, which other load on the machine changes little. The
baseline is one pass of the inference model over the whole abstract.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from claimflow.evaluation import Case, read_cases
from claimflow.model import Mention
from claimflow.quantities import load_vocabulary
from claimflow.readers import open_reader
from claimflow.readers.local.models import Inference
from claimflow.records import Assertion, Paper, SourceContent
from claimflow.settings import Settings
from claimflow.sources import Sources

Question = tuple[Assertion, SourceContent]


def question(case: Case, sources: Sources) -> Question:
    paper = sources.papers([case.paper])[case.paper]
    if not isinstance(paper, Paper):
        raise SystemExit(f"{case.paper}: {paper.reason}")
    mention = Mention(line=1, start=0, end=len(case.text), text=case.text)
    statement = Assertion(mention=mention, sentence=case.text, start=0, end=len(case.text))
    return statement, SourceContent(source=f"arxiv:{paper.id}", paper=paper)


def seconds_each(read: Callable[..., object], questions: Sequence[Question]) -> float:
    start = time.process_time()
    for statement, reading in questions:
        read(statement, reading)
    return (time.process_time() - start) / len(questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("records", type=Path, help="the arXiv records of the cases' papers")
    parser.add_argument("--count", type=int, default=24, help="cases, spread over the file")
    given = parser.parse_args()
    torch.set_num_threads(1)
    cases = read_cases(given.cases)
    cases = cases[:: max(1, len(cases) // given.count)][: given.count]

    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), sources=[given.records], offline=True)
        sources, vocabulary = Sources(settings), load_vocabulary()
        questions = [question(case, sources) for case in cases]
        none = open_reader(settings, vocabulary, sources.http)
        start = time.process_time()
        local = open_reader(
            settings.model_copy(update={"reader": "local"}), vocabulary, sources.http
        )
        print(f"loading the models: {time.process_time() - start:.1f} s; {len(cases)} statements")
        inference = Inference(settings, sources.http.cache)

        def whole_abstract(statement: Assertion, reading: SourceContent) -> object:
            return reading.paper and inference.odds(reading.paper.abstract, statement.sentence)

        baseline = seconds_each(whole_abstract, questions)
        times = {
            "baseline": baseline,
            "none": seconds_each(none.read, questions),
            "local": seconds_each(local.read, questions),
            "local, cached": seconds_each(local.read, questions),
        }
    for name, seconds in times.items():
        print(
            f"{name:14} {seconds * 1000:9.1f} ms a statement {seconds / baseline:8.4f} x baseline"
        )


if __name__ == "__main__":
    main()
