"""A page's lines divided into headings, paragraphs, captions and runs of table rows."""

import re
from dataclasses import dataclass
from typing import Literal

from claimflow.sources.documents.pdf.lines import LINE_PITCH, Line

LONGEST_HEADING = 12
WIDEST_ROW_GAP = 3.2

_NUMBERED = re.compile(r"(?:[1-9]\d?|[A-Z]|[IVX]+)(?:\.\d{1,2}){0,3}\.? [A-Z][^\d]")
_UNNUMBERED = re.compile(
    r"abstract|references|bibliography|acknowledge?ments?|appendi(?:x|ces)|introduction", re.I
)

Kind = Literal["heading", "text", "caption", "rows"]


@dataclass(eq=False)
class TextBlock:
    kind: Kind
    lines: list[Line]

    @property
    def top(self) -> float:
        return min(line.y for line in self.lines)

    @property
    def bottom(self) -> float:
        return max(line.y for line in self.lines)

    @property
    def label(self) -> str:
        return self.lines[0].label if self.kind == "caption" else ""

    def distance(self, other: "TextBlock") -> float:
        return max(self.top - other.bottom, other.top - self.bottom)


def to_blocks(lines: list[Line], body_size: float) -> list[TextBlock]:
    blocks: list[TextBlock] = []
    for line in lines:
        last = blocks[-1] if blocks else None
        if last and _continues_text(last, line):
            last.lines.append(line)
        elif line.label:
            blocks.append(TextBlock("caption", [line]))
        elif _is_heading(line, body_size, last):
            blocks.append(TextBlock("heading", [line]))
        elif last and _continues_rows(last, line):
            last.lines.append(line)
        else:
            blocks.append(TextBlock("text" if line.is_prose else "rows", [line]))
    blocks = _rejoined(blocks)
    for block in blocks:
        if block.kind == "rows" and sum(line.is_row for line in block.lines) < 2:
            block.kind = "text"
    return blocks


def _rejoined(blocks: list[TextBlock]) -> list[TextBlock]:
    """The blocks, with the runs of rows that belong to one table merged."""
    # The label of a group of rows is written before them, far below the row above.
    joined: list[TextBlock] = []
    for block in blocks:
        while joined and _are_one_table(joined[-1], block):
            block = TextBlock("rows", joined.pop().lines + block.lines)
        joined.append(block)
    return joined


def _are_one_table(first: TextBlock, second: TextBlock) -> bool:
    is_label = not any(line.is_row for line in first.lines) and first.top < second.bottom
    is_near = first.distance(second) < WIDEST_ROW_GAP * second.lines[0].size
    is_above = first.bottom < second.top or (is_label and len(first.lines) < 3)
    return first.kind == second.kind == "rows" and is_near and is_above


def _continues_text(block: TextBlock, line: Line) -> bool:
    above = block.lines[-1]
    # IEEE sets a caption in capitals, under a label of its own.
    is_under_label = block.label == block.lines[0].text.replace("TABLE", "Table")
    if is_under_label and line.text.isupper() and 0 < line.y - above.y < LINE_PITCH * above.size:
        return not line.is_row
    if block.kind not in ("text", "caption") or not line.follows(above):
        return False
    if line.label and above.text.endswith((".", ":")):
        return False
    aligned = abs(line.left - above.left) < 2.5 * line.size
    ended = above.text.endswith((".", ":")) or len(block.lines) == 1
    if line.is_row:
        return aligned and not ended and abs(line.right - above.right) < 1
    indented = line.left > above.left + 0.5 * line.size and above.text.endswith(".")
    return (aligned or line.is_prose or not ended or above.text == above.label) and not indented


def _continues_rows(block: TextBlock, line: Line) -> bool:
    """Whether the line belongs to the block's run of table rows."""
    # A cell of several lines, or of several rows, can send the writing back up the page.
    if block.kind != "rows" or line.is_prose:
        return False
    reach = WIDEST_ROW_GAP * line.size
    nearby = block.lines[-12:]
    if not min(row.y for row in nearby) - reach < line.y < max(row.y for row in nearby) + reach:
        return False
    rows = [row for row in nearby if row.is_row]
    if line.is_row and len(rows) > 2 and line.left > max(row.right for row in rows):
        return False  # a second table, beside the first
    return abs(line.size - nearby[-1].size) < 0.4 * line.size


def _is_heading(line: Line, body_size: float, before: TextBlock | None) -> bool:
    if _UNNUMBERED.fullmatch(line.text.replace(" ", "")):
        return True
    if not _NUMBERED.match(line.text) or len(line.words) > LONGEST_HEADING:
        return False
    if before and before.kind == "rows" and 0 <= line.y - before.bottom < 1.8 * line.size:
        return False
    capitals = line.text.isupper() and len(line.text) > 6
    stands_out = capitals or line.size > body_size + 0.8 or all(word.bold for word in line.words)
    spread = line.right - line.left > 0.9 * line.size * len(line.text)
    return stands_out and not spread and line.size > body_size - 1.2
