"""Whether a claim's words are those of a cell's headers, or of another cell's."""

from collections.abc import Sequence

from claimflow.matching.matcher import Matcher
from claimflow.matching.source import Source
from claimflow.quantities.figure import Figure
from claimflow.quantities.numerals import numerals_in
from claimflow.text.folding import fold
from claimflow.text.words import keys_of


def is_named(figure: Figure, claim: Figure, matcher: Matcher) -> bool:
    """Whether a figure is in prose, or in a sound table under headers that the claim names."""
    if not figure.table:
        return True
    said = fold(" ; ".join((claim.sentence, *claim.row, *claim.column, *claim.context)))
    keys = keys_of(said) | claim.quantity.term_weights.keys()

    def is_said(headers: Sequence[str]) -> bool:
        text = fold(" ; ".join(headers))
        return not keys.isdisjoint(keys_of(text) | matcher.vocabulary.terms(text))

    is_sound = figure.table in matcher.source.sound_tables
    return is_sound and is_said(figure.row) and is_said(figure.column)


def names_another_cell(claim: Figure, cell: Figure, source: Source) -> bool:
    """Whether the claim has the setting, or the `without`, of another cell in line with `cell`."""
    if not cell.table:
        return False
    ours = claim.quantity
    around = (claim.sentence[: ours.start], claim.sentence[ours.end :], *claim.row, *claim.column)
    said, own = numerals_in(*around), numerals_in(*cell.row, *cell.column)
    for other in source.figures:
        if other.table == cell.table and (other.row == cell.row) != (other.column == cell.column):
            theirs = numerals_in(*other.row, *other.column)
            if own - theirs and said.isdisjoint(own - theirs) and set() < theirs - own <= said:
                return True
            absent = other.quantity.lacking - cell.quantity.lacking
            if absent & ours.lacking & cell.quantity.own and not cell.quantity.lacking:
                return True
    return False
