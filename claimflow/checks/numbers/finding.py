"""What comparing a number with one source finds, and how a reason quotes that source."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimflow.model import Status
from claimflow.quantities.figure import Figure
from claimflow.quantities.quantity import Quantity
from claimflow.records import Passage
from claimflow.rules import Rule
from claimflow.text.folding import strip_markup
from claimflow.text.sentences import clause_span

_BEFORE = 70
_AFTER = 90


class Quote(Passage):
    marks: tuple[tuple[int, int], ...] = ()
    """Where the deciding figures stand in the text."""


@dataclass(frozen=True)
class Finding:
    """A number's result against one text. A `not_found` reason completes "The abstract …"."""

    status: Status
    rule: Rule
    reason: str
    quotes: Sequence[Quote] = ()
    notes: Sequence[str] = ()
    working: str = ""
    probability: float = 0
    """How likely the claim is about the deciding figure or, if `is_of_doubt`, the fitted doubt."""
    is_of_doubt: bool = False
    right: Quantity | None = None
    """The value that the claim should have had, where that is certain."""


def quotes(*figures: Figure) -> list[Quote]:
    marks: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for figure in figures:
        span = figure.quantity.start, figure.quantity.end
        marks.setdefault((figure.locator, figure.sentence), []).append(span)
    return [Quote(locator=at, text=text, marks=tuple(spans)) for (at, text), spans in marks.items()]


def described(figure: Figure) -> str:
    """A cell's value with its headers, or a figure's own clause in quotation marks."""
    quantity = figure.quantity
    if figure.table:
        return f"{quantity.plain} ({', '.join([*figure.row, *figure.column])})"
    before = strip_markup(figure.sentence[: quantity.start]).text
    text = before + quantity.plain + strip_markup(figure.sentence[quantity.end :]).text
    # The clause of a value in a list does not hold the words that belong to it.
    start, end = (0, len(text)) if "respectively" in text else clause_span(text, len(before))
    before, after = before[start:], text[len(before) + len(quantity.plain) : end].rstrip(".")
    if len(before) > _BEFORE:
        before = "…" + before[-_BEFORE:].split(" ", 1)[-1]
    if len(after) > _AFTER:
        after = after[:_AFTER].rsplit(" ", 1)[0] + "…"
    return '"' + " ".join(f"{before}{quantity.plain}{after}".split()) + '"'
