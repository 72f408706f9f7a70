"""Up to, at least, on average: another qualifier is an error, a dropped one a note."""

from claimflow.checks.numbers.records import Finding, Stated
from claimflow.checks.numbers.values import Agreement
from claimflow.model import Status
from claimflow.quantities import Quantity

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
# For each qualifier of a claim, those of the source that rule it out.
_EXCLUDED_BY = {
    "average": ("up_to", "shared_up_to", "reaching"),
    "mean_metric": ("up_to", "shared_up_to"),
    "at_least": ("up_to", "shared_up_to", "at_most"),
    "at_most": ("at_least", "average"),
    "up_to": ("average", "at_least", "mean_metric", "shared_average"),
    "reaching": ("average",),
}
_BOUNDS = frozenset({"at_least", "at_most"})
_UP_TO = frozenset({"up_to", "shared_up_to"})


def other_qualifier(claim: Quantity, source: Quantity, agreement: Agreement) -> Finding | None:
    ours, theirs = claim.qualifiers, source.qualifiers
    if agreement.rule == "range-end":
        is_top = abs(claim.value - source.high) < abs(claim.value - source.value)
        theirs = frozenset({"up_to" if is_top else "at_least"})
    if agreement.rule == "restated" and (claim.sense == "change") != (source.sense == "change"):
        # Under 1% left is over 99% saved.
        ours, theirs = ours - _BOUNDS, theirs - _BOUNDS
    if ours & {"up_to", "reaching"} and theirs & _UP_TO:
        return None
    for qualifier in sorted(ours - theirs):
        clash = next((other for other in _EXCLUDED_BY.get(qualifier, ()) if other in theirs), None)
        if clash and not _is_excused(qualifier, ours, theirs, agreement):
            said = f'The source says "{_WORDS[clash]}" of {source.plain}'
            reason = f'{said}; the brief says "{_WORDS[qualifier]}".'
            return Finding(Status.CONTRADICTED, "other-qualifier", reason, [source])
    return None


def _is_excused(
    qualifier: str, ours: frozenset[str], theirs: frozenset[str], agreement: Agreement
) -> bool:
    if qualifier == "mean_metric":
        return len(ours) > 1 or "average" in theirs
    if qualifier == "average":
        return "up_to" in ours or theirs == {"shared_up_to", "mean_metric"}
    # "Over 4×" is a way of rounding "up to 4.3×".
    rounds = qualifier in _BOUNDS and agreement.rule in ("rounded", "restated")
    return rounds and not theirs | {qualifier} >= _BOUNDS


def notes_on(claim: Quantity, source: Quantity, agreement: Agreement, stated: Stated) -> list[str]:
    """What an editor should know of a number that is right as far as it goes."""
    notes = (_on_qualifier(claim, source, agreement), _on_condition(claim, source, stated))
    return [note for note in notes if note]


def _on_qualifier(claim: Quantity, source: Quantity, agreement: Agreement) -> str | None:
    ours, theirs = claim.qualifiers, source.qualifiers
    if agreement.rule == "range-end" and not ours:
        return f"one end of the source's range {source.plain}"
    if theirs & _UP_TO and not ours & {*_UP_TO, "reaching", "at_most"} and not claim.is_range:
        return f'the source says "up to" {source.plain}'
    if "up_to" in ours and not theirs and not source.is_range:
        return f'the source does not say "up to" of {source.plain}'
    return None


def _on_condition(claim: Quantity, source: Quantity, stated: Stated) -> str | None:
    """A condition such as "at equal accuracy" that the source attaches to another figure."""
    if "same" not in claim.near or "same" in source.near:
        return None
    vocabulary = stated.vocabulary
    held = (claim.near - set(claim.metrics)) & vocabulary.metric_table.keys()
    for other in (q for q in stated.quantities if "same" in q.condition):
        theirs = other.condition & vocabulary.metric_table.keys()
        if any(vocabulary.related(one, another) for one in held for another in theirs):
            said = f"the source attaches this condition to {other.plain}, not to {source.plain}"
            return f"{said}: {stated.excerpt(other)}"
    return None
