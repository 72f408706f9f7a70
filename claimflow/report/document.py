"""A brief as its author laid it out, with each claim marked where it stands."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from claimflow.briefs.blocks import Shape
from claimflow.briefs.extraction import read_nodes
from claimflow.briefs.formats.webpage import is_webpage
from claimflow.briefs.structure.nodes import Node, Rank
from claimflow.briefs.text import Text
from claimflow.model import Claim, ClaimKind, Grade, Mention
from claimflow.records import Brief
from claimflow.report.labels import FINDINGS
from claimflow.text.spans import Spans, share_text

_COMPARISONS = (ClaimKind.ARITHMETIC, ClaimKind.CONSISTENCY)
_GRADES = list(Grade)
_LONGEST_HEADING = 160


class TextRun(NamedTuple):
    """Words that the same claims cover. A click opens the first of them."""

    text: str
    claims: list[Claim]
    line: int = 0
    strong: bool = False
    struck: bool = False

    @property
    def within(self) -> Grade | None:
        """The grade of a faulty statement around these words: a true figure can stand in one."""
        around = (claim for claim in self.claims[1:] if claim.kind is ClaimKind.STATEMENT)
        return next((claim.grade for claim in around if claim.grade in FINDINGS), None)


@dataclass(frozen=True)
class ShownBlock:
    """A block of the brief. `shape` is a `Shape`'s name, `header`, or `unread` for code."""

    shape: str
    line: int
    last_line: int
    cells: list[list[TextRun]]
    level: int = 0
    marker: str = ""

    @property
    def text(self) -> str:
        return " ".join("".join(run.text for run in cell) for cell in self.cells)


class _Highlight(NamedTuple):
    start: int
    end: int
    claim: Claim
    mention: Mention

    @property
    def precedence(self) -> tuple[int, int]:
        """A sort key: a claim on these words comes before one that compares or surrounds them."""
        claim, grade = self.claim, _GRADES.index(self.claim.grade or Grade.UNCHECKED)
        if claim.kind is ClaimKind.STATEMENT:
            return 2, grade
        is_accused = claim.grade in FINDINGS and self.mention == claim.mentions[0]
        return int(claim.kind in _COMPARISONS and not is_accused), grade


@dataclass
class MarkedBrief:
    parts: list[ShownBlock] = field(default_factory=list)
    neighbours: dict[str, dict[str, Claim]] = field(default_factory=lambda: defaultdict(dict))
    """By a claim's id, the other claims on the same words."""
    _reach: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, brief: Brief, claims: Sequence[Claim]) -> "MarkedBrief":
        by_line = defaultdict(list)
        for claim in claims:
            for mention in claim.mentions:
                by_line[mention.line].append((mention, claim))
        nodes = read_nodes(brief)
        parts = list(_parts(nodes, by_line))
        if not is_webpage(brief.path, brief.lines):
            parts = sorted([*parts, *_unread(brief, nodes)], key=lambda part: part.line)
        document = cls(parts, _reach=list(accumulate((part.last_line for part in parts), max)))
        for run in (run for part in parts for cell in part.cells for run in cell):
            for claim in run.claims:
                others = {other.id: other for other in run.claims if other is not claim}
                document.neighbours[claim.id].update(others)
        return document

    @property
    def groups(self) -> list[tuple[bool, list[tuple[int, ShownBlock]]]]:
        """The parts with their indexes, in runs, each with whether it is the rows of one table."""
        tables = accumulate(part.shape == "header" for part in self.parts)
        keys = [(p.shape in ("header", "row"), n) for p, n in zip(self.parts, tables, strict=True)]
        grouped = groupby(enumerate(self.parts), key=lambda indexed: keys[indexed[0]])
        return [(is_table, list(parts)) for (is_table, _), parts in grouped]

    def index_of(self, line: int) -> int:
        """The index of the part that holds this line, or else of the next, or of the last."""
        return min(bisect_left(self._reach, line), len(self.parts) - 1)

    def quote(self, first: int, last: int) -> str:
        parts = self.parts[self.index_of(first) : self.index_of(last) + 1]
        return "\n".join(part.text for part in parts if part.line <= last)


_ByLine = dict[int, list[tuple[Mention, Claim]]]


def _parts(nodes: Sequence[Node], by_line: _ByLine) -> Iterator[ShownBlock]:
    header: list[Text] = []
    for node in nodes:
        block = node.block
        if block.header and block.header is not header:
            header = block.header
            line = next((text.pieces[0].line for text in header if text.pieces), block.line)
            yield ShownBlock("header", line, line, [list(_runs(text, by_line)) for text in header])
        cells = [list(_runs(text, by_line)) for text in block.texts]
        shape, level = block.shape, min((block.level + 1) // 2, 4)
        if shape is Shape.HEADING:
            level = block.level
        elif shape is Shape.PARAGRAPH and node.is_head and len(block.shown) < _LONGEST_HEADING:
            # Flattened to plain text, a heading has only its place and numbering left.
            shape, level = Shape.HEADING, 2 if node.rank == Rank.SECTION else 3
        yield ShownBlock(
            shape.name.lower(), block.line, block.last_line, cells, level, block.marker
        )


def _unread(brief: Brief, nodes: Sequence[Node]) -> Iterator[ShownBlock]:
    """The lines, such as code, in which no claim was looked for."""
    blocks = [node.block for node in nodes]
    read = {line for block in blocks for line in range(block.line, block.last_line + 1)}
    read.update(piece.line for block in blocks for text in block.header for piece in text.pieces)
    for is_read, group in groupby(enumerate(brief.lines, 1), key=lambda pair: pair[0] in read):
        numbers, lines = zip(*group, strict=True)
        if not is_read and any(map(str.isalnum, text := "\n".join(lines).strip("\n"))):
            yield ShownBlock("unread", numbers[0], numbers[-1], [[TextRun(text, [])]])


def _highlights(text: Text, by_line: _ByLine) -> Iterator[_Highlight]:
    """A highlight for each mention, with its columns in the file turned into offsets in `text`."""
    ends = [*(piece.offset for piece in text.pieces[1:]), len(text.shown)]
    for piece, end in zip(text.pieces, ends, strict=False):
        for mention, claim in by_line.get(piece.line, ()):
            if share_text(mention, piece):
                first = piece.offset + max(mention.start - piece.start, 0)
                last = end if mention.end >= piece.end else piece.offset + mention.end - piece.start
                yield _Highlight(min(first, end), min(last, end), claim, mention)
    for link in text.links:
        for mention, claim in by_line.get(link.line, ()):
            is_in_address = link.column <= mention.start < link.column + len(link.address)
            if claim.kind is ClaimKind.CITATION and is_in_address:
                yield _Highlight(link.start, link.end, claim, mention)


def _runs(text: Text, by_line: _ByLine) -> Iterator[TextRun]:
    starting = defaultdict(list)
    cuts = {0, len(text.shown), *(edge for span in (*text.strong, *text.struck) for edge in span)}
    for highlight in _highlights(text, by_line):
        starting[highlight.start].append(highlight)
        cuts |= {highlight.start, highlight.end}
    strong, struck = Spans(text.strong), Spans(text.struck)
    covering: list[_Highlight] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [highlight for highlight in covering + starting[start] if highlight.end > start]
        covering.sort(key=lambda highlight: highlight.precedence)
        claims = list({highlight.claim.id: highlight.claim for highlight in covering}.values())
        line = covering[0].mention.line if covering else 0
        styles = strong.overlaps(start, end), struck.overlaps(start, end)
        yield TextRun(text.shown[start:end], claims, line, *styles)
