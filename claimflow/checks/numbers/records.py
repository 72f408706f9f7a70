"""The two sides of a number check, and what comparing them finds."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from claimflow.checks.numbers.excerpts import clause_around
from claimflow.model import Assertion, Passage, Status
from claimflow.quantities import Quantity, Vocabulary, in_context, parse
from claimflow.quantities.folding import strip_markup
from claimflow.quantities.quantity import SHARED

_VAGUE_WEIGHT = 0.2
_NAME_WEIGHT = 1.4
# Vague as a subject, but "the strongest baseline" is one baseline among several.
_STRONGEST_WEIGHT = 0.7
_PROPOSES = re.compile(
    r"\b(?:propose|present|introduce)s? ([A-Z][\w+-]{1,30})[,:]|^([\w+-]{2,30}):"
)


@dataclass(frozen=True)
class Claimed:
    """The quantity to judge, and the others of its sentence, which align together with it."""

    quantity: Quantity
    siblings: Sequence[Quantity] = ()
    terms: frozenset[str] = frozenset()
    """All that the sentence and its surroundings mention."""


@dataclass(frozen=True, eq=False)
class Stated:
    """What a source says: its quantities, where each stands, and the weight of each term."""

    quantities: Sequence[Quantity]
    places: Mapping[int, Passage]
    terms: frozenset[str]
    weights: Mapping[str, float]
    vocabulary: Vocabulary
    proposed: frozenset[str] = frozenset()
    """The terms of the name that the source gives to its own system."""
    passages: Sequence[Passage] = ()

    def excerpt(self, quantity: Quantity) -> str:
        """The source's own clause around a quantity, in quotation marks."""
        text = self.places[id(quantity)].text
        return f'"{clause_around(text, quantity)}"'

    def mix_up(self, match: Quantity, rival: Quantity) -> str:
        """Both are quoted, as the rival need not be the figure that the brief should have."""
        ours, theirs = self.excerpt(match), self.excerpt(rival)
        if match.sentence == rival.sentence and rival.plain in ours:
            return f"The brief's words fit {rival.plain}, not {match.plain}, in {ours}."
        return f"The source has {ours}; the brief's words fit {theirs}."

    def sentence(self, quantity: Quantity) -> Passage:
        passage = self.places[id(quantity)]
        return Passage(locator=passage.locator, text=passage.text[slice(*quantity.sentence)])


@dataclass(frozen=True)
class Finding:
    status: Status
    rule: str
    reason: str
    quantities: Sequence[Quantity] = ()
    """Those of the source that decide."""
    notes: Sequence[str] = ()
    working: str = ""
    quotes: Sequence[Passage] = ()
    """The evidence, where it is not the sentences of `quantities`."""


@lru_cache(maxsize=256)
def _parse(text: str, vocabulary: Vocabulary) -> tuple[Quantity, ...]:
    return tuple(parse(text, vocabulary))


def claimed(number: Assertion, vocabulary: Vocabulary) -> Claimed | None:
    """None if the marked span holds no quantity."""
    quantities = _parse(number.sentence, vocabulary)

    def overlap(quantity: Quantity) -> int:
        return min(quantity.end, number.end) - max(quantity.start, number.start)

    marked = max(quantities, key=overlap, default=None)
    if marked is None or overlap(marked) <= 0:
        return None
    siblings = [other for other in quantities if other is not marked]
    siblings.sort(key=lambda other: abs(other.start - marked.start))
    quantity = in_context(marked, number.context, vocabulary) if number.context else marked
    terms = frozenset(quantity.about) | vocabulary.terms(number.topic)
    return Claimed(quantity, siblings[:12], terms)


@lru_cache(maxsize=1024)
def stated(passages: tuple[Passage, ...], vocabulary: Vocabulary) -> Stated:
    found = [(q, passage) for passage in passages for q in parse(passage.text, vocabulary)]
    quantities = [quantity for quantity, _ in found]
    return Stated(
        quantities,
        places={id(quantity): passage for quantity, passage in found},
        terms=frozenset().union(*(vocabulary.terms(passage.text) for passage in passages)),
        weights=term_weights(quantities, vocabulary),
        vocabulary=vocabulary,
        proposed=_proposed(passages, vocabulary),
        passages=passages,
    )


def _proposed(passages: Iterable[Passage], vocabulary: Vocabulary) -> frozenset[str]:
    names = (_PROPOSES.search(strip_markup(passage.text).text) for passage in passages)
    return next((vocabulary.terms(name[1] or name[2]) for name in names if name), frozenset())


def term_weights(quantities: Iterable[Quantity], vocabulary: Vocabulary) -> dict[str, float]:
    """A term weighs less the more quantities it belongs to, and a name weighs more."""
    owners: Counter[str] = Counter()
    names: set[str] = set()
    for quantity in quantities:
        names |= quantity.names
        for term, closeness in quantity.about.items():
            owners[term] += closeness >= SHARED and not quantity.setting
    weights = {}
    for term, count in owners.items():
        kind = _VAGUE_WEIGHT if term in vocabulary.vague else _NAME_WEIGHT if term in names else 1
        kind = _STRONGEST_WEIGHT if term == "sota" else kind
        weights[term] = kind / (1 + 0.3 * math.log(max(count, 1)))
    return weights
