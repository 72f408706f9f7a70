"""A Word document as Markdown: a paragraph or a table row to a line, and then its notes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import mammoth.docx
from mammoth import documents

from claimflow.briefs import limits
from claimflow.briefs.formats.tables import check_size, is_label_and_value
from claimflow.briefs.formats.word_package import open_package
from claimflow.errors import InputError
from claimflow.quantities.numerals import OPENING_DIGIT
from claimflow.text.grids import place
from claimflow.text.html import superscript

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-6])|title", re.IGNORECASE)
_CODE_STYLE = re.compile(r"code|preformatted|verbatim|macro", re.IGNORECASE)
_QUOTED_LOSSES = 3
_LONGEST_REPEAT = 120


def to_markdown(data: bytes) -> tuple[str, list[str]]:
    """A Word file as Markdown, and a phrase for each part left unread. Raises InputError."""
    try:
        package = open_package(data)
        writer = _Writer()
        text = writer.write(mammoth.docx.read(package.archive).value)
    except InputError:
        raise
    except Exception as error:  # zipfile, lxml and mammoth raise a dozen kinds between them
        raise InputError("a damaged Word document, or another kind of archive") from error
    lost = [run.strip() for run in package.texts - writer.texts if run.strip()]
    unread = [f"the text “{run[:60]}”" for run in lost[:_QUOTED_LOSSES]]
    if len(lost) > _QUOTED_LOSSES:
        unread.append(f"{len(lost) - _QUOTED_LOSSES} more runs of text")
    return text, [*sorted(package.unread | writer.unread), *unread]


class _RunStyle(NamedTuple):
    bold: bool = False
    struck: bool = False
    raised: bool = False
    address: str | None = None


class _Writer:
    def __init__(self) -> None:
        self.texts: Counter[str] = Counter()
        self.unread: set[str] = set()
        self._lines: list[str] = []
        self._numbers: Counter[str] = Counter()
        self._notes: dict[tuple[str, str], int] = {}

    def write(self, document: Any) -> str:
        self._blocks(document.children)
        for note, number in list(self._notes.items()):
            body = self._inline(document.notes.find_note(*note).body)
            self._lines += ["", f"[^note{number}]: {body.strip()}"]
        return "\n".join(self._lines)

    def _blocks(self, blocks: Sequence[Any]) -> None:
        for block in blocks:
            if isinstance(block, documents.Table):
                self._table(
                    [_only(documents.TableCell, row) for row in _only(documents.TableRow, block)]
                )
            elif isinstance(block, documents.Paragraph):
                self._lines.append(self._line(block))

    def _line(self, paragraph: Any) -> str:
        text, style = (
            self._inline(paragraph.children),
            paragraph.style_name or paragraph.style_id or "",
        )
        if not text.strip():
            return ""
        if heading := _HEADING_STYLE.fullmatch(style):
            return f"{'#' * (int(heading[1] or 0) + 1)} {text}"
        if _CODE_STYLE.search(style):
            self.unread.add("code")
            return f"```{text}```"
        if style.startswith("List Number"):
            self._numbers[style] += 1
            return f"{self._numbers[style]}. {text}"
        if not (paragraph.numbering or style.startswith("List Bullet")):
            return text
        by_style = int(style[-1]) - 1 if re.fullmatch("List Bullet [1-9]", style) else 0
        depth = int(paragraph.numbering.level_index) if paragraph.numbering else 0
        return f"{'  ' * min(depth or by_style, 8)}- {text}"

    def _table(self, rows: list[list[Any]]) -> None:
        """Write a table. A merged cell repeats in each place it covers, unless it is a figure."""
        if len(rows) == 1 and len(rows[0]) == 1 and _only(documents.Table, rows[0][0]):
            self._blocks(rows[0][0].children)  # a frame around the real table
            return
        first_line = len(self._lines) + 1
        placed: list[dict[int, str]] = [{} for _ in rows]
        for number, row in enumerate(rows):
            for cell in row:
                text = self._inline(cell.children).replace("|", "\\|")
                repeat = "" if OPENING_DIGIT.match(text) else text[:_LONGEST_REPEAT]
                spanned = placed[number : number + max(cell.rowspan, 1)]
                place(text, repeat, spanned, cell.colspan, limits.TABLE_COLUMNS + 1)
                check_size(len(rows), len(placed[number]), first_line)
            cells = [placed[number].get(at, "") for at in range(max(placed[number], default=0) + 1)]
            self._lines.append(f"| {' | '.join(cells)} |")
            is_bold = all(cell.startswith("**") for cell in cells)
            if number == 0 and (is_bold or not (rows[1:] and is_label_and_value(cells))):
                self._lines.append("|" + "---|" * len(cells))
        self._lines.append("")

    def _inline(self, elements: Sequence[Any]) -> str:
        parts = [""]
        for look, runs in groupby(self._runs(elements, _RunStyle()), key=lambda run: run[0]):
            text = "".join(words for _, words in runs)
            if look.raised:
                text = superscript(text, parts[-1])
            if look.struck and text.strip():
                text = f"~~{text}~~"
            if look.bold and text.strip():
                text = f"**{text}**"
            parts.append(f"[{text}]({look.address})" if look.address else text)
        return "".join(parts).replace("****", "").replace("~~~~", "")

    def _runs(self, elements: Sequence[Any], look: _RunStyle) -> Iterator[tuple[_RunStyle, str]]:
        for number, element in enumerate(elements):
            match element:
                case documents.Text():
                    self.texts[element.value] += 1
                    yield look, re.sub(r"[\r\n]+", " ", element.value).replace("\u2011", "-")
                case documents.Tab():
                    yield look, "\t"
                case documents.Break(break_type="line"):
                    yield look, "<br>"
                case documents.NoteReference():
                    note = (element.note_type, element.note_id)
                    yield (
                        _RunStyle(),
                        f"[^note{self._notes.setdefault(note, len(self._notes) + 1)}]",
                    )
                case documents.Run():
                    raised = element.vertical_alignment == "superscript"
                    own = _RunStyle(element.is_bold, element.is_strikethrough, raised, look.address)
                    yield from self._runs(element.children, own)
                case documents.Hyperlink():
                    yield from self._runs(element.children, look._replace(address=element.href))
                case documents.HasChildren():
                    if number:
                        yield look, " " if isinstance(element, documents.TableCell) else "<br>"
                    yield from self._runs(element.children, look)


def _only(kind: type, parent: Any) -> list[Any]:
    return [child for child in parent.children if isinstance(child, kind)]
