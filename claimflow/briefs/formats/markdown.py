"""Markdown, whole or flattened to plain text, as blocks.

A CommonMark parser keeps no columns, and reads a flattened brief as one long paragraph.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from claimflow.briefs.blocks import Block, Reading, Shape
from claimflow.briefs.formats.inline import Stretch, read_inline
from claimflow.briefs.formats.tables import read_table
from claimflow.briefs.structure.headings import DoubtMark, label, mark_in
from claimflow.text.folding import fold_text
from claimflow.text.spans import blanked

_LINES = {
    "fence": r"(?P<fence>`{3,}(?=[^`]*$)|~{3,}(?=[^~]*$)|\$\$(?=\s*$))",
    "raw": r"<(?P<raw>script|style|pre)\b",
    "rule": r"(?P<rule>(?:[-=_*─━—]\s*+){3,}+$)",
    "heading": r"(?P<heading>#{1,7})(?:\s+|(?=[\u4e00-\u9fff]))",
    "tagged": r"<h(?P<tagged>[1-6])\b[^<>]{0,200}>",
    "entry": r"(?P<entry>[-*+–]\s+(?:\[[ x]\]\s+)?|[•●▪◦‣·○■◆▶►▸]\s*"
    r"|[0-9]{1,3}(?:[.)]\s+|[.)](?=[^\d\s.])|、\s*)|\([0-9]{1,3}\)\s*|[①-⑳]\s*)",
}
_LINE = re.compile(r"(?P<indent>[\s>]*+)(?:" + "|".join(_LINES.values()) + ")?", re.IGNORECASE)
_FIELD = re.compile(r"(?P<name>[\w-]+)\s*[:=]\s*[\"'>|]?")
_LABELLED = re.compile(r"\W{0,4}[^\s:,.]{1,16}(?: [^\s:,.]{1,16}){0,2}\W{0,2}:|\[\^?\w+\]|[*#|⚠]")
_NUMBERED = re.compile(r"[\[【]|\(\w{1,3}\)|\w{1,6}?-?[0-9]{1,2}[(:、】]|[一二三四五六七八九十]+、")
_ENDS_IN_A_FIELD = re.compile(r":\s?\w{1,3}$")
_ENUMERATED = re.compile(r"(?<=\S) ?(?:\([0-9]\)|[①-⑨]| [-•●] ) ?(?=\S)")
_RUN_TOGETHER = re.compile(r"(?<=\S) +[-•●] +(?=\S)")
_UNFINISHED = re.compile(r"[^.!?。:|*)\]>]$")
_WRAPPER = re.compile(r"(?:`{3,}|~{3,})\s*(?:markdown|md|text)?\s*", re.IGNORECASE)
_IMAGE = re.compile(r"!\[[^\[\]]*\][(\[](?!https?://img\.shields)|<img\b")
_OPEN_COMMENT = re.compile(r"(?<!`)<!--(?!.*?(?:-->|<!--))|^[\s>]*+%%(?!.*%%)")
_WRAP_WIDTHS = range(66, 125)


def read(lines: list[str]) -> Reading:
    folded = [fold_text(line) for line in lines]
    for index in _wrapping_fence(folded):
        folded[index] = ""
    fields, position = _front_matter(lines, folded)
    scanner = _Scanner(lines, folded)
    blocks = [*fields, *scanner.blocks(position)]
    images = [at for at, line in enumerate(lines, 1) if _IMAGE.search(line)]
    return Reading(blocks, {"code or comments": scanner.skipped, "images": images})


def _wrapping_fence(folded: list[str]) -> list[int]:
    """The two lines of a fence around the whole brief, as a chat model's answer may have."""
    written = [index for index, line in enumerate(folded) if line.strip()]
    is_wrapped = len(written) > 2 and _WRAPPER.fullmatch(folded[written[0]].strip())
    return (
        [written[0], written[-1]] if is_wrapped and _WRAPPER.fullmatch(folded[written[-1]]) else []
    )


