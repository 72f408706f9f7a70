"""The figures of a paper or a page, found once for all the claims that cite it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from claimflow.names import system_name
from claimflow.quantities import Quantity, Vocabulary, in_context
from claimflow.quantities.acronyms import find_acronyms
from claimflow.quantities.context import with_unit_of
from claimflow.quantities.figure import Figure
from claimflow.quantities.grammar import parse
from claimflow.quantities.numerals import OPENING_DIGIT
from claimflow.records import Cell, Document, Paper, Passage, Table
from claimflow.text.folding import strip_markup
from claimflow.text.grids import LABEL
from claimflow.text.sentences import sentences

_LONGEST_CELL = 60
_LONGEST_LEAD_IN = 300
_NUMBERING = re.compile(r"^(?:[Tt]able|Figure) \S+|§[\dA-Z.]*\d\.? |, page \d+|\bpage \d+")


@dataclass(frozen=True, eq=False)
class Source:
    """The figures and the passages of a paper or a page.

    `name` is what the source calls its own system. `is_long` if it is more than an abstract.
    """

    figures: Sequence[Figure]
    passages: Sequence[Passage]
    title: str
    name: str
    is_long: bool
    sound_tables: frozenset[str] = frozenset()
    """The labels of the tables in which the headers tell every cell from the others."""


def read_source(paper: Paper | None, document: Document | None, vocabulary: Vocabulary) -> Source:
    """The `Source` of a paper's title and abstract, and of the full text or the page if given."""
    return (_read_long if document else _read_short)(paper, document, vocabulary)


def figures_in(passages: Iterable[Passage], vocabulary: Vocabulary) -> Iterator[Figure]:
    """The figures of running text. A line that ends in a colon leads into those after it."""
    lead_in, section = "", ""
    for passage in passages:
        if passage.locator != section:
            lead_in, section = "", passage.locator
        heading = _NUMBERING.sub("", passage.locator)
        acronyms = find_acronyms(strip_markup(passage.text).text, vocabulary)
        previous = ""
        for sentence in sentences(passage.text):
            quantities = parse(sentence, vocabulary, acronyms)
            context = tuple(filter(None, (previous, lead_in, heading)))
            for quantity in quantities:
                yield Figure(
                    quantity=quantity,
                    sentence=sentence,
                    locator=passage.locator,
                    neighbours=quantities,
                    context=context,
                )
            previous = sentence
        if previous.endswith((":", "：")):
            lead_in = previous[-_LONGEST_LEAD_IN:]
        elif len(passage.text) > _LONGEST_LEAD_IN:
            lead_in = ""


def _read(paper: Paper | None, document: Document | None, vocabulary: Vocabulary) -> Source:
    title = paper.title if paper else document.title if document else ""
    abstract = paper.abstract if paper else ""
    heads = (("abstract", abstract), ("title", title))
    passages = [Passage(locator=locator, text=text) for locator, text in heads if text]
    name = system_name(strip_markup(title).text, strip_markup(abstract).text)
    if document is None:
        return Source(list(figures_in(passages, vocabulary)), passages, title, name, is_long=False)
    passages += document.passages
    figures = list(figures_in(passages, vocabulary))
    sound, mentions = set(), _mentions_of_tables(passages)
    for position, table in enumerate(document.tables):
        label = f"{position} {table.locator}"
        cells = list(_in_table(table, label, mentions[table.locator], vocabulary))
        figures += cells
        places = {(tuple(c.row), tuple(c.column)) for c in table.cells if c.row and c.column}
        if len(places) >= len({(cell.locator, cell.sentence) for cell in cells}):
            sound.add(label)
    return Source(figures, passages, title, name, is_long=True, sound_tables=frozenset(sound))


_read_short = lru_cache(maxsize=1024)(_read)
_read_long = lru_cache(maxsize=4)(_read)


def _mentions_of_tables(passages: Iterable[Passage]) -> defaultdict[str, list[str]]:
    """For each table's label, the sentences that refer to it, each after its section's heading."""
    found = defaultdict(list)
    for passage in passages:
        is_text = LABEL.search(passage.text) and not passage.locator.endswith("caption")
        for sentence in sentences(passage.text) if is_text else ():
            for label in LABEL.findall(sentence):
                found[label].append(f"{_NUMBERING.sub('', passage.locator)}: {sentence}")
    return found


def _in_table(
    table: Table, label: str, mentions: Sequence[str], vocabulary: Vocabulary
) -> Iterator[Figure]:
    read = [(cell, _in_cell(cell, table.caption, vocabulary)) for cell in table.cells]
    neighbours: dict[tuple[str, ...], list[Quantity]] = defaultdict(list)
    remarks: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for cell, quantities in read:
        neighbours[tuple(cell.row)] += quantities
        if not quantities and len(cell.text) <= _LONGEST_CELL:
            remarks[tuple(cell.row)].append(cell.text)
    heading = _NUMBERING.sub("", table.locator)
    for cell, quantities in read:
        paths = (("row", cell.row), ("column", cell.column))
        headers = (f"{axis} {' / '.join(path)}" for axis, path in paths if path)
        locator = ", ".join([table.locator, *headers])
        for quantity in quantities:
            yield Figure(
                quantity=quantity,
                sentence=cell.text,
                locator=locator,
                neighbours=neighbours[tuple(cell.row)],
                row=tuple(cell.row),
                column=tuple(cell.column),
                table=label,
                context=(
                    " ; ".join(remarks[tuple(cell.row)]),
                    table.caption,
                    heading,
                    *mentions[:2],
                ),
            )


def _in_cell(cell: Cell, caption: str, vocabulary: Vocabulary) -> list[Quantity]:
    if len(cell.text) > _LONGEST_CELL or not OPENING_DIGIT.match(cell.text):
        return parse(cell.text, vocabulary) if any(map(str.isdigit, cell.text)) else []
    headers = [h for h in (*reversed(cell.column), *reversed(cell.row)) if " = " not in h]
    return [
        with_unit_of(caption, in_context(replace(found, setting=False), headers, vocabulary))
        for found in parse(cell.text, vocabulary)
    ]
