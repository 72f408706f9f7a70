"""Cuts a source into sentences, each a verbatim piece of it that knows where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from claimflow.model import Evidence, Reading

LONGEST = 600
SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]{0,3}\s++(?![a-z]+\b)|[。！？][”’」』）]{0,3}")
ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|et al|vs|cf|figs?|eqs?|sec|tab|approx|resp|w\.r\.t)|(?<!\S)(?-i:[A-Z]))$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Excerpt:
    """`place` is its rank in the source. `digest` is None for the title and the abstract."""

    place: int
    source: str
    locator: str
    text: str
    digest: str | None = None

    @property
    def in_body(self) -> bool:
        return self.digest is not None

    @property
    def evidence(self) -> Evidence:
        return Evidence(
            source=self.source, locator=self.locator, quote=self.text, digest=self.digest
        )


def excerpts(reading: Reading) -> list[Excerpt]:
    """The title, the abstract, then the full text. A sentence that recurs is kept once."""
    found: dict[str, Excerpt] = {}
    for locator, text, digest in _paragraphs(reading):
        for sentence in sentences(text):
            excerpt = Excerpt(len(found), reading.source, locator, sentence, digest)
            found.setdefault(" ".join(sentence.split()), excerpt)
    return list(found.values())


def sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in SENTENCE_END.finditer(text):
        before = max(start, stop.start() - len("approx."))
        if not ABBREVIATION.search(text, before, stop.start()):
            yield from _bounded(text, start, stop.end())
            start = stop.end()
    yield from _bounded(text, start, len(text))


def _paragraphs(reading: Reading) -> Iterator[tuple[str, str, str | None]]:
    if paper := reading.paper:
        yield "title", paper.title, None
        yield "abstract", paper.abstract, None
    if document := reading.document:
        for passage in document.passages:
            yield passage.locator, passage.text, document.digest


def _bounded(text: str, start: int, end: int) -> Iterator[str]:
    """Text without full stops, such as a log or a list, is cut at spaces."""
    while start < end:
        cut = end
        if end - start > LONGEST:
            space = text.rfind(" ", start + LONGEST // 2, start + LONGEST)
            cut = space if space > 0 else start + LONGEST
        if piece := text[start:cut].strip():
            yield piece
        start = cut
