"""The quantities in a table's cell, with the units and scales that its headers give them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from claimflow.model import Cell
from claimflow.quantities import Quantity, Vocabulary, in_context, parse
from claimflow.quantities.units import Unit, read_multiplier, read_unit

LONGEST_CELL = 60
RATIO_WORDS = frozenset({"speed", "normalization", "relative", "ratio"})

_FIGURE = re.compile(r"\W{0,4}\d")
_YEAR_LIKE = re.compile(r"20[0-3]\d")
_POWER = re.compile(r"(?:10\^|\b1e)(\d{1,2})\b")
_SCALE_AT = re.compile(r"\((?:in )?|\bin ")
_UNIT_AT = re.compile(r"\((?:in )?|\bin |[/,] ?(?=%)")


def cell_quantities(cell: Cell, caption: str, vocabulary: Vocabulary) -> list[Quantity]:
    """None for a cell that is text rather than a figure."""
    if len(cell.text) > LONGEST_CELL or not _FIGURE.match(cell.text):
        return []
    # In a cell, 2016 is as likely a count as a year.
    text = f"{cell.text[0]},{cell.text[1:]}" if _YEAR_LIKE.fullmatch(cell.text) else cell.text
    headers = [*reversed(cell.column), *reversed(cell.row)]
    named = [header for header in headers if " = " not in header]
    quantities = []
    for found in parse(text, vocabulary):
        quantity = in_context(replace(found, setting=False), named, vocabulary)
        if not quantity.unit and quantity.scale == 1:
            scale = next(filter(None, map(_scale, [*named, caption])), 1)
            unit = next(filter(None, map(_unit, [*named, caption])), None)
            quantity = _scaled(quantity, scale, unit)
        quantities.append(quantity)
    return quantities


def readings(source: Quantity, claim: Quantity) -> Iterator[Quantity]:
    """The cell's value, and what else it may stand for where the table is not explicit."""
    yield source
    if source.dimension != "number":
        return
    if source.scale != 1:
        yield _scaled(source, 1 / source.scale, None)
    elif claim.dimension == "ratio" and not RATIO_WORDS.isdisjoint(source.about):
        yield replace(source, dimension="ratio")
    elif claim.dimension == "percent":
        yield replace(source, dimension="percent")
        if source.high <= 1:
            yield replace(_scaled(source, 100, None), dimension="percent", scale=1)


def _scaled(quantity: Quantity, scale: float, unit: Unit | None) -> Quantity:
    size = scale * (unit.size if unit else 1)
    return replace(
        quantity,
        value=quantity.value * size,
        high=quantity.high * size,
        step=quantity.step * size,
        scale=quantity.scale * size,
        dimension=unit.dimension if unit else quantity.dimension,
        unit=unit.name if unit else quantity.unit,
    )


@lru_cache(maxsize=1024)
def _scale(header: str) -> float | None:
    if len(header) <= LONGEST_CELL and (power := _POWER.search(header)):
        return float(10 ** int(power[1]))
    for opening in _SCALE_AT.finditer(header):
        word = re.match(r"([A-Za-z]+?)s?\b", header[opening.end() : opening.end() + 10])
        found = read_multiplier(word[1], 0) if word else None
        if word and found and (len(word[1]) > 1 or len(header) <= LONGEST_CELL):
            return found[0]
    return None


@lru_cache(maxsize=1024)
def _unit(header: str) -> Unit | None:
    if header.startswith("%") or header.rstrip("↑↓ ").endswith("%"):
        header = "(%)"
    for opening in _UNIT_AT.finditer(header):
        found = read_unit(header, opening.end())
        endings = ("", *"),.;", " " * opening[0].endswith("in "))
        if found and found[0].dimension != "ratio" and header[found[1] : found[1] + 1] in endings:
            return found[0]
    return None
