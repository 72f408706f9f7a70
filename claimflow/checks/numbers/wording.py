"""The ways in which the right digits can say the wrong thing."""

from claimflow.checks.numbers.identity import own_terms
from claimflow.checks.numbers.records import Claimed, Finding, Stated
from claimflow.checks.numbers.values import Agreement, compare
from claimflow.model import Status
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.describing import SHARED

_WORDS = {
    "up_to": "up to",
    "reaching": "up to",
    "shared_up_to": "up to",
    "at_least": "at least",
    "at_most": "at most",
    "average": "on average",
    "shared_average": "on average",
    "mean_metric": "on average",
}
# What the claim may not say of a number, by what the source says of it.
_EXCLUDED_BY = {
    "average": ("up_to", "shared_up_to", "reaching"),
    "mean_metric": ("up_to", "shared_up_to"),
    "at_least": ("up_to", "shared_up_to", "at_most"),
    "at_most": ("at_least", "average"),
    "up_to": ("average", "at_least", "mean_metric", "shared_average"),
    "reaching": ("average",),
}
_MOVES = {"up": "a rise", "down": "a fall", "better": "a gain", "worse": "a loss"}
_SIGNS = {"up": 1, "down": -1, "better": 1, "worse": -1}


def find_fault(
    claim: Claimed, source: Quantity, agreement: Agreement, stated: Stated
) -> Finding | None:
    quantity = claim.quantity
    return (
        flipped(quantity, source, stated.vocabulary)
        or _share_as_change(quantity, source, agreement)
        or _other_qualifier(quantity, source, agreement)
        or _other_baseline(claim, source, stated)
    )


def _wrong(rule: str, reason: str, source: Quantity) -> Finding:
    return Finding(Status.CONTRADICTED, rule, reason, [source])


def _merit(quantity: Quantity, direction: str, fallback: str | None, vocabulary: Vocabulary) -> int:
    """1 for a change for the better, -1 for the worse, 0 if that is not known."""
    if direction in ("better", "worse"):
        return _SIGNS[direction]
    metric = quantity.metric or fallback
    is_score = metric is None and (quantity.dimension == "points" or quantity.plain[0] == "+")
    return _SIGNS[direction] * (1 if is_score else vocabulary.polarity(metric))


def flipped(claim: Quantity, source: Quantity, vocabulary: Vocabulary) -> Finding | None:
    if not (claim.direction and source.direction) or {claim.sense, source.sense} != {"change"}:
        return None
    if claim.baseline & source.subject and source.baseline & claim.subject:
        return None
    literal = {claim.direction, source.direction} <= {"up", "down"}
    same_metric = claim.metric == source.metric or claim.borrowed or source.borrowed
    same_metric |= not (claim.metric and source.metric)
    if literal and same_metric:
        opposed = (
            claim.direction not in source.directions and source.direction not in claim.directions
        )
    else:
        ours, theirs = (
            {d: _merit(q, d, other.metric, vocabulary) for d in q.directions}
            for q, other in ((claim, source), (source, claim))
        )
        mine, other = ours[claim.direction], theirs[source.direction]
        opposed = mine * other < 0 and mine not in theirs.values() and other not in ours.values()
        opposed &= claim.direction != source.direction
    if not opposed:
        return None
    reason = f"The source reports {source.plain} as {_MOVES[source.direction]}"
    if claim.plain.startswith("+") and source.direction == "better":
        reason += "; the brief's plus sign may mean that, or a rise in what should fall."
        return Finding(Status.NEEDS_REVIEW, "direction-unclear", reason, [source])
    return _wrong(
        "direction-flipped", f"{reason}; the brief has {_MOVES[claim.direction]}.", source
    )


def _share_as_change(claim: Quantity, source: Quantity, agreement: Agreement) -> Finding | None:
    if agreement.rule == "restated" or {claim.dimension, source.dimension} != {"percent"}:
        return None
    if abs(claim.value - 50) < 1 and "down" in (claim.direction, source.direction):
        return None
    is_result = source.sense == "share" or source.origin is not None
    if claim.sense == "change" and claim.direction and is_result:
        if claim.direction in source.directions and source.origin is None:
            return None
        reason = f"In the source {source.plain} is the level reached, not the size of the change."
        return _wrong("share-as-change", reason, source)
    is_level = claim.sense == "share" and claim.direction == "down" or claim.origin is not None
    if is_level and source.sense == "change" and source.direction:
        reason = f"In the source {source.plain} is the size of the change, not the level reached."
        return _wrong("change-as-share", reason, source)
    return None


