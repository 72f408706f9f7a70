"""Which parser reads which bytes."""

import re
from pathlib import Path
from typing import Literal

from claimflow.decoding import decode
from claimflow.errors import InputError
from claimflow.identifiers import NOTE_SUFFIXES
from claimflow.records import Cell, Passage
from claimflow.sources.documents.content import Content, Unreadable

Format = Literal["paper.html", "html", "md", "pdf"]

MAX_BYTES: dict[Format, int] = {
    "paper.html": 30_000_000,
    "html": 10_000_000,
    "md": 10_000_000,
    "pdf": 100_000_000,
}
MAX_CHARACTERS = 2_000_000
MEDIA_TYPES: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "md",
    "text/x-markdown": "md",
    "text/plain": "md",
    "application/pdf": "pdf",
}
_SAVED_TYPES = {
    **dict.fromkeys((*NOTE_SUFFIXES, ".mdx"), "text/markdown"),
    ".pdf": "application/pdf",
}
_OPENING = 1024


def format_of(data: bytes, content_type: str) -> Format:
    if data[:_OPENING].lstrip().startswith(b"%PDF-"):
        return "pdf"
    media_type = content_type.partition(";")[0].strip().lower()
    if re.match(rb"\s*<(?:!doctype html|html)", data[:_OPENING], re.IGNORECASE) or not media_type:
        return "html"
    if media_type not in MEDIA_TYPES:
        raise Unreadable(f"is {media_type[:40]}, not a page")
    return MEDIA_TYPES[media_type]


def format_of_file(path: Path) -> Format:
    """A saved file's format, for which its suffix stands in place of a content type."""
    with path.open("rb") as file:
        return format_of(file.read(_OPENING), _SAVED_TYPES.get(path.suffix.lower(), ""))


def parse(data: bytes, form: Format, content_type: str = "") -> Content:
    check_size(len(data), form)
    try:
        content = _parse(data, form, content_type)
    except RecursionError:
        raise Unreadable("is nested too deeply") from None
    parts: list[Passage | Cell] = [*content.passages, *(c for t in content.tables for c in t.cells)]
    if sum(len(part.text) for part in parts) > MAX_CHARACTERS:
        raise Unreadable(f"is over the limit of {MAX_CHARACTERS:,} characters of text")
    return content


def _parse(data: bytes, form: Format, content_type: str) -> Content:
    if form == "pdf":
        from claimflow.sources.documents.pdf.reader import read_pdf

        return read_pdf(data)

    from claimflow.sources.documents.latexml import paper_in, read_article, read_latexml
    from claimflow.sources.documents.web import read_html, read_markdown

    text = _text(data, form, content_type)
    if form == "md":
        return read_markdown(text)
    if form == "paper.html":
        return read_latexml(text)
    article = paper_in(text) if "ltx_document" in text else None
    return read_html(text) if article is None else read_article(article, text)


def check_size(size: int, form: Format) -> None:
    if size > MAX_BYTES[form]:
        raise Unreadable(f"is over the limit of {MAX_BYTES[form] / 1e6:g} MB")


def _text(data: bytes, form: Format, content_type: str) -> str:
    """The bytes decoded as a browser would or, for Markdown of no declared type, as a brief is."""
    from w3lib.encoding import html_to_unicode

    if form == "md" and not content_type:
        try:
            return decode(data, "the document")
        except InputError:
            raise Unreadable("is not text in a known encoding") from None
    _, text = html_to_unicode(content_type, data)
    if "\0" in text[:_OPENING]:
        raise Unreadable("is not text in a known encoding")
    return text
