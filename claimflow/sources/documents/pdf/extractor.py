"""A program of its own: a PDF on standard input, its words and rules as JSON on standard output.

PDFium is not thread-safe, and a hostile file can make it crash or fill the memory.
"""

import ctypes
import json
import math
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

WORD_GAP = 0.17
SCRIPT_SIZE = 0.85
SCRIPT_SHIFT = 0.08
THICKEST_RULE = 2.5
SHORTEST_RULE = 8
HYPHEN_AT_BREAK = "\x02\ufffe\u00ad"


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    size: float
    number: int


def glyphs(text_page: Any) -> Iterator[Glyph]:
    """Upright characters in the order of writing. `y` grows downwards."""
    box, matrix = raw.FS_RECTF(), raw.FS_MATRIX()
    x, y = ctypes.c_double(), ctypes.c_double()
    handle, previous = text_page.raw, ""
    for number in range(text_page.count_chars()):
        text = chr(min(raw.FPDFText_GetUnicode(handle, number), sys.maxunicode))
        text = "-" if text in HYPHEN_AT_BREAK else text
        if text == " " and raw.FPDFText_IsGenerated(handle, number) and previous != "f":
            continue  # gaps tell better, except after the overhang of an f
        previous = text
        if not text.isprintable():
            continue
        raw.FPDFText_GetMatrix(handle, number, matrix)
        if matrix.a <= 0 or abs(matrix.b) > 0.1 * matrix.a:
            continue
        raw.FPDFText_GetLooseCharBox(handle, number, box)
        raw.FPDFText_GetCharOrigin(handle, number, x, y)
        size = raw.FPDFText_GetFontSize(handle, number) * math.hypot(matrix.c, matrix.d)
        yield Glyph(text, x.value, box.right, -y.value, max(size, 1), number)


def group_words(stream: Iterator[Glyph]) -> Iterator[list[Glyph]]:
    word: list[Glyph] = []
    for glyph in stream:
        if word:
            size = max(word[0].size, glyph.size)
            beside = -size < glyph.left - word[-1].right < WORD_GAP * size
            if glyph.text == " " or not beside or abs(glyph.y - word[0].y) > 0.6 * size:
                yield word
                word = []
        if glyph.text != " ":
            word.append(glyph)
    if word:
        yield word


def spell(word: list[Glyph], base: Glyph) -> str:
    """The word's text, with `^` or `_` before a superscript or subscript to keep digits apart."""
    text, level = "", ""
    for glyph in word:
        shift = (glyph.y - base.y) / base.size if glyph.size < SCRIPT_SIZE * base.size else 0
        now = "^" if shift < -SCRIPT_SHIFT else "_" if shift > SCRIPT_SHIFT else ""
        if now != level and (glyph.text.isalnum() or (now == "^" and glyph.text in "-−")):
            text += now or " "
        text, level = text + glyph.text, now
    return unicodedata.normalize("NFKC", text)


def is_bold(text_page: Any, glyph: Glyph) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(text_page.raw, glyph.number, name, len(name), None)
    return any(mark in name.value.lower() for mark in (b"bold", b"medi", b"bx", b"black"))


def read_page(page: Any) -> dict[str, list[Any]]:
    text_page = page.get_textpage()
    words = []
    for word in group_words(glyphs(text_page)):
        base = max(word, key=lambda glyph: round(glyph.size))
        place = (word[0].left, word[-1].right, base.y, base.size)
        words.append([spell(word, base), *(round(n, 2) for n in place), is_bold(text_page, base)])
    boxes = (path.get_bounds() for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1))
    rules = [
        [left, right, -top]
        for left, bottom, right, top in boxes
        if top - bottom < THICKEST_RULE and right - left > SHORTEST_RULE
    ]
    page.close()
    return {"words": words, "rules": rules}


def main(max_pages: int, max_memory: int) -> dict[str, Any]:
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (max_memory, max_memory))
    try:
        document = pdfium.PdfDocument(sys.stdin.buffer.read())
        if len(document) > max_pages:
            return {"error": f"has {len(document)} pages, over the limit of {max_pages}"}
        return {"pages": [read_page(page) for page in document]}
    except pdfium.PdfiumError:
        return {"error": "is damaged or needs a password"}


if __name__ == "__main__":
    json.dump(main(*map(int, sys.argv[1:])), sys.stdout)