def _other_qualifier(claim: Quantity, source: Quantity, agreement: Agreement) -> Finding | None:
    theirs = set(source.qualifiers)
    if agreement.rule == "range-end":
        is_top = abs(claim.value - source.high) < abs(claim.value - source.value)
        theirs = {"up_to" if is_top else "at_least"}
    ours = claim.qualifiers
    if ours & {"up_to", "reaching"} and theirs & {"up_to", "shared_up_to"}:
        return None
    for qualifier in sorted(ours - theirs):
        if qualifier == "mean_metric" and (len(ours) > 1 or "average" in theirs):
            continue
        if qualifier == "average" and (
            "up_to" in ours or theirs == {"shared_up_to", "mean_metric"}
        ):
            continue
        if qualifier in ("at_least", "at_most") and agreement.rule in ("rounded", "restated"):
            if not {qualifier, *theirs} >= {"at_least", "at_most"}:
                continue
        if clash := next((q for q in _EXCLUDED_BY.get(qualifier, ()) if q in theirs), None):
            reason = f'The source says "{_WORDS[clash]}" of {source.plain}'
            return _wrong(
                "other-qualifier", f'{reason}; the brief says "{_WORDS[qualifier]}".', source
            )
    return None


def _other_baseline(claim: Claimed, source: Quantity, stated: Stated) -> Finding | None:
    vocabulary, quantity = stated.vocabulary, claim.quantity
    theirs = source.baseline - claim.terms - vocabulary.vague
    ours = quantity.baseline - own_terms(source, SHARED)
    for term in sorted(ours):
        if (
            opposed := vocabulary.contrasts.get(term, frozenset())
            & source.baseline - quantity.baseline
        ):
            reason = f"The source's {source.plain} is against a {min(opposed)} baseline"
            return _wrong("other-baseline", f"{reason}, not a {term} one.", source)
    named = {name for name in ours & quantity.names if not name[0].isdigit()}
    if not (named and theirs) or (quantity.baseline & source.baseline) - vocabulary.vague:
        return None
    for other in stated.quantities:
        if named & other.baseline and not other.setting and not compare(quantity, other):
            reason = f"The source's {source.plain} is against another baseline"
            reason += f"; against this one it gives {other.plain}."
            return Finding(Status.CONTRADICTED, "other-baseline", reason, [source, other])
    if theirs & source.names and "sota" not in source.baseline:
        reason = f"has {source.plain} only against another baseline"
        return Finding(Status.NOT_FOUND, "digits-elsewhere", reason, [source])
    return None


def notes_on(claim: Quantity, source: Quantity, agreement: Agreement) -> list[str]:
    """What an editor should know of a number that is right as far as it goes."""
    ours, theirs = claim.qualifiers, source.qualifiers
    bounded = ours & {"up_to", "reaching", "shared_up_to", "at_most"}
    notes = []
    if agreement.rule == "range-end" and not ours:
        notes.append(f"one end of the source's range {source.plain}")
    elif theirs & {"up_to", "shared_up_to"} and not bounded and not claim.is_range:
        notes.append(f'the source says "up to" {source.plain}')
    elif "up_to" in ours and not theirs and not source.is_range:
        notes.append(f'the source does not say "up to" of {source.plain}')
    return notes


def note_on_condition(claim: Quantity, source: Quantity, stated: Stated) -> list[str]:
    """A condition such as "at equal accuracy" that the source attaches to another figure."""
    vocabulary, ours = stated.vocabulary, own_terms(claim, SHARED)
    if "same" not in ours or "same" in own_terms(source, SHARED):
        return []
    held = [term for term in ours - set(claim.metrics) if term in vocabulary.metric_table]
    for other in stated.quantities:
        theirs = [term for term in other.condition if term in vocabulary.metric_table]
        if "same" in other.condition and any(
            vocabulary.related(a, b) for a in held for b in theirs
        ):
            words = " ".join(vocabulary.words_for(["same", *theirs], stated.sentence(other).text))
            return [f'the source says "{words}" of {other.plain}, not of {source.plain}']
    return []
