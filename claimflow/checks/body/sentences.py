"""Which of the like numbers of one sentence a claim means."""

from collections.abc import Sequence

from claimflow.checks.body.fitting import GENERIC_METRICS, Question
from claimflow.checks.body.places import Place
from claimflow.checks.body.words import Word, keys_of


def names_its_own(question: Question, place: Place) -> bool:
    """Whether the claim has a name that only this number of its sentence has beside it."""
    own = (word for word in (*place.before, *place.after) if word.is_name and question.has(word))
    return any(place.elsewhere.isdisjoint(word.keys) for word in own)


def wins_sentence(question: Question, ours: Place, theirs: Place) -> bool:
    """In `2× on A and 3× on B`, the words beside each number tell them apart."""
    return any(wins(question, ours, theirs) for wins in (_by_metric, _by_side, _by_owner))


def _by_metric(question: Question, ours: Place, theirs: Place) -> bool:
    return _swapped(question, _metrics(question, ours, theirs), _metrics(question, theirs, ours))


def _by_side(question: Question, ours: Place, theirs: Place) -> bool:
    for our_side, their_side in ((ours.before, theirs.before), (ours.after, theirs.after)):
        only_ours, only_theirs = _apart(our_side, _keys(theirs)), _apart(their_side, _keys(ours))
        our_names, their_names = ([w for w in s if w.is_name] for s in (only_ours, only_theirs))
        if theirs.quantity.start > ours.quantity.start:
            our_names = our_names[-len(their_names) :]  # a later item repeats only what changes
        is_more_exact = our_side and not only_ours and only_theirs
        if _swapped(question, our_names, their_names) or (
            is_more_exact and all(map(question.has, only_theirs))
        ):
            return True
    return False


def _by_owner(question: Question, ours: Place, theirs: Place) -> bool:
    """`A reaches 5, against B's 3`, and the claim is of B."""
    if any(word.is_name for word in ours.before):
        return False
    owners = [word for word in _apart(theirs.before, _keys(ours)) if word.is_name]
    leader = [word for word in ours.names if word.is_name][:1]
    return _swapped(question, leader, owners) and all(map(question.has, owners))


def _swapped(question: Question, ours: Sequence[Word], theirs: Sequence[Word]) -> bool:
    return bool(ours) and not any(map(question.has, ours)) and any(map(question.has, theirs))


def _keys(place: Place) -> frozenset[str]:
    return keys_of((*place.before, *place.after))


def _metrics(question: Question, place: Place, other: Place) -> list[Word]:
    """Those that stand by this number alone. `faster` is said of any of them."""
    words = _apart((*place.before, *place.after), _keys(other) | GENERIC_METRICS | {"speed"})
    return list(filter(question.lexicon.is_metric, words))


def _apart(words: Sequence[Word], keys: frozenset[str]) -> list[Word]:
    return [word for word in words if {word.text, *word.terms[:1]}.isdisjoint(keys)]
