"""What every format is read into: headings, paragraphs, list entries and table rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from claimflow.briefs.text import Text
from claimflow.wording import plural


class Shape(Enum):
    FIELD = auto()
    """A line of front matter."""
    HEADING = auto()
    PARAGRAPH = auto()
    ENTRY = auto()
    ROW = auto()


@dataclass(slots=True, eq=False)
class Block:
    """A heading, paragraph, list entry, table row or field of front matter.

    A row has one text for each cell, and any other block has one in all. `level` is a heading's
    level, or how far the block is indented. `marker` is an entry's bullet or number, or a field's
    name. `spaced` says that a blank line comes before.
    """

    shape: Shape
    texts: list[Text]
    line: int
    last_line: int
    level: int = 0
    marker: str = ""
    spaced: bool = False
    after_rule: bool = False
    header: list[Text] = field(default_factory=list)

    @property
    def shown(self) -> str:
        return " | ".join(text.shown for text in self.texts)

    @property
    def folded(self) -> str:
        return " | ".join(text.folded for text in self.texts)

    def column(self, index: int) -> Text | None:
        """The header of a row's column, if the table has one."""
        return self.header[index] if index < len(self.header) else None


def texts_of(blocks: list[Block]) -> Iterable[Text]:
    """The texts of the blocks, each once, though the rows of a table share their header."""
    return {id(text): text for block in blocks for text in (*block.header, *block.texts)}.values()


class Reading(NamedTuple):
    """What a format's reader makes of a file's lines."""

    blocks: list[Block]
    passed_over: Mapping[str, list[int]]
    """What may hold a figure and is not read, such as `images`, with the lines where it begins."""

    @property
    def unread(self) -> list[str]:
        phrases = []
        for part, lines in self.passed_over.items():
            more = f" and {plural(len(lines) - 1, 'more place')}" if lines[1:] else ""
            phrases += [f"{part} at line {first}{more}" for first in lines[:1]]
        return phrases


def visible_lines(blocks: list[Block], lines: list[str]) -> list[str]:
    """The lines with markup, code, comments and struck-out text blanked. Offsets are kept."""
    visible = [[" "] * len(line) for line in lines]
    for text in texts_of(blocks):
        for line, start, end in text.visible_pieces():
            visible[line - 1][start:end] = lines[line - 1][start:end]
    return ["".join(characters) for characters in visible]