def _front_matter(lines: list[str], folded: list[str]) -> tuple[list[Block], int]:
    first = next((index for index, line in enumerate(folded) if line.strip()), 0)
    fence = folded[first].strip() if folded else ""
    if fence not in ("---", "+++") or not _FIELD.match("".join(folded[first + 1 : first + 2])):
        return [], 0
    ends = (i for i in range(first + 1, len(lines)) if folded[i].strip() in (fence, "..."))
    last = next(ends, None)
    if last is None:
        return [], 0
    starts = [index for index in range(first + 1, last) if _FIELD.match(folded[index])]
    return [_field(lines, folded, *span) for span in pairwise([*starts, last])], last + 1


def _field(lines: list[str], folded: list[str], first: int, end: int) -> Block:
    name = _FIELD.match(folded[first])
    assert name
    stretches = [Stretch(first + 1, name.end(), lines[first][name.end() :].rstrip().rstrip("\"'"))]
    stretches += [Stretch(index + 1, 0, lines[index]) for index in range(first + 1, end)]
    return Block(Shape.FIELD, [read_inline(stretches)], first + 1, end, marker=name["name"])


class _Scanner:
    def __init__(self, lines: list[str], folded: list[str]) -> None:
        self.lines = list(lines)
        self.folded = folded
        self.in_list = False
        self.skipped: list[int] = []
        self.is_marked_up = any(line.startswith(("# ", "## ", "### ")) for line in lines)

    def blocks(self, index: int) -> Iterator[Block]:
        spaced, ruled = True, False
        while index < len(self.lines):
            self._blank_comment(index)
            ruled = ruled or bool(self._start(index)["rule"])
            found, index = self._next(index, spaced)
            found = [block for block in found if any(text.shown for text in block.texts)]
            for block in found[:1]:
                block.spaced, block.after_rule, ruled = spaced, ruled, False
                self.in_list = block.shape is Shape.ENTRY or (self.in_list and block.level > 0)
            yield from found
            spaced = not found

    def _start(self, index: int) -> re.Match[str]:
        start = _LINE.match(self.folded[index] if index < len(self.folded) else "")
        assert start
        return start

    def _next(self, index: int, spaced: bool) -> tuple[list[Block], int]:
        start = self._start(index)
        if start["fence"] or start["raw"]:
            return self._skip(index, self._after_code(index, start))
        if start["rule"] or not start.string[start.end() :].strip():
            return [], index + 1
        if spaced and self._is_indented_code(index):
            return self._skip(index, index + 1)
        if level := len(start["heading"] or "") or int(start["tagged"] or 0):
            return [self._heading(index, start.end(), level)], index + 1
        if table := read_table(self.lines, self.folded, index):
            return table
        underline = self.folded[index + 1].strip() if index + 1 < len(self.lines) else ""
        if spaced and re.fullmatch(r"={3,}|-{3,}", underline) and len(start.string) < 100:
            return [self._heading(index, start.end("indent"), 1 + ("-" in underline))], index + 2
        return self._prose(index, start)

    def _blank_comment(self, index: int) -> None:
        """Blank a comment that runs on from a line. One that is never closed hides nothing."""
        if not (opening := _OPEN_COMMENT.search(self.folded[index])):
            return
        mark, closing = ("%%", "%%") if opening[0].endswith("%") else ("<!--", "-->")
        later = range(index + 1, len(self.lines))
        last = next(
            (n for n in later if closing in self.folded[n] or mark in self.folded[n]), index
        )
        if last == index or closing not in self.folded[last]:
            return
        self._skip(index, last + 1)
        for at in range(index, last + 1):
            start = opening.start() if at == index else 0
            end = (
                self.folded[at].index(closing) + len(closing) if at == last else len(self.lines[at])
            )
            # Spaces would indent what follows, and make code of it.
            self.lines[at] = blanked(self.lines[at], [(start, end)], "\u200b")
            self.folded[at] = blanked(self.folded[at], [(start, end)])

    def _skip(self, index: int, end: int) -> tuple[list[Block], int]:
        if any(character.isdigit() for line in self.lines[index:end] for character in line):
            self.skipped.append(index + 1)
        return [], end

    def _after_code(self, index: int, start: re.Match[str]) -> int:
        """The index after a block of code. An unclosed fence hides nothing, to lose no claim."""
        raw = (start["raw"] or "").lower()
        closing = start["fence"] or f"</{raw}"
        for later in range(index + (not raw), len(self.lines)):
            line = self.folded[later].lstrip(" \t>").lower()
            if closing in line if raw else line.startswith(closing):
                return later + 1
            if later > index and raw and line.startswith(f"<{raw}"):
                break
        return index + 1

    def _is_indented_code(self, index: int) -> bool:
        """Whether an indented line is code. Plain text indents its prose, and so does Chinese."""
        line = self.lines[index]
        indented = line.startswith(("    ", "\t")) and self.is_marked_up and not self.in_list
        is_html = line.lstrip().startswith("<") or self.folded[index - 1].rstrip().endswith(">")
        return indented and line.isascii() and not is_html and not self._start(index)["entry"]

    def _heading(self, index: int, start: int, level: int) -> Block:
        written = self.lines[index][start:].rstrip().removesuffix(" " + "#" * level)
        text = read_inline([Stretch(index + 1, start, written)])
        return Block(Shape.HEADING, [text], index + 1, index + 1, level=min(level, 6))

    def _prose(self, index: int, start: re.Match[str]) -> tuple[list[Block], int]:
        indent = len(start["indent"].expandtabs(4))
        marker = (start["entry"] or "").strip()
        first, *bullets = self._run_together(index, start.end())
        stretches, end = [first], index + 1
        while not bullets and self._wraps(end):
            self._blank_comment(end)
            column = self._start(end).end()
            stretches.append(Stretch(end + 1, column, self.lines[end][column:]))
            end += 1
        shape = Shape.ENTRY if marker else Shape.PARAGRAPH
        blocks = [Block(shape, [read_inline(stretches)], index + 1, end, indent, marker)]
        blocks += [
            Block(Shape.ENTRY, [read_inline([bullet])], end, end, indent + 1, "-")
            for bullet in bullets
        ]
        return blocks, end

    def _run_together(self, index: int, start: int) -> list[Stretch]:
        """Split a line such as `lead-in: - one - two`, which flattening leaves, at its bullets."""
        folded = self.folded[index]
        lists_doubts = mark_in(label(folded[start : start + 80])[0]) >= DoubtMark.WEAK
        gaps = list((_ENUMERATED if lists_doubts else _RUN_TOGETHER).finditer(folded, start))
        opened = gaps and folded[start : gaps[0].start()].rstrip("* ").endswith((":", "。"))
        edges = [start, *(e for gap in gaps if opened for e in gap.span()), len(folded)]
        spans = zip(edges[::2], edges[1::2], strict=True)
        return [Stretch(index + 1, a, self.lines[index][a:b]) for a, b in spans]

    def _wraps(self, index: int) -> bool:
        """Whether a line goes on with the sentence of the line above."""
        start = self._start(index)
        line = start.string[start.end() :].strip()
        if start.lastgroup != "indent" or not line or line[0] == "<" or _LABELLED.match(line):
            return False
        above = self.folded[index - 1].rstrip()
        if above.endswith((",", "、")):
            return True
        if _NUMBERED.match(line) or _ENDS_IN_A_FIELD.search(above[-6:]):
            return False
        if not _UNFINISHED.search(above) and not (above.endswith(")") and line[0].islower()):
            return False
        last_word = above.rsplit(" ", 1)[-1]
        width = len(above.encode("gb18030", errors="replace"))
        in_words = last_word.isascii() and "/" not in last_word and " " in above
        if line[0].islower() and "/" not in line.split(" ", 1)[0]:
            return in_words
        # A title is also unfinished, but it neither fills its line nor ends on a small word.
        if last_word.isascii():
            return in_words and width in _WRAP_WIDTHS and last_word.islower()
        return width in _WRAP_WIDTHS and "," in above and above[-1].isalpha()
