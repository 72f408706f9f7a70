"""Chooses the few sentences of a source that the inference model is shown."""

from collections.abc import Sequence

from claimflow.matching.excerpts import Excerpt
from claimflow.matching.passages import Index
from claimflow.readers.local.clauses import long_phrases, plain
from claimflow.readers.local.models import Aligner

NARROW, WIDE, WIDEST = 3, 4, 5
# Embedding a whole paper takes longer than judging a brief, so shared terms choose first.
SHORTLIST = 24
FUSION_OFFSET = 2


class Alignment:
    """Ranks the sentences of one part of a source, its abstract or its body, against a text."""

    def __init__(self, index: Index, aligner: Aligner, *, body: bool) -> None:
        self._index = index
        self._aligner = aligner
        self._sentences = [
            excerpt
            for excerpt in index.excerpts
            if excerpt.in_body == body and excerpt.locator != "title"
        ]

    def __bool__(self) -> bool:
        return bool(self._sentences)

    def narrow(self, text: str) -> list[Excerpt]:
        """The closest sentences, best first. Among more, the model overlooks a contradiction."""
        return self._ranked(text)[:NARROW]

    def wide(self, text: str) -> list[Excerpt]:
        """The closest sentences, and the closest to each phrase: a summary may draw on many."""
        ranked = self._ranked(text)
        nearest = (self._ranked(phrase)[0] for phrase in long_phrases(text))
        chosen = list(dict.fromkeys([*ranked[:NARROW], *nearest]))
        return chosen[:WIDEST] if len(chosen) >= WIDE else ranked[:WIDE]

    def _ranked(self, text: str) -> list[Excerpt]:
        """Fuses the ranking by shared terms with that by meaning, by reciprocal rank."""
        by_terms = self._index.closest(text, SHORTLIST, among=self._sentences)
        shortlist = list(dict.fromkeys([*by_terms, *self._sentences[:SHORTLIST]]))[:SHORTLIST]
        similarities = self._aligner.similarities(text, [plain(each.text) for each in shortlist])
        similarity = dict(zip(shortlist, similarities, strict=True))
        by_meaning = sorted(shortlist, key=similarity.__getitem__, reverse=True)
        return sorted(by_meaning, key=lambda each: -_fused(each, by_terms, by_meaning))


def _fused(excerpt: Excerpt, *rankings: Sequence[Excerpt]) -> float:
    return sum(1 / (FUSION_OFFSET + each.index(excerpt)) for each in rankings if excerpt in each)
