"""How well a claim's words fit each place in a document. Values play no part."""

from dataclasses import dataclass, replace
from functools import cached_property

from claimflow.checks.body.abbreviations import short_forms
from claimflow.checks.body.lexicon import Lexicon
from claimflow.checks.body.places import MENTION, Axis, Place
from claimflow.checks.body.words import VAGUE, Word, keys_of, with_plain_numbers, words_of
from claimflow.checks.numbers.records import Claimed
from claimflow.model import Assertion
from claimflow.quantities import Quantity
from claimflow.quantities.quantity import RELATIVE
from claimflow.quantities.vocabulary import spelling, stem

REACH = 400
OTHER_CLAUSE = 0.5
BASELINE_OF_LEVEL = 0.3
UNKNOWN_WORD = 0.35
UNKNOWN_TERM = 0.7
# The name of the source's own system fits every place, so it shows little.
SUBJECT_SHARE = 0.35
RELATED_METRIC = 0.6
UNSAID_HEADER = 0.45
# Tables seldom say that their figures are these.
GENERIC_METRICS = frozenset({"score", "accuracy", "performance", "quality"})


@dataclass(frozen=True)
class Asked:
    """A word of the claim. `kin` matches related metrics."""

    word: Word
    weight: float
    closeness: float
    known: bool
    share: float
    """Its weight in the coverage."""
    kin: Word | None = None

    def credit(self, place: Place) -> float:
        near = place.nearness(self.word)
        return max(near, RELATED_METRIC * place.nearness(self.kin)) if self.kin else near


class Question:
    """The claim's words, weighed for one document."""

    def __init__(self, number: Assertion, claim: Claimed, lexicon: Lexicon) -> None:
        self.claim = claim
        self.lexicon = lexicon
        self.asked = _distinct(self._weigh(number))
        self.keys = keys_of(asked.word for asked in self.asked)
        self.total = sum(asked.share for asked in self.asked) or 1
        self._axes: dict[Axis, tuple[float, float]] = {}

    @cached_property
    def names(self) -> list[Asked]:
        return [a for a in self.asked if a.word.is_name and a.closeness > OTHER_CLAUSE]

    @property
    def is_partly_unread(self) -> bool:
        return any(not a.known and not a.word.text.isascii() for a in self.asked)

    def has(self, word: Word) -> bool:
        return not self.keys.isdisjoint(word.keys)

    def fit(self, place: Place) -> "Candidate":
        said = covered = 0.0
        for asked in self.asked:
            credit = asked.credit(place)
            said += asked.weight * credit
            covered += asked.share * credit
        unsaid = sum(self.on_axis(axis)[1] for axis in place.axes)
        return Candidate(place, said - UNSAID_HEADER * unsaid, covered / self.total)

    def on_axis(self, axis: Axis) -> tuple[float, float]:
        """The weight of the header's words that the claim has, and the share that it lacks."""
        if axis not in self._axes:
            said = sum(word.weight for word in axis.telling if self.has(word))
            whole = sum(word.weight for word in axis.telling)
            self._axes[axis] = said, 1 - said / whole if whole else float(not axis.is_implied)
        return self._axes[axis]

    def names_axes(self, place: Place) -> int:
        """How many of a cell's row and column the claim points to, or need not point to."""
        return sum(self.on_axis(axis)[1] < 0.75 for axis in place.axes)

    def missing_names(self, place: Place) -> list[Asked]:
        return [name for name in self.names if name.credit(place) < MENTION]

    def unsaid(self, place: Place) -> list[Word]:
        """The names and headers of the place that the claim does not have."""
        words = (*place.names, *(word for axis in place.axes for word in axis.telling))
        return [word for word in words if not self.has(word)]

    def _weigh(self, number: Assertion) -> list[Asked]:
        quantity, vocabulary = self.claim.quantity, self.lexicon.vocabulary
        start = max(quantity.sentence[0], quantity.start - REACH)
        words = words_of(_without_results(number.sentence, self.claim, start), vocabulary)
        placed = list(zip(words, _closeness(words, quantity), strict=True))
        for rank, context in enumerate(number.context[:4]):
            near = 1.0 if rank < 2 and len(context) < REACH / 5 else OTHER_CLAUSE
            placed += [(word, near) for word in words_of(context[:REACH], vocabulary)]
        around = f"{number.sentence[max(0, start - REACH) : start]} ; {number.topic[:REACH]}"
        topic = (word for word in words_of(around, vocabulary) if word.is_name)
        placed += [(replace(word, optional=True), BASELINE_OF_LEVEL) for word in topic]
        forms = short_forms([word for word, _ in placed], self.lexicon.labels, vocabulary)
        widened = [
            (replace(word, keys=word.keys | short | set(map(stem, short))), near)
            for (word, near), short in zip(placed, forms, strict=True)
        ]
        return [
            self._ask(w, near) for w, near in widened if not w.optional or self.lexicon.knows(w)
        ]

    def _ask(self, word: Word, closeness: float) -> Asked:
        vocabulary, known = self.lexicon.vocabulary, self.lexicon.knows(word)
        weight = word.weight * closeness
        if not GENERIC_METRICS.isdisjoint(word.terms):
            weight *= OTHER_CLAUSE
        if known:
            weight *= self.lexicon.rarity(word)
        elif not word.is_name:
            is_term = word.terms and spelling(word.terms[0]) in vocabulary.entries
            weight *= UNKNOWN_TERM if is_term else UNKNOWN_WORD
        is_subject = not self.lexicon.subject.isdisjoint((word.text, *word.terms))
        metrics = [term for term in word.terms if term in vocabulary.metric_table]
        kin = frozenset(
            m for m in vocabulary.metric_table if any(vocabulary.related(m, own) for own in metrics)
        )
        share = weight * (SUBJECT_SHARE if is_subject else 1)
        return Asked(word, weight, closeness, known, share, Word("", kin) if kin else None)


@dataclass(frozen=True)
class Candidate:
    """`score` ranks places. `coverage` is the share of the claim's words that a place has."""

    place: Place
    score: float
    coverage: float


def _without_results(sentence: str, claim: Claimed, start: int) -> str:
    """Settings say which cell is meant. The claimed value and other results do not."""
    quantity = claim.quantity
    end = min(quantity.sentence[1], quantity.end + REACH)
    text, settings = sentence[:end], []
    for other in (quantity, *claim.siblings):
        is_result = other.dimension == quantity.dimension and not other.setting
        if other is quantity or (is_result and "=" not in sentence[other.start - 2 : other.start]):
            text = (
                text[: other.start] + "·" * len(text[other.start : other.end]) + text[other.end :]
            )
        elif start <= other.start and other.end <= end:
            settings.append(other)
    return with_plain_numbers(text[start:], settings, start)


def _closeness(words: list[Word], quantity: Quantity) -> list[float]:
    """A word that the grammar does not place goes with the word before it."""
    placed = [1.0]
    for word in words:
        known = [quantity.about[term] for term in word.terms if term in quantity.about]
        near = max(OTHER_CLAUSE, *known) if known else placed[-1]
        is_level = quantity.dimension not in RELATIVE or quantity.sense == "level"
        if is_level and not quantity.reference and quantity.baseline.intersection(word.terms):
            near = BASELINE_OF_LEVEL
        placed.append(0.85 if OTHER_CLAUSE < near < 1 else near)
    return placed[1:]


def _distinct(asked: list[Asked]) -> list[Asked]:
    heaviest = {one.word.text: one for one in sorted(asked, key=lambda one: one.weight)}
    return [one for one in heaviest.values() if one.weight > VAGUE / 10]
