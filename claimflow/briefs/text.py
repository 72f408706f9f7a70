"""Text as a reader sees it, which remembers where each character stands in the file."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from claimflow.model import Mention
from claimflow.text.folding import fold_text
from claimflow.text.html import superscript
from claimflow.text.spans import Span, Spans


class Piece(NamedTuple):
    """A run of a text that begins at `offset`, and is columns `start` to `end` of a file's line."""

    offset: int
    line: int
    start: int
    end: int


class Link(NamedTuple):
    """An address behind the words from `start` to `end`. It is written at `line` and `column`."""

    start: int
    end: int
    address: str
    line: int
    column: int


@dataclass(slots=True)
class Text:
    """The text of a block or a cell, with its links, its styles and its places in the file.

    `shown` has no markup. `folded` is as long, and is what patterns are matched against.
    """

    shown: str
    folded: str
    pieces: list[Piece]
    links: list[Link]
    strong: list[Span]
    slanted: list[Span]
    struck: list[Span]

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column of a character."""
        piece = self._piece(offset)
        return piece.line, min(piece.start + offset - piece.offset, piece.end)

    def mention(self, start: int, end: int, lines: list[str]) -> Mention:
        """The place in the file of a span of the text, cut at the end of its first line."""
        line, first = self.place(start)
        last_line, last = self.place(max(start, end - 1))
        written = lines[line - 1]
        if last_line != line:
            last = len(written.rstrip())
        elif self._ends_piece(end):
            last = self._piece(end - 1).end
        else:
            last += 1
        return Mention(line=line, start=first, end=max(first, last), text=written[first:last])

    def visible_pieces(self) -> Iterator[tuple[int, int, int]]:
        """The line and the columns of each part that is shown and not struck out."""
        struck = Spans(self.struck)
        for piece in self.pieces:
            if not struck.around(piece.offset):
                yield piece.line, piece.start, piece.end

    def _piece(self, offset: int) -> Piece:
        return self.pieces[bisect_right(self.pieces, offset, key=lambda p: p.offset) - 1]

    def _ends_piece(self, end: int) -> bool:
        return end >= len(self.shown) or self._piece(end).offset == end


@dataclass(slots=True)
class TextBuilder:
    parts: list[str] = field(default_factory=list)
    length: int = 0
    pieces: list[Piece] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    strong: list[Span] = field(default_factory=list)
    slanted: list[Span] = field(default_factory=list)
    struck: list[Span] = field(default_factory=list)
    raised: int | None = None
    """In a superscript, the number of its first piece."""

    def add(self, shown: str, line: int, start: int, end: int | None = None) -> None:
        """Append text. Give `end` only where the file spells it otherwise, as with `&amp;`."""
        if end is None and (not self.parts or self.parts[-1][-1].isspace()):
            start += len(shown) - len(shown := shown.lstrip())
        if not shown or (shown.isspace() and not self.parts):
            return
        self.pieces.append(
            Piece(self.length, line, start, start + len(shown) if end is None else end)
        )
        self.parts.append(shown)
        self.length += len(shown)

    def start_superscript(self) -> None:
        self.raised = len(self.pieces)

    def end_superscript(self) -> None:
        """Rewrite what was added since the start as an exponent, or drop it if it is a mark."""
        first, self.raised = self.raised, None
        if first is None or first >= len(self.pieces):
            return
        written, piece = "".join(self.parts[first:]), self.pieces[first]
        shown = superscript(written, "".join(self.parts[max(first - 2, 0) : first]))
        if shown != written:
            del self.parts[first:], self.pieces[first:]
            self.length = piece.offset
            self.add(shown, piece.line, piece.start, piece.end)
            if self.links and self.links[-1].end > self.length:
                self.links[-1] = self.links[-1]._replace(start=self.length, end=self.length)

    def build(self) -> Text:
        shown = "".join(self.parts).rstrip()
        if self.links and not shown:
            shown, self.pieces = " ", [Piece(0, self.links[0].line, *[self.links[0].column] * 2)]
        links = [
            link._replace(start=min(link.start, len(shown)), end=min(link.end, len(shown)))
            for link in self.links
        ]
        return Text(
            shown, fold_text(shown), self.pieces, links, self.strong, self.slanted, self.struck
        )
