"""A brief exported as HTML, as blocks that point into the file as saved."""

import html
import re
from collections import defaultdict
from dataclasses import dataclass, field
from html.parser import HTMLParser

from claimflow.briefs import limits
from claimflow.briefs.blocks import Block, Reading, Shape
from claimflow.briefs.formats.inline import HREF
from claimflow.briefs.formats.tables import check_size, is_label_and_value
from claimflow.briefs.formats.typed_page import read_typed
from claimflow.briefs.text import Link, Text, TextBuilder
from claimflow.quantities.numerals import OPENING_DIGIT
from claimflow.text.grids import place
from claimflow.text.html import BLOCK_TAGS, INVISIBLE, NEVER_SHOWN, STRUCK, is_hidden
from claimflow.text.spans import between

# Elements whose content is passed over, and what the report calls those that a person would miss.
_UNREAD = dict.fromkeys(("title", *NEVER_SHOWN), "")
_UNREAD |= {"pre": "code", "nav": "menus", "svg": "images", "img": "images", "iframe": "frames"}
_VOID = {"img", "br", "hr", "input", "meta", "link", "col", "wbr", "source", "embed", "area"}
_STRUCTURE = re.compile(r"<(?:h[1-6]|li|table)\b", re.IGNORECASE)
# The parser stops at one of these.
_STRAY_REFERENCE = re.compile(r"&(?=#(?!(?:[0-9]++|x[0-9a-f]++)(?![a-f])))", re.IGNORECASE)
_MOST_TYPED_PIECES = 300
_BREAKS = BLOCK_TAGS | {"br"}
_STYLES = {"b": "strong", "strong": "strong", "i": "slanted", "em": "slanted", "cite": "slanted"}
_STYLES |= dict.fromkeys(STRUCK, "struck")
_HEADING = re.compile(r"h[1-6]")
_TYPED_MARKER = re.compile(r"([-*•●]|[0-9]{1,3}[.)、])\s+")


def is_webpage(path: str, lines: list[str]) -> bool:
    opening = "".join(line[:200] for line in lines[:5]).lstrip().lower()
    return path.lower().endswith((".html", ".htm")) or opening.startswith(("<!doctype", "<html"))


def read(lines: list[str]) -> Reading:
    page = "\n".join(lines)
    parser = _Parser(page, typed=not _STRUCTURE.search(page))
    paragraphs = parser.paragraphs
    if not paragraphs or any(len(text.pieces) > _MOST_TYPED_PIECES for text in paragraphs):
        parser = _Parser(page) if parser.typed else parser
        return Reading(parser.blocks, parser.unread)
    blocks = read_typed(paragraphs)
    for block in blocks:
        if any(text.shown for text in block.texts):
            block.line, block.last_line = _extent(block.texts)
    return Reading(blocks, parser.unread)


@dataclass
class _OpenTable:
    placed: defaultdict[int, dict[int, Text]] = field(default_factory=lambda: defaultdict(dict))
    row: int = 0
    """The number of the open row."""
    depth: int = 1
    in_cell: bool = False
    is_headed: bool = False
    """Whether the last cell of the first row is marked as a header."""
    size: tuple[int, int] = (1, 1)
    """How many rows and columns the open cell spans."""

    @property
    def rows(self) -> list[list[Text]]:
        rows, blank = (self.placed[n] for n in range(1, self.row + 1)), TextBuilder().build()
        return [[row.get(at, blank) for at in range(max(row) + 1)] for row in rows if row]

    def add(self, cell: Text) -> None:
        """Place a cell. One that spans several places repeats in each, unless it is a figure."""
        repeat = TextBuilder().build() if OPENING_DIGIT.match(cell.folded) else cell
        spanned = [self.placed[self.row + below] for below in range(self.size[0])]
        place(cell, repeat, spanned, self.size[1], limits.TABLE_COLUMNS)


