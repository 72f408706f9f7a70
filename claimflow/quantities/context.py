"""Complete a quantity from what stands around it, such as the headers of its table cell."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from claimflow.quantities.clauses import DIRECTIONS, MARKERS, QUALIFIERS
from claimflow.quantities.folding import strip_markup
from claimflow.quantities.quantity import OWN, RELATIVE, SHARED, Direction, Quantity
from claimflow.quantities.units import read_unit
from claimflow.quantities.vocabulary import Token, Vocabulary

_BRACKET = re.compile(r"[(\[]")
_HEADERS = 2
_SHORT = 12
_CELL_TERMS = 3
_AROUND = 0.3


def in_context(quantity: Quantity, context: Sequence[str], vocabulary: Vocabulary) -> Quantity:
    """`context` is nearest first. The quantity's own words always win."""
    about = dict(quantity.about)
    is_cell = len(about) <= _CELL_TERMS
    for rank, text in enumerate(context):
        plain = strip_markup(text).text
        tokens = list(vocabulary.tokens(plain))
        is_header = is_cell and rank < _HEADERS and len(tokens) <= _SHORT
        for term in (term for token in tokens for term in token.terms):
            about[term] = max(
                about.get(term, 0), OWN if is_header else SHARED if is_cell else _AROUND
            )
        if len(tokens) <= _SHORT:
            quantity = _with_words(_with_unit(quantity, plain), tokens, is_header, vocabulary)
    return replace(quantity, about=about)


def _with_unit(quantity: Quantity, header: str) -> Quantity:
    if quantity.unit:
        return quantity
    for bracket in _BRACKET.finditer(header):
        found = read_unit(header, bracket.end())
        if found and header[found[1] : found[1] + 1] in ")],/ ↑↓":
            dimension, size, name = found[0]
            return replace(
                quantity,
                dimension=dimension,
                unit=name,
                value=quantity.value * size,
                high=quantity.high * size,
                step=quantity.step * size,
                scale=quantity.scale * size,
                setting=False,
            )
    return quantity


def _with_words(
    quantity: Quantity, tokens: Sequence[Token], is_header: bool, vocabulary: Vocabulary
) -> Quantity:
    marker = next((at for at, token in enumerate(tokens) if token.cue in MARKERS), len(tokens))
    core = tokens[:marker]
    metrics = vocabulary.narrowest(token.metric for token in core if token.metric)
    if metrics and not quantity.metrics and (is_header or not quantity.measured):
        quantity = replace(quantity, metrics=metrics, borrowed=not is_header)
    if not is_header:
        return quantity
    # An arrow in a header says which way is better, not which way the number moved.
    words = [token.cue for token in core if token.cue in DIRECTIONS and token.text.isalpha()]
    if words and not quantity.direction and quantity.dimension in RELATIVE:
        direction = cast(Direction, words[0])
        quantity = replace(
            quantity, direction=direction, directions=frozenset({direction}), sense="change"
        )
    stated = {token.cue for token in core if token.cue in QUALIFIERS} & {"up_to"}
    return replace(
        quantity,
        qualifiers=quantity.qualifiers or frozenset(stated),
        subject=quantity.subject.union(*(token.terms for token in core)),
        names=quantity.names.union(*(token.terms for token in tokens if token.is_name)),
    )
