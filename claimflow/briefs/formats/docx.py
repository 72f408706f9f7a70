"""A Word document as Markdown: a paragraph or a table row to a line."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from claimflow.briefs import limits
from claimflow.errors import InputError

if TYPE_CHECKING:
    from docx.table import Table
    from docx.text.paragraph import Paragraph

_HEADING_STYLE = re.compile(r"(?:heading|标题) ?([1-6])|title", re.IGNORECASE)
_CODE_STYLE = re.compile(r"code|preformatted|verbatim|macro", re.IGNORECASE)
# Tracked insertions are part of the text, and tracked deletions are not.
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"
_FIELD_ADDRESS = re.compile(r'HYPERLINK\s+"([^"]+)"')


def to_markdown(data: bytes, name: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > limits.UNPACKED_BYTES:
            limit = limits.UNPACKED_BYTES >> 20
            raise InputError(f"{name}: unpacks to over {limit} MiB, the limit for a Word document")
        return "\n".join(_lines(data))
    # lxml's error for broken XML is a SyntaxError.
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError) as error:
        raise InputError(f"{name}: a damaged Word document, or another kind of archive") from error


def _lines(data: bytes) -> Iterator[str]:
    import docx
    from docx.table import Table

    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: style.name or "" for style in document.styles}
    numbers: Counter[str] = Counter()
    for part in document.iter_inner_content():
        if isinstance(part, Table):
            yield from _rows(part)
        else:
            yield _line(part, styles.get(part._p.style, ""), numbers)


def _line(paragraph: Paragraph, style: str, numbers: Counter[str]) -> str:
    text = _inline(paragraph)
    if not text.strip():
        return ""
    if heading := _HEADING_STYLE.fullmatch(style):
        return f"{'#' * (int(heading[1] or 0) + 1)} {text}"
    if _CODE_STYLE.search(style):
        return f"```{text}```"
    if style.startswith("List Number"):
        numbers[style] += 1
        return f"{numbers[style]}. {text}"
    levels = paragraph._p.xpath("./w:pPr/w:numPr/w:ilvl/@w:val")
    if levels or style.startswith("List Bullet"):
        depth = int(levels[0]) if levels else int(style[-1]) - 1 if style[-1].isdigit() else 0
        return f"{'  ' * min(depth, 8)}- {text}"
    return text


def _rows(table: Table) -> Iterator[str]:
    for number, row in enumerate(table.rows):
        cells = ["<br>".join(map(_inline, cell.paragraphs)) for cell in row.cells]
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
        if number == 0:
            yield "|" + "---|" * len(cells)
    yield ""


def _inline(paragraph: Paragraph) -> str:
    addresses = {id(link._hyperlink): (link, link.url) for link in paragraph.hyperlinks}
    parts = []
    for run in paragraph._p.xpath(_RUNS):
        text = run.text.replace("\n", "<br>")
        if text.strip() and run.rPr is not None and run.rPr.b is not None and run.rPr.b.val:
            text = f"**{text}**"
        if address := addresses.get(id(run.getparent()), (None, ""))[1]:
            text = f"[{text}]({address})"
        fields = _FIELD_ADDRESS.findall("".join(run.xpath("./w:instrText/text()")))
        parts.append(text + "".join(f"[]({field})" for field in fields))
    return "".join(parts).replace("****", "")
