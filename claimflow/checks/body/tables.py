"""The places in tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from claimflow.checks.body.cells import LONGEST_CELL, cell_quantities
from claimflow.checks.body.lexicon import Lexicon
from claimflow.checks.body.places import (
    CAPTION,
    HEADING,
    MENTION,
    SECTION,
    SENTENCE,
    SUBJECT_OF_TABLE,
    Axis,
    Place,
)
from claimflow.checks.body.prose import places_in_text
from claimflow.checks.body.words import Word, keys_of
from claimflow.model import Cell, Passage, Table

_OURS = re.compile(r"\b(?:ours?|proposed)\b", re.IGNORECASE)

Label = tuple[str, ...]


def places_in_table(lexicon: Lexicon, table: Table) -> Iterator[Place]:
    caption = lexicon.heading(table.caption)
    read = [
        (cell, cell_quantities(cell, table.caption, lexicon.vocabulary)) for cell in table.cells
    ]
    rows = _axes(lexicon, {tuple(cell.row) for cell in table.cells})
    columns = _axes(lexicon, {tuple(cell.column) for cell, quantities in read if quantities})
    headers = frozenset().union(*(axis.keys for axis in (*rows.values(), *columns.values())))
    lexicon.note(headers)
    outer = (
        (CAPTION, keys_of(caption)),
        (HEADING, keys_of(lexicon.heading(table.locator))),
        (SUBJECT_OF_TABLE, lexicon.subject),
        *((MENTION, keys) for keys in lexicon.said_of_table(table.locator)),
        (SECTION, headers),
    )
    names = lexicon.names(caption)
    remarks: dict[Label, frozenset[str]] = defaultdict(frozenset)
    for cell in (cell for cell, found in read if not found and len(cell.text) <= LONGEST_CELL):
        remarks[tuple(cell.row)] |= keys_of(lexicon.label(cell.text))
    for cell, quantities in read:
        passage = _as_passage(table, cell)
        for quantity in quantities:
            axes = (rows[tuple(cell.row)], columns[tuple(cell.column)])
            rest = lexicon.label(f"{cell.text[: quantity.start]} {cell.text[quantity.end :]}")
            own = keys_of(word for word in rest if not word.is_number)
            rings = (
                (1.0, axes[0].keys),
                (1.0, axes[1].keys),
                (1.0, own),
                (SENTENCE, remarks[tuple(cell.row)]),
                *outer,
            )
            yield Place(quantity, passage, rings, names, table, cell, axes)
        if not quantities and any(map(str.isdigit, cell.text)):
            around = keys_of(_header_words(lexicon, (*cell.row, *cell.column)))
            yield from places_in_text(lexicon, passage, ((SENTENCE, around), *outer))


def _axes(lexicon: Lexicon, labels: set[Label]) -> dict[Label, Axis]:
    words = {label: _header_words(lexicon, label) for label in labels}
    shared = Counter(text for found in words.values() for text in {word.text for word in found})
    pairs = (one.text + other.text for found in words.values() for one, other in pairwise(found))
    lexicon.labels.update(shared, (initials for initials in pairs if len(initials) == 2))
    family = keys_of(word for found in words.values() for word in found)
    axes = {}
    for label, found in words.items():
        own = [word for word in found if shared[word.text] < len(labels)]
        telling = [word for word in own if not word.optional] or own
        axes[label] = Axis(keys_of(found), tuple(telling), len(labels) == 1 or bool(found), family)
    return axes


def _header_words(lexicon: Lexicon, label: Label) -> list[Word]:
    words = lexicon.label(" ; ".join(label))
    return [*words, Word("ours", lexicon.subject)] if any(map(_OURS.search, label)) else words


def _as_passage(table: Table, cell: Cell) -> Passage:
    parts = (("row", cell.row), ("column", cell.column))
    headers = (f"{name} {' / '.join(path)}" for name, path in parts if path)
    return Passage(locator=", ".join([table.locator, *headers]), text=cell.text)
