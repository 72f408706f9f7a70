"""The place with another value that the claim's words mean."""

from collections.abc import Sequence

from claimflow.checks.body.fitting import OTHER_CLAUSE, Asked, Candidate, Question
from claimflow.checks.body.identity import TO_CONTRADICT_CELL, Match, may_accuse
from claimflow.checks.body.places import CAPTION, Place
from claimflow.checks.body.sentences import wins_sentence
from claimflow.checks.body.words import WITHOUT, Word
from claimflow.checks.numbers.values import compare, leaves_room

# By how much a place must fit better than the one that has the claim's value.
MARGIN_IN_TABLE = 0.2
MARGIN_ELSEWHERE = 0.6
CLEAR_DIFFERENCE = 0.35
TIE = 0.05
TRIED = 40


def rival_of(question: Question, match: Candidate, others: Sequence[Candidate]) -> Candidate | None:
    ours = match.place
    for other in others:
        theirs, lead = other.place, other.score - match.score
        if theirs.passage is ours.passage:
            wins = wins_sentence(question, ours, theirs) and not _is_taken(question, theirs)
        elif lead < MARGIN_IN_TABLE:
            wins = lead > 0 and _is_named_exactly(question, theirs, ours)
        elif ours.table and theirs.table is ours.table:
            wins = lead >= 2 * MARGIN_IN_TABLE or not _is_taken(question, theirs)
            wins = wins and _wins_table(question, ours, theirs)
        else:
            wins = _dominance(question, theirs, ours) >= MARGIN_ELSEWHERE
            wins = wins and may_accuse(question, other) and not _is_taken(question, theirs)
        if wins:
            return other
    return None


def counterpart(
    question: Question, others: Sequence[Candidate], matches: Sequence[Match]
) -> Candidate | None:
    """For a claim whose value stands nowhere that could confirm it."""
    free = [other for other in others[:TRIED] if not _is_taken(question, other.place)]
    best = [other for other in free if other.score > free[0].score - MARGIN_ELSEWHERE]
    for other in best:
        if any(_is_neighbour(question, other, match) for match in matches):
            return other
    found = next((other for other in best if may_accuse(question, other)), None)
    if found is None or leaves_room(question.claim.quantity, found.place.quantity):
        return None
    if any(_contests(other, found) and may_accuse(question, other) for other in best):
        return None
    # What we could not read of the claim may be what tells these cells apart, or from all of them.
    is_tied = any(
        other is not found and found.place.is_with(other.place) and found.score - other.score < TIE
        for other in best
    )
    return None if is_tied and question.is_partly_unread else found


def _contests(other: Candidate, found: Candidate) -> bool:
    """If two sentences that disagree fit alike, the claim is as likely about a third thing."""
    ours, theirs = found.place, other.place
    is_close = abs(found.score - other.score) < MARGIN_IN_TABLE
    apart = ours.cell is None and theirs.cell is None and not ours.is_with(theirs)
    return is_close and apart and not compare(ours.quantity, theirs.quantity)


def _wins_table(question: Question, ours: Place, theirs: Place) -> bool:
    """The claim must name headers that only the rival has, and hardly any that only ours has."""
    if ours.quantity.dimension != theirs.quantity.dimension or _is_negated(question, theirs):
        return False
    for_theirs = _only_in_headers(question, theirs, ours)
    if question.claim.quantity.reference:
        # The A of `A → B` is the baseline's, whatever the sentence names as its subject.
        return any(_sort(question, asked.word) in ("number", "metric") for asked in for_theirs)
    if _is_negated(question, ours):
        is_named = not any(
            question.on_axis(axis)[1] for axis in theirs.axes if axis not in ours.axes
        )
        return bool(for_theirs) or (is_named and not question.is_partly_unread)
    if not for_theirs:
        return _is_named_exactly(question, theirs, ours)
    for_ours = (a for a in _only_in_headers(question, ours, theirs) if a.closeness > OTHER_CLAUSE)
    return 2 * sum(a.weight for a in for_ours) < sum(a.weight for a in for_theirs)


def _only_in_headers(question: Question, one: Place, other: Place) -> list[Asked]:
    def heads(place: Place, word: Word) -> bool:
        return any(not axis.keys.isdisjoint(word.keys) for axis in place.axes)

    found = [a for a in question.asked if heads(one, a.word) and not heads(other, a.word)]
    return [a for a in found if not a.word.optional] or found


def _is_negated(question: Question, place: Place) -> bool:
    return any(word.text == WITHOUT for word in question.unsaid(place))


def _is_named_exactly(question: Question, theirs: Place, ours: Place) -> bool:
    """The claim names `Kestrel`, and has the value of `Kestrel-XL`."""
    if not theirs.shares_axis(ours) or question.is_partly_unread or _is_taken(question, theirs):
        return False
    (plain, longer), *_ = (p for p in zip(theirs.axes, ours.axes, strict=True) if p[0] is not p[1])
    said, lacking = question.on_axis(plain)
    return said > 0 and not lacking and question.on_axis(longer)[1] > 0


def _is_neighbour(question: Question, other: Candidate, match: Match) -> bool:
    """The claim names one row, and has its value from the same column of another."""
    ours, theirs = match.fit.place, other.place
    return (
        match.is_distinctive
        and theirs.shares_axis(ours)
        and other.coverage >= TO_CONTRADICT_CELL
        and other.score - match.fit.score >= MARGIN_ELSEWHERE
        and not question.missing_names(theirs)
        and _wins_table(question, ours, theirs)
    )


def _is_taken(question: Question, place: Place) -> bool:
    """Whether another number of the claim's sentence already stands for this place."""
    return any(compare(sibling, place.quantity) for sibling in question.claim.siblings)


def _dominance(question: Question, one: Place, other: Place) -> float:
    """The claim's words that only `one` has, less twice those that only `other` has."""
    return _advantage(question, one, other) - 2 * _advantage(question, other, one)


def _advantage(question: Question, one: Place, other: Place) -> float:
    """A name or metric that is merely further from `other` counts if another stands in for it."""
    unsaid = (word for word in question.unsaid(other) if one.nearness(word) < CAPTION)
    substitutes = {_sort(question, word) for word in unsaid} - {""}
    total = 0.0
    for asked in question.asked:
        ours, theirs = asked.credit(one), asked.credit(other)
        if ours >= CAPTION > theirs and _sort(question, asked.word) in substitutes:
            total += asked.weight
        elif ours - theirs >= CLEAR_DIFFERENCE:
            total += asked.weight * (ours - theirs)
    return total


def _sort(question: Question, word: Word) -> str:
    if question.lexicon.is_metric(word):
        return "metric"
    return "number" if word.is_number else "name" if word.is_name else ""
