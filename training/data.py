"""Reading the training data into documents: the numbers of one text, with the source it cites."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from claimflow.briefs import extract, find_briefs, read_brief
from claimflow.evaluation import brief_for, read_cases
from claimflow.matching.source import Source, figures_in, read_source
from claimflow.quantities import Vocabulary
from claimflow.quantities.figure import Figure
from claimflow.records import Document, Paper, Passage, Ref
from claimflow.sources import Sources


@dataclass
class Citing:
    """The numbers that one text rests on one source.

    `origin` is `summary`, `digest`, `brief`, `written` or `case`. A `group` is held out together.
    `labels` holds a case's label and kind; of a labelled text, only those numbers are learned from.
    """

    origin: str
    group: str
    claims: Sequence[Figure]
    source: Source
    labels: dict[Figure, tuple[str, str]] = field(default_factory=dict)


def read_lines(path: Path) -> list[str]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [line for line in file if line.strip()]


def saw_only_abstract(line: str) -> bool:
    return bool(json.loads(line).get("saw") == "abstract")


def from_summaries(lines: Sequence[str], _: Sources, vocabulary: Vocabulary) -> Iterator[Citing]:
    for line in lines:
        record = json.loads(line)
        paper = Paper(id=record["paper"], title=record["title"], abstract=record["abstract"])
        passages = (Passage(locator="", text=text) for text in record["text"].split("\n") if text)
        claims = list(figures_in(passages, vocabulary))
        # A writer who had the whole paper quotes its body too, as the writers of briefs do.
        origin = "summary" if saw_only_abstract(line) else "digest"
        yield Citing(origin, paper.id, claims, read_source(paper, None, vocabulary))


def from_briefs(
    folder: Path, origin: str, sources: Sources, vocabulary: Vocabulary
) -> Iterator[Citing]:
    """Against the abstract, and again against the full text where the libraries have it."""
    for path in find_briefs([folder])[0]:
        by_source: dict[Ref, list[Figure]] = defaultdict(list)
        for number in extract(read_brief(path), vocabulary).numbers:
            if number.refs and number.refs[0].kind in ("arxiv", "url"):
                by_source[number.refs[0]].append(number)
        for ref, claims in by_source.items():
            paper, document = _read(ref.key, sources)
            if paper and (origin == "brief" or not document):
                yield Citing(origin, ref.key, claims, read_source(paper, None, vocabulary))
            if document:
                yield Citing(origin, ref.key, claims, read_source(paper, document, vocabulary))


def from_cases(path: Path, sources: Sources, vocabulary: Vocabulary) -> Iterator[Citing]:
    cases = sorted((case for case in read_cases(path) if case.span), key=lambda case: case.paper)
    for key, group in groupby(cases, key=lambda case: case.paper):
        paper, document = _read(key, sources)
        if not (paper or document):
            raise SystemExit(f"{path}: no library holds {key}")
        source = read_source(paper, document, vocabulary)
        for case in group:
            claims = extract(brief_for(case), vocabulary).numbers
            span = range(case.at, case.at + len(case.span or ""))
            marked = (
                c for c in claims if c.mention.start < span.stop and span.start < c.mention.end
            )
            if claim := next(marked, None):
                yield Citing("case", key, claims, source, {claim: (case.label, case.kind)})


def _read(key: str, sources: Sources) -> tuple[Paper | None, Document | None]:
    found = None if "://" in key else sources.papers([key])[key]
    paper = found if isinstance(found, Paper) else None
    read = sources.page(key) if "://" in key else paper and sources.full_text(paper)
    return paper, read if isinstance(read, Document) else None
