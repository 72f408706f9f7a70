"""Cuts a source into sentences, each a verbatim piece of it that knows where it stands."""

from collections.abc import Iterator
from dataclasses import dataclass

from claimflow.model import Evidence
from claimflow.records import SourceContent
from claimflow.text.sentences import sentences


@dataclass(frozen=True)
class Excerpt:
    """A sentence of a source. `place` is its index, and `digest` is None outside the full text."""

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


def excerpts(content: SourceContent, *, with_comment: bool = False) -> list[Excerpt]:
    """The title, the abstract, then the full text. A sentence that recurs is kept once."""
    found: dict[str, Excerpt] = {}
    for locator, text, digest in _paragraphs(content, with_comment):
        for sentence in sentences(text):
            excerpt = Excerpt(len(found), content.source, locator, sentence, digest)
            found.setdefault(" ".join(sentence.split()), excerpt)
    return list(found.values())


def _paragraphs(
    content: SourceContent, with_comment: bool
) -> Iterator[tuple[str, str, str | None]]:
    if paper := content.paper:
        yield "title", paper.title, None
        yield "abstract", paper.abstract, None
        if with_comment and paper.comment:
            yield "comment", paper.comment, None
    if document := content.document:
        for passage in document.passages:
            yield passage.locator, passage.text, document.digest
