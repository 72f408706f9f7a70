"""The outline's nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cached_property

from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.headings import Numbering
from claimflow.briefs.structure.references import Cite, cited_papers

_OPENING = 400
_FINDING = re.compile(r"[。%×倍]")


class Rank(IntEnum):
    """A block's level in the outline. Lower ranks hold higher ones; marked headings take 1 to 6."""

    ROOT = 0
    SECTION = 7
    NUMBERED = 8
    TITLE = 9
    LISTED = 10
    PARAGRAPH = 11
    BULLET = 12
    ROW = 13


class Role(Enum):
    """What a part of a brief is for. Each value names a list of wordings in cues.toml."""

    METADATA = "metadata"
    PLAN = "plans"
    OPINION = "opinions"
    REPORT = "findings"
    DOUBTS = "doubts"
    REFERENCES = "references"
    RECAP = "recaps"


@dataclass(eq=False)
class Node:
    """A block and what stands under it. `role` is set on the head of a special section."""

    block: Block
    cites: list[list[Cite]]
    rank: int = Rank.ROOT
    numbering: Numbering | None = None
    label: str = ""
    role: Role | None = None
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)

    @property
    def style(self) -> tuple[int, str, str]:
        """The rank, the numbering's style and its word, which the nodes of one series share."""
        return (self.rank, *(self.numbering[:2] if self.numbering else ("", "")))

    @property
    def is_head(self) -> bool:
        return self.rank <= Rank.TITLE

    @property
    def is_tagged(self) -> bool:
        """Whether the node is numbered with a word or a letter, as `Item 2` and `C2` are."""
        return bool(self.numbering and self.numbering.word)

    @property
    def is_chapter(self) -> bool:
        """Whether the node's number is that of a part of the brief, and not of an item."""
        if not self.numbering:
            return False
        return self.numbering.style == "chapter" or self.rank == Rank.SECTION

    @property
    def words(self) -> str:
        """The opening of the block's first text, folded and without its numbering."""
        start = self.numbering.end if self.numbering else 0
        return self.block.texts[0].folded[start : start + _OPENING].strip()

    @property
    def all_cites(self) -> list[Cite]:
        return self.cites[0] if len(self.cites) == 1 else [c for cs in self.cites for c in cs]

    @property
    def last_line(self) -> int:
        return max([self.block.last_line, *(child.last_line for child in self.children[-1:])])

    @property
    def is_source_line(self) -> bool:
        """Whether the node only gives its item's source, as `Source: …` or a bare link does."""
        return not self.is_head and self._reads_as_source

    @cached_property
    def _reads_as_source(self) -> bool:
        if self.numbering and self.numbering.style != "list":
            return False
        if len(self.label) < 16 and CUES.pattern("source_labels").match(self.label):
            # `Paper:` may also open a paragraph about the paper.
            may_describe = self.numbering or CUES.says("title_labels", self.label)
            return not (may_describe and _FINDING.search(self.words))
        folded = self.block.texts[0].folded
        if not self.cites[0] or self.block.shape is Shape.ROW or len(folded) > _OPENING:
            return False
        for cite in reversed(self.cites[0]):
            if not cite.linked and cite.ref.kind != "title":
                folded = folded[: cite.start] + folded[cite.end :]
        rest = CUES.pattern("link_words", "metadata", "events.published").sub("", folded)
        spare_letters = 40 if headings.is_labelled("metadata", self.label) else 3
        return len(re.findall(r"[^\W\d]", rest)) <= spare_letters

    def source_cites(self) -> list[Cite]:
        """The citations in the node's source lines, and in its metadata if those cite no paper."""
        lines = [child for child in self.children if child.is_source_line]
        # A heading over nothing but addresses is a reading list.
        if len(lines) == len(self.children) > 2 and not self.all_cites:
            return []
        cites = [cite for line in lines for cite in line.cites_within()]
        if any(cite.is_arxiv for cite in cites):
            return cites
        return cites + next(filter(None, (child._metadata_cites for child in self.children)), [])

    @cached_property
    def _metadata_cites(self) -> list[Cite]:
        """The citations under a subheading such as `Paper info` that gives one paper's id."""
        if (
            not self.is_head
            or self.all_cites
            or not headings.is_labelled("source_sections", self.words)
        ):
            return []
        cites = list(self.cites_within())
        papers = cited_papers(cites)
        is_listing = any(child.is_head for child in self.children) or any(
            _FINDING.search(part.words) for part in self.walk() if part.all_cites
        )
        return cites if len(papers) == 1 and not is_listing else []

    def cites_within(self) -> Iterator[Cite]:
        return (cite for part in self.walk() for cite in part.all_cites)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def adopt(self, child: Node) -> None:
        child.parent = self
        self.children.append(child)
