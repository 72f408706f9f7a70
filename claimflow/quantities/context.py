"""Complete a quantity from what stands around it, such as the headers of its table cell."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, cast

from claimflow.quantities.clauses import DIRECTIONS, MARKERS
from claimflow.quantities.modifiers import lacking
from claimflow.quantities.quantity import OWN, RELATIVE, SHARED, Direction, Quantity
from claimflow.quantities.units import Unit, read_multiplier, read_unit
from claimflow.quantities.vocabulary import Vocabulary
from claimflow.text.folding import strip_markup

_UNIT_AT = re.compile(r"[(\[] ?(?:in )?|\bin |(?=%[↑↓ ]*$)|^(?=%)|\b(?=\w+/s$)")
_POWER = re.compile(r"(?:10\^|\b1e)(\d{1,2})\b")
_COUNTS = re.compile("param|token|size|参数", re.IGNORECASE)
_HEADERS = 2
_SHORT = 12
_CELL_TERMS = 3
_AROUND = 0.3


class _Label(NamedTuple):
    """What a header or a lead-in says. `core` are its terms before any condition or baseline."""

    is_short: bool
    terms: frozenset[str]
    core: frozenset[str]
    names: frozenset[str]
    lacking: frozenset[str]
    metrics: tuple[str, ...]
    direction: Direction | None
    is_peak: bool


def in_context(quantity: Quantity, context: Sequence[str], vocabulary: Vocabulary) -> Quantity:
    """The quantity, completed from `context`, which is nearest first. Its own words always win."""
    if not context:
        return quantity
    weights = dict(quantity.term_weights)
    is_cell = len(weights) <= _CELL_TERMS
    metrics, borrowed = quantity.metrics, quantity.inherits_metric
    headers = []
    for rank, text in enumerate(context):
        label = _read_label(text, vocabulary)
        is_header = is_cell and rank < _HEADERS and label.is_short
        closeness = OWN if is_header else SHARED if is_cell else _AROUND
        weights.update(
            {term: closeness for term in label.terms if weights.get(term, 0) < closeness}
        )
        if is_header:
            headers.append(label)
        if label.is_short:
            quantity = with_unit_of(text, quantity)
            if label.metrics and not metrics and (is_header or not quantity.measured):
                metrics, borrowed = label.metrics, not is_header
    direction = next((label.direction for label in headers if label.direction), None)
    if direction and not quantity.direction and quantity.dimension in RELATIVE:
        directions = frozenset({direction})
        quantity = replace(quantity, direction=direction, directions=directions, sense="change")
    return replace(
        quantity,
        term_weights=weights,
        metrics=metrics,
        inherits_metric=borrowed,
        qualifiers=quantity.qualifiers or frozenset("up_to" for h in headers if h.is_peak),
        subject=quantity.subject.union(*(label.core for label in headers)),
        names=quantity.names.union(*(label.names for label in headers)),
        lacking=quantity.lacking.union(*(label.lacking for label in headers)),
    )


def with_unit_of(header: str, quantity: Quantity) -> Quantity:
    """The quantity, given the unit or multiplier of a header like `Time (ms)` if it has none."""
    unit = None if quantity.unit else _unit_of(header)
    if not unit or (unit.dimension == "number" and quantity.scale != 1):
        return quantity
    return replace(quantity.in_unit(unit.dimension, unit.name, unit.size), setting=False)


@lru_cache(maxsize=4096)
def _unit_of(header: str) -> Unit | None:
    plain = strip_markup(header).text
    for opening in _UNIT_AT.finditer(plain):
        at = opening.end()
        endings = ")],/↑↓.; " if opening[0] != "in " else ")],.;"
        if (unit := read_unit(plain, at)) and plain[unit[1] : unit[1] + 1] in endings:
            return unit[0]
        # The `(T)` of `Aster(T)`, or of a caption's legend, is no trillion.
        is_a_label = len(plain.split()) <= _SHORT and (_COUNTS.search(plain) or " (" in plain)
        size = read_multiplier(plain, at)
        if size and plain[size[1] : size[1] + 1] in ")]" and (is_a_label or size[1] > at + 1):
            return Unit("number", size[0], "")
    power = _POWER.search(plain) if len(plain.split()) <= _SHORT else None
    return Unit("number", 10.0 ** int(power[1]), "") if power else None


@lru_cache(maxsize=4096)
def _read_label(text: str, vocabulary: Vocabulary) -> _Label:
    tokens = vocabulary.tokens(strip_markup(text).text)
    marker = next((at for at, token in enumerate(tokens) if token.cue in MARKERS), len(tokens))
    core = tokens[:marker]
    # An arrow in a header says which way is better, not which way the number moved.
    moves = (token.cue for token in core if token.cue in DIRECTIONS and token.text.isalpha())
    return _Label(
        is_short=len(tokens) <= _SHORT,
        terms=frozenset(term for token in tokens for term in token.terms),
        core=frozenset(term for token in core for term in token.terms),
        names=frozenset(term for token in tokens if token.is_name for term in token.terms),
        lacking=frozenset(
            t for at in lacking(tokens, range(len(tokens))) for t in tokens[at].terms
        ),
        metrics=vocabulary.narrowest(token.metric for token in core if token.metric),
        direction=cast(Direction | None, next(moves, None)),
        is_peak=any(token.cue == "up_to" for token in core),
    )