class _Parser(HTMLParser):
    """Reads a page into `blocks`, or with `typed` into bare `paragraphs`, the empty ones too."""

    def __init__(self, page: str, *, typed: bool = False) -> None:
        super().__init__(convert_charrefs=False)
        self.typed = typed
        self.paragraphs: list[Text] = []
        self.unread: defaultdict[str, list[int]] = defaultdict(list)
        self.last_tag = ""
        self.blocks: list[Block] = []
        self.out = TextBuilder()
        self.hidden: list[str] = []
        """The open elements, from the one that is passed over inwards."""
        self.heading = 0
        self.marker = ""
        self.lists: list[int | None] = []
        """For each open list, the last number given, or None if it has bullets."""
        self.table: _OpenTable | None = None
        self.anchor: Link | None = None
        self.styled: dict[str, int] = {}
        # Not `close`, which takes quadratic time over tags that never end.
        self.feed(_STRAY_REFERENCE.sub("＆", page) + " ")
        if self.rawdata.strip():
            self.unread["all after a tag that is left open"].append(self.getpos()[0])
        self.end_table()
        self.end_block()

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        """Take `<![...>` for a comment, as a browser does. The base class may raise."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hides(tag, dict(attrs)):
            return
        if self.typed and not self.out.parts and tag == "br":
            self.paragraphs.append(self._take_text())
        self.last_tag = tag
        if tag == "sup":
            self.out.start_superscript()
        elif tag == "a":
            self._open_link()
        elif tag in _STYLES:
            self.styled[_STYLES[tag]] = self.out.length
        elif self.table:
            self._in_table(self.table, tag, dict(attrs))
        elif tag in _BREAKS:
            self.end_block()
            self._open_block(tag, dict(attrs).get("start") or "")

    def handle_endtag(self, tag: str) -> None:
        if tag in _VOID:
            return
        while self.hidden:  # an end tag also ends whatever was left open inside it
            if self.hidden.pop() == tag:
                return
        if self.typed and not self.out.parts and tag == self.last_tag and tag in _BREAKS:
            self.paragraphs.append(self._take_text())
        self.last_tag = ""
        if tag == "sup":
            self.out.end_superscript()
        elif tag == "a" and self.anchor:
            self.out.links.append(self.anchor._replace(end=self.out.length))
            self.anchor = None
        elif _STYLES.get(tag) in self.styled:
            span = (self.styled.pop(_STYLES[tag]), self.out.length)
            getattr(self.out, _STYLES[tag]).append(span)
        elif self.table:
            self.table.depth -= tag == "table"
            if not self.table.depth:
                self.end_table()
        elif tag in _BREAKS:
            self.end_block()
            self.heading = 0
            if tag in ("ul", "ol") and self.lists:
                self.lists.pop()

    def handle_data(self, data: str) -> None:
        line, column = self.getpos()
        for number, written in enumerate([] if self.hidden else data.split("\n")):
            if number:
                self.out.add(" ", line + number, 0)
            elif not self.out.parts and (typed := self._typed_marker(written)):
                self.marker, written, column = (
                    typed[1],
                    written[typed.end() :],
                    column + typed.end(),
                )
            for start, end in between(INVISIBLE, written):
                self.out.add(written[start:end], line + number, start + (0 if number else column))

    def handle_entityref(self, name: str) -> None:
        written = f"&{name};"
        if not self.hidden:
            line, column = self.getpos()
            shown = html.unescape(written)
            known, shown = shown != written, INVISIBLE.sub("", shown)
            self.out.add(
                shown if known else written[:-1], line, column, column + len(name) + 1 + known
            )

    def handle_charref(self, name: str) -> None:
        self.handle_entityref(f"#{name[:9]}")

    def end_block(self) -> None:
        text = self._take_text()
        if not text.shown:
            return
        if self.typed:
            self.paragraphs.append(text)
            return
        shape = Shape.HEADING if self.heading else Shape.ENTRY if self.marker else Shape.PARAGRAPH
        level = self.heading or 2 * max(len(self.lists) - bool(self.marker), 0)
        self.blocks.append(Block(shape, [text], *_extent([text]), level, self.marker))
        self.marker = ""

    def end_table(self) -> None:
        if not self.table:
            return
        self._end_cell(self.table)
        rows = [row for row in self.table.rows if any(cell.shown for cell in row)]
        first = [cell.folded for cell in rows[0]] if rows[1:] else []
        is_header = first[1:] and (self.table.is_headed or not is_label_and_value(first))
        header = rows.pop(0) if is_header else []
        self.blocks += [Block(Shape.ROW, row, *_extent(row), header=header) for row in rows]
        self.table = None

    def _typed_marker(self, written: str) -> re.Match[str] | None:
        has_role = self.typed or self.table or self.heading or self.marker
        return None if has_role else _TYPED_MARKER.match(written)

    def _hides(self, tag: str, attributes: dict[str, str | None]) -> bool:
        """Whether the element is passed over, or lies within one that is."""
        ends_paragraph = self.hidden == ["p"] and tag in _BREAKS - _VOID
        if ends_paragraph or (self.hidden == [tag] and tag in ("li", "tr", "td")):
            self.hidden.clear()
        if not self.hidden:
            unseen = is_hidden(attributes.get("style"), hidden="hidden" in attributes)
            # A page that hides itself whole does so only until its script has run.
            if tag in ("html", "body") or not (unseen or tag in _UNREAD):
                return False
            if name := _UNREAD.get(tag, "hidden text"):
                self.unread[name].append(self.getpos()[0])
        if tag not in _VOID:
            self.hidden.append(tag)
        return True

    def _open_link(self) -> None:
        line, column = self.getpos()
        tag = self.get_starttag_text() or ""
        if href := HREF.search(tag):
            before = tag[: href.start(1)]
            if "\n" in before:
                line, column, before = line + before.count("\n"), 0, before.rpartition("\n")[2]
            self.anchor = Link(self.out.length, 0, href[1], line, column + len(before))

    def _open_block(self, tag: str, start: str) -> None:
        if tag == "table":
            self.table = _OpenTable()
        elif tag in ("ul", "ol"):
            first = int(start) if re.fullmatch("[0-9]{1,4}", start) else 1
            self.lists.append(first - 1 if tag == "ol" else None)
        elif tag == "li" and self.lists and self.lists[-1] is not None:
            self.lists[-1] += 1
            self.marker = f"{self.lists[-1]}."
        elif tag == "li":
            self.marker = "-"
        elif _HEADING.fullmatch(tag):
            self.heading = int(tag[1])

    def _in_table(self, table: _OpenTable, tag: str, attributes: dict[str, str | None]) -> None:
        line, column = self.getpos()
        table.depth += tag == "table"
        if table.depth == 1 and tag in ("tr", "td", "th"):
            self._end_cell(table)
            table.row += tag == "tr" or not table.row
            table.in_cell = tag != "tr"
            table.is_headed = tag == "th" if table.row == 1 else table.is_headed
            table.size = (_span(attributes.get("rowspan")), _span(attributes.get("colspan")))
            check_size(table.row, len(table.placed[table.row]) + table.size[1], line)
        elif tag in _BREAKS:
            self.out.add("\n", line, column, column)

    def _end_cell(self, table: _OpenTable) -> None:
        if table.in_cell:
            table.add(self._take_text())
        else:
            self.end_block()
        table.in_cell = False

    def _take_text(self) -> Text:
        text, self.out = self.out.build(), TextBuilder()
        self.styled = dict.fromkeys(self.styled, 0)
        self.anchor = self.anchor and self.anchor._replace(start=0)
        return text


def _span(written: str | None) -> int:
    return int(written) if written and re.fullmatch("[1-9][0-9]?", written) else 1


def _extent(texts: list[Text]) -> tuple[int, int]:
    written = [text for text in texts if text.shown]
    return written[0].place(0)[0], max(text.place(len(text.shown) - 1)[0] for text in written)
