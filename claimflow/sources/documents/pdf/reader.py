"""From a PDF's bytes to its passages and tables."""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from claimflow.identifiers import ADDRESS
from claimflow.records import Passage, Table
from claimflow.sources.documents.content import ABSTRACT, Content, Unreadable
from claimflow.sources.documents.grid import CellGrid, SlotRow, is_figure, to_cells
from claimflow.sources.documents.pdf.blocks import TextBlock, to_blocks
from claimflow.sources.documents.pdf.lines import Line, PdfWord, RuledLine, to_lines
from claimflow.sources.documents.pdf.tables import to_grid

MAX_PAGES = 500
MAX_SECONDS = 120
MAX_MEMORY = 2_000_000_000
CAPTION_REACH = 60
TITLE_SIZE = 0.9

_RUN_IN_ABSTRACT = re.compile(r"Abstract\s?[.:—–-]\s?", re.IGNORECASE)


def read_pdf(data: bytes) -> Content:
    return read_pages(_extract(data))


def read_pages(pages: list[dict[str, Any]]) -> Content:
    lines = [to_lines([PdfWord(*word) for word in page["words"]]) for page in pages]
    sizes = Counter(round(w.size, 1) for page in lines for line in page for w in line.words)
    if not sizes:
        raise Unreadable("has no text, only images")
    reader = _PageReader(
        {word.text.lower() for page in lines for line in page for word in line.words}
    )
    for number, (page, page_lines) in enumerate(zip(pages, lines, strict=True), 1):
        blocks = to_blocks(page_lines, body_size=sizes.most_common(1)[0][0])
        reader.add_page(number, blocks, [RuledLine(*rule) for rule in page["rules"]])
    links = (url.rstrip(".:!?") for one in reader.passages for url in ADDRESS.findall(one.text))
    blank = [str(number) for number, page in enumerate(lines, 1) if not page]
    return Content(
        title=_title(lines[0]),
        passages=reader.passages,
        tables=reader.tables,
        links=list(dict.fromkeys(links)),
        unread=[f"pages without upright text ({', '.join(blank)})"] if blank else [],
    )


def _extract(data: bytes) -> list[dict[str, Any]]:
    program = Path(__file__).with_name("extractor.py")
    command = [sys.executable, "-P", str(program), str(MAX_PAGES), str(MAX_MEMORY)]
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, timeout=MAX_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(f"takes more than {MAX_SECONDS} s to read") from None
    except (subprocess.CalledProcessError, OSError):
        raise Unreadable("is damaged, or needs too much memory to read") from None
    result = json.loads(done.stdout)
    if "error" in result:
        raise Unreadable(result["error"])
    return list(result["pages"])


def _title(first_page: list[Line]) -> str:
    candidates = [line for line in first_page[:8] if len(line.text) > 3]
    largest = max((line.size for line in candidates), default=0)
    if not candidates or all(line.size > TITLE_SIZE * largest for line in first_page):
        return ""
    title = "\n".join(line.text for line in candidates if line.size > TITLE_SIZE * largest)
    return " ".join(title.replace("-\n", "").split())


class _PageReader:
    def __init__(self, known_words: set[str]) -> None:
        self.passages: list[Passage] = []
        self.tables: list[Table] = []
        self._known_words = known_words
        self._section = ""
        self._open_header: list[SlotRow] = []
        """The header of the last table, until prose or a caption follows it."""
        self._unfinished: int | None = None

    def add_page(self, number: int, blocks: list[TextBlock], rules: list[RuledLine]) -> None:
        captions = _pair_captions(blocks)
        for block in blocks:
            if block.kind != "rows" and (block.kind != "text" or block.lines[0].is_prose):
                self._open_header = []
            if block.kind == "heading":
                self._section, self._unfinished = self._join(block), None
            elif block.kind == "caption":
                locator = f"{block.label} caption"
                self.passages.append(Passage(locator=locator, text=self._join(block)))
            elif block.kind == "text" or not self._add_table(
                block, captions.get(block), rules, number
            ):
                self._add_text(block, number)

    def _add_table(
        self, rows: TextBlock, caption: TextBlock | None, rules: list[RuledLine], page: int
    ) -> bool:
        if caption and caption.label.startswith("Fig"):
            return True  # the ticks of a chart's axes are neither cells nor prose
        grid = to_grid(rows.lines, rules)
        header = [] if caption or grid.marked_header else self._open_header
        if header and grid.rows and len(header[0]) == len(grid.rows[0]):  # as after a page break
            grid = CellGrid([*header, *grid.rows], marked_header=len(header))
        cells = to_cells(grid)
        labelled = [c for c in cells if is_figure(c.text) and c.row and c.column]
        if not cells or (caption is None and 2 * len(labelled) <= len(cells)):
            return False
        self._open_header = grid.rows[: grid.marked_header]
        locator = caption.label if caption else f"table on page {page}"
        text = self._join(caption) if caption else ""
        self.tables.append(Table(locator=locator, caption=text, cells=cells))
        return True

    def _add_text(self, block: TextBlock, page: int) -> None:
        text = self._join(block)
        if run_in := _RUN_IN_ABSTRACT.match(text) if page == 1 else None:
            self._section, text = "abstract", text[run_in.end() :]
        section = self._section.replace(" ", "").lower()
        if section in ("references", "bibliography") or not text or text.isdecimal():
            return
        if self._unfinished is not None and text[0].islower():
            index = self._unfinished
            earlier = self.passages[index]
            joined = self._hyphenate(earlier.text, text)
            self.passages[index] = Passage(locator=earlier.locator, text=joined)
        else:
            index = len(self.passages)
            locator = f"§{self._section}, page {page}" if section else f"page {page}"
            is_abstract = section == "abstract" and page <= 2
            self.passages.append(Passage(locator=ABSTRACT if is_abstract else locator, text=text))
        if block.lines[-1].is_prose and not text.endswith((".", ":", "?")) and len(block.lines) > 1:
            self._unfinished = index
        elif index == self._unfinished:
            self._unfinished = None

    def _join(self, block: TextBlock) -> str:
        pieces = [block.lines[0].text]
        for line in block.lines[1:]:
            head, _, last_word = pieces.pop().rpartition(" ")
            pieces += [head, self._hyphenate(last_word, line.text)]
        return " ".join(filter(None, pieces))

    def _hyphenate(self, before: str, after: str) -> str:
        """Two lines joined. A hyphen that breaks a word stays if the paper has that compound."""
        if not before.endswith("-"):
            return f"{before} {after}"
        head, tail = before[-60:].split()[-1], after.partition(" ")[0].rstrip(".,;:)")
        broken = head[-2:-1].isalpha() and tail[:1].islower()
        if broken and (head + tail).lower() not in self._known_words:
            return before[:-1] + after
        return before + after


def _pair_captions(blocks: list[TextBlock]) -> dict[TextBlock, TextBlock]:
    """The caption of each run of rows that has one, above or below it."""

    def beside(index: int, step: int, kind: str) -> TextBlock | None:
        other = blocks[index + step] if 0 <= index + step < len(blocks) else None
        if other and other.kind == kind and other.distance(blocks[index]) < CAPTION_REACH:
            return other
        return None

    pairs: dict[TextBlock, TextBlock] = {}
    for index, block in enumerate(blocks):
        if block.kind != "rows":
            continue
        above, below = beside(index, -1, "caption"), beside(index, 1, "caption")
        if above and (above in pairs.values() or above.label.startswith("Fig")):
            above = None
        if above and below and not beside(index + 1, 1, "rows"):
            above = min(above, below, key=block.distance)
        if caption := above or below:
            pairs[block] = caption
    return pairs
