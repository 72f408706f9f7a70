"""The sentences of a brief, each with what a reader sees around it."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.dates import WrittenDate, find_dates
from claimflow.briefs.records import Place
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.nodes import Node, Role
from claimflow.briefs.structure.references import Cite, is_side_link, opaque_spans
from claimflow.briefs.structure.roles import block_role, label_role
from claimflow.briefs.structure.scopes import Layout, Scope
from claimflow.briefs.text import Text
from claimflow.model import Mention
from claimflow.records import Assertion, Ref
from claimflow.text.sentences import clause_span, sentence_spans
from claimflow.text.spans import Span, Spans

_CONTEXT = 160
_LONGEST_LABEL = 40


@dataclass(eq=False)
class Sentence:
    """A sentence of a block or a cell. The offsets that its methods take and give are into it."""

    node: Node
    column: int
    start: int
    shown: str
    folded: str
    cites: list[Cite]
    """The citations in the sentence, with offsets into the whole text."""
    opaque: Spans
    role: Role
    """Whether it reports a result, or gives an opinion, a plan or metadata."""
    section: Role | None
    scope: Scope | None
    lines: list[str]

    @property
    def text(self) -> Text:
        return self.node.block.texts[self.column]

    @property
    def header(self) -> Text | None:
        """The header of its column, if it is in a table."""
        return self.node.block.column(self.column)

    def mention(self, start: int, end: int) -> Mention:
        return self.text.mention(self.start + start, self.start + end, self.lines)

    def assertion(self, start: int, end: int, refs: list[Ref], notes: list[str]) -> Assertion:
        cited = (c.ref for c in self.cites if c.ref.is_readable and not is_side_link(c.ref))
        return Assertion(
            mention=self.mention(start, end),
            sentence=self.shown,
            start=start,
            end=end,
            context=self.context(),
            topic=self.scope.title if self.scope else "",
            refs=refs,
            notes=notes,
            other_works=sorted({ref.work for ref in cited} - {refs[0].work}) if refs else [],
        )

    def place(self, start: int, end: int) -> Place:
        return self.mention(start, end), self.shown

    @cached_property
    def dates(self) -> list[WrittenDate]:
        return [
            date for date in find_dates(self.folded) if not self.is_opaque(date.start, date.end)
        ]

    def is_dated(self, offset: int) -> bool:
        return any(date.start <= offset < date.end and date.is_plain for date in self.dates)

    def is_opaque(self, start: int, end: int) -> bool:
        return self.opaque.overlaps(self.start + start, self.start + end)

    def clause(self, offset: int) -> Span:
        return clause_span(self.folded, offset)

    def rest_of_clause(self, start: int, end: int) -> str:
        """The clause that holds a span, without that span."""
        first, last = self.clause(start)
        return f"{self.folded[first:start]} {self.folded[end:last]}"

    def labels(self) -> list[str]:
        """The short headings over the sentence: its block's, column's, row's and subheading's."""
        block, header = self.node.block, self.header
        found = [self.node.label, *([header.folded, block.texts[0].folded] if header else [])]
        if self._lead:
            found.append(self._lead.words)
        return [label for label in found if 0 < len(label) < _LONGEST_LABEL]

    def context(self) -> list[str]:
        """The words around it, nearest first: column header, row header, cells, label, lead-in."""
        block, found = self.node.block, []
        if block.shape is Shape.ROW:
            found.append(self.header.shown if self.header else "")
            found += [
                t.shown for t in block.texts[:8] if t is not self.text and len(t.shown) < _CONTEXT
            ]
        elif self.start and self.node.label:
            found.append(self.node.label)
        return [part[:_CONTEXT] for part in (*found, self.lead_in) if part.strip()]

    @property
    def lead_in(self) -> str:
        return self._lead.block.texts[0].shown[-_CONTEXT:] if self._lead else ""

    @property
    def _lead(self) -> Node | None:
        """The line or the subheading that the sentence stands under, unless that heads its item."""
        parent = self.node.parent
        heads_its_item = self.scope and parent is self.scope.node
        return parent if parent and parent.parent and not heads_its_item else None


def find_sentences(layout: Layout) -> Iterator[Sentence]:
    for node in layout.root.walk():
        of_block = block_role(node)
        for column, (text, cites) in enumerate(zip(node.block.texts, node.cites, strict=True)):
            header = node.block.column(column)
            role = (label_role(header.folded) if header else None) or of_block
            opaque = opaque_spans(text, cites)
            starts = [cite.start for cite in cites]
            first = node.numbering.end if node.numbering and not column else 0
            for start, end in sentence_spans(text.folded, first, opaque):
                yield Sentence(
                    node,
                    column,
                    start,
                    text.shown[start:end],
                    text.folded[start:end],
                    cites[
                        bisect_left(starts, start) : bisect_left(
                            starts, end + (end == len(text.shown))
                        )
                    ],
                    opaque,
                    _own_role(text.folded[start:end], start) or role,
                    layout.section_of[node],
                    layout.scope_of[node],
                    layout.lines,
                )


def _own_role(folded: str, start: int) -> Role | None:
    """The role that a sentence's own words give it, as `Next step: …` in mid-line does."""
    if CUES.says("own_tests", folded):
        return Role.PLAN
    return label_role(headings.label(folded)[0]) if start else None
