"""Words joined into lines, and what each line seems to be."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from claimflow.sources.documents.grid import is_figure
from claimflow.text.grids import LABEL
from claimflow.text.html import superscript

CELL_GAP = 0.8
LINE_PITCH = 1.5

_RAISED = re.compile(r"\^(\d{1,3}+)(?!\.\d)")


class PdfWord(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool


class RuledLine(NamedTuple):
    left: float
    right: float
    y: float


def spelt(words: Iterable[PdfWord]) -> str:
    return " ".join(_RAISED.sub(_shown, word.text) for word in words).strip()


def _shown(raised: re.Match[str]) -> str:
    return superscript(raised[1], raised.string[: raised.start()])


@dataclass(eq=False)
class Line:
    words: list[PdfWord]

    @cached_property
    def text(self) -> str:
        return spelt(self.words)

    @cached_property
    def _main(self) -> PdfWord:
        return max(self.words, key=lambda word: (round(word.size), len(word.text)))

    @property
    def y(self) -> float:
        return self._main.y

    @property
    def size(self) -> float:
        return self._main.size

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @cached_property
    def label(self) -> str:
        """`Table 3` for the first line of a caption, but not for a sentence about the table."""
        found = LABEL.match(self.text.replace("TABLE", "Table", 1))
        rest = self.text[found.end() :] if found else ""
        return found[0] if found and re.match(r"\s?[:.|：]|$| [A-Z]", rest) else ""

    @cached_property
    def is_row(self) -> bool:
        """Whether the line has the wide gaps, or the run of figures, of a table's row."""
        gaps = sorted(after.left - before.right for before, after in pairwise(self.words))
        wide = [gap for gap in gaps if gap > CELL_GAP * self.size]
        figures = sum(is_figure(word.text) and word.text[-1] != "," for word in self.words)
        if self.label:
            return False
        if figures >= 3 and figures > 0.6 * len(self.words):
            return True
        if not wide or self._plain_words < 4 or gaps[0] > 2 * CELL_GAP * self.size:
            return bool(wide)
        last_gap = self.words[-1].left - self.words[-2].right
        ends_in_cell = last_gap in wide and is_figure(self.words[-1].text)
        uneven = gaps[-1] > 2 * gaps[len(gaps) // 3]
        return uneven and (ends_in_cell or len(wide) > 2 or gaps[-1] > 2 * self.size)

    @property
    def is_prose(self) -> bool:
        return not self.is_row and self._plain_words >= 4

    @cached_property
    def _plain_words(self) -> int:
        return sum(word.text[:2].isalpha() and word.text[:2].islower() for word in self.words)

    def follows(self, above: "Line") -> bool:
        """Whether this line comes next after `above` in the same paragraph."""
        close = 0 < self.y - above.y < LINE_PITCH * above.size
        return close and abs(self.size - above.size) < 0.6 and self.left < above.right


def to_lines(words: list[PdfWord]) -> list[Line]:
    """The words as lines, in the order of writing: in a typeset paper, the order of reading."""
    lines: list[list[PdfWord]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        size = max(word.size, last.size) if last else 0
        if last and abs(word.y - last.y) < 0.55 * size and word.left > last.right - 2 * size:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [Line(line) for line in lines]
