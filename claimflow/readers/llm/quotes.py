"""Finds a model's quote in the passages that it was shown."""

from collections.abc import Iterator, Sequence

from claimflow.matching.excerpts import Excerpt
from claimflow.model import Evidence

# A word or two occur in any source, and so prove nothing. A Chinese character is three bytes.
FEWEST_BYTES = 16
QUOTATION_MARKS = "\"'“”‘’「」"


def locate(quote: str, shown: Sequence[Excerpt]) -> list[Evidence]:
    """The sentences that hold the quote, or none. Only white space may differ.

    They are given whole, so that a quote cannot hide the "not" before it.
    """
    wanted = _squeezed(quote.strip().strip(QUOTATION_MARKS))
    if len(wanted.encode(errors="replace")) < FEWEST_BYTES:
        return []
    for run in _runs(shown):
        texts = [_squeezed(excerpt.text) for excerpt in run]
        start = "".join(texts).find(wanted)
        if start < 0:
            continue
        touched, offset = [], 0
        for excerpt, text in zip(run, texts, strict=True):
            if offset < start + len(wanted) and start < offset + len(text):
                touched.append(excerpt)
            offset += len(text)
        return [excerpt.evidence for excerpt in touched]
    return []


def _runs(shown: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
    """The runs of sentences that follow each other in the source. A quote may not bridge two."""
    run: list[Excerpt] = []
    for excerpt in shown:
        if run and (excerpt.place != run[-1].place + 1 or excerpt.locator != run[-1].locator):
            yield run
            run = []
        run.append(excerpt)
    yield run


def _squeezed(text: str) -> str:
    return "".join(text.split())
