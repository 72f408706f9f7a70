"""Whether two quantities of one brief are about the same thing."""

from claimflow.quantities import Quantity, Vocabulary


def may_be_one_fact(one: Quantity, other: Quantity, vocabulary: Vocabulary) -> bool:
    """Whether no words set two quantities apart, though one may say less than the other."""
    if one.is_opposite(other) or {one.sense, other.sense} == {"share", "change"}:
        return False
    metrics = [() if q.inherits_metric else q.metrics for q in (one, other)]
    if all(metrics) and not vocabulary.any_related(one.metrics, other.metrics):
        return False
    frames = (
        (one.baseline, other.baseline),
        (one.condition, other.condition),
        (frozenset(one.noun), frozenset(other.noun)),
    )
    return not any(differ(ours, theirs, vocabulary) for ours, theirs in frames)


def differ(ours: frozenset[str], theirs: frozenset[str], vocabulary: Vocabulary) -> bool:
    """Whether two sets of terms name different things, such as two baselines."""
    ours, theirs = ours - vocabulary.vague, theirs - vocabulary.vague
    if ours and theirs and not ours & theirs:
        return True
    # `on Llama-3 8B` and `on Llama-3 70B` share a word and still differ.
    own = [
        {term for term in terms if _is_specific(term, vocabulary)}
        for terms in (ours - theirs, theirs - ours)
    ]
    return all(own)


def _is_specific(term: str, vocabulary: Vocabulary) -> bool:
    return term in vocabulary.kinds or term in vocabulary.contrasts or not term.isalpha()
