"""The sentences of a source, and the one that speaks most to a doubt."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from claimflow.model import Evidence
from claimflow.quantities import Vocabulary
from claimflow.records import SourceContent
from claimflow.text.sentences import sentences

LEAST_SHARED_TERMS = 2
MOST_SENTENCES = 3000
LONGEST_QUOTE = 600
ABSTRACT_BONUS = 1.25

DIGITS = re.compile(r"\d[\d,]*(?<!,)(?:\.\d+)?")


def digits_of(figure: str) -> str:
    """`7.5` of `7.5×`."""
    return next(iter(DIGITS.findall(figure)), "")


def sentences_of(reading: SourceContent) -> Iterator[Evidence]:
    """The abstract and the authors' comment first, then the full text."""
    paper, document = reading.paper, reading.document
    places: list[tuple[str, str, str | None]] = []
    if paper:
        places += [("abstract", paper.abstract, None), ("comment", paper.comment or "", None)]
    if document:
        places += [(each.locator, each.text, document.digest) for each in document.passages]
    for locator, text, digest in places:
        for sentence in sentences(text):
            quote = sentence[:LONGEST_QUOTE]
            yield Evidence(source=reading.source, locator=locator, quote=quote, digest=digest)


def best_sentence(
    reading: SourceContent, terms: frozenset[str], vocabulary: Vocabulary
) -> Evidence | None:
    """A term counts for less the more sentences hold it; the paper's own topic counts half, and
    a figure double."""
    quotes = list(sentences_of(reading))[:MOST_SENTENCES]
    shared = [terms & {*vocabulary.terms(s.quote), *DIGITS.findall(s.quote)} for s in quotes]
    counts = Counter(term for found in shared for term in found)
    topic = vocabulary.terms(reading.paper.title) if reading.paper else frozenset()
    weight = {t: math.log(1 + len(quotes) / n) / (1 + (t in topic)) for t, n in counts.items()}
    weight |= {term: 2 * weight[term] for term in counts if term[0].isdigit()}
    scored = [
        (sum(weight[t] for t in sorted(found)) * ABSTRACT_BONUS ** (s.locator == "abstract"), s)
        for s, found in zip(quotes, shared, strict=True)
        if len(found) >= LEAST_SHARED_TERMS and not found <= topic | vocabulary.vague
    ]
    return max(scored, key=lambda pair: pair[0])[1] if scored else None
