"""Blocks as a tree, also where flattening has removed the marks of the headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from claimflow.briefs import cues, heads
from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.heads import Numbering
from claimflow.briefs.references import Cite, Cites

_DEEPEST = 40


class Rank(IntEnum):
    """A block closes those of a higher rank. Marked headings take 1 to 6."""

    ROOT = 0
    SECTION = 7
    NUMBERED = 8
    TITLE = 9
    LISTED = 10
    PARAGRAPH = 11
    BULLET = 12
    ROW = 13


@dataclass(slots=True, eq=False)
class Node:
    block: Block
    cites: list[list[Cite]]
    rank: int = Rank.ROOT
    numbering: Numbering | None = None
    label: str = ""
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)

    @property
    def style(self) -> tuple[int, str]:
        """Alike for the nodes of one series."""
        return self.rank, self.numbering.style if self.numbering else ""

    @property
    def is_head(self) -> bool:
        return self.rank <= Rank.TITLE

    @property
    def words(self) -> str:
        """The block's first text, folded, without its numbering."""
        start = self.numbering.end if self.numbering else 0
        return self.block.texts[0].folded[start : start + 400].strip()

    @property
    def all_cites(self) -> list[Cite]:
        return [cite for found in self.cites for cite in found]

    @property
    def last_line(self) -> int:
        return max([self.block.last_line, *(child.last_line for child in self.children[-1:])])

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


def build_outline(root: Node, blocks: list[Block], cites: Cites) -> None:
    nodes = [_node(block, cites[block]) for block in blocks]
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        node.rank = _rank(node, following)
    stack = [root]
    for node in nodes:
        del stack[min(_depth(node, stack), _DEEPEST) :]
        stack[-1].adopt(node)
        stack.append(node)


def is_source_line(node: Node) -> bool:
    """Whether a block only says where its item comes from, as `Source: …` or a bare link does."""
    if node.is_head or (node.numbering and node.numbering.style != "list"):
        return False
    if node.label and cues.pattern("source_labels").match(node.label) and len(node.label) < 16:
        return (node.rank != Rank.LISTED and not re.search(r"[。]|[%×倍]", node.words[:200])) or (
            not node.children and node.label.lower() not in ("paper", "论文")
        )
    if not node.all_cites or node.block.shape is Shape.ROW:
        return False
    folded = node.block.texts[0].folded
    if len(folded) > 400:
        return False
    for cite in reversed(node.all_cites):
        if not cite.linked and cite.ref.kind != "title":
            folded = folded[: cite.start] + folded[cite.end :]
    rest = cues.pattern("link_words", "metadata", "events.published").sub("", folded)
    allowed = 40 if node.label and heads.is_labelled("metadata", node.label) else 3
    return len(re.findall(r"[^\W\d]", rest)) <= allowed


def names_a_section(words: str) -> bool:
    kinds = ("doubts", "references", "recaps", "sections")
    return any(heads.is_labelled(kind, words.rstrip(": ")) for kind in kinds)


def _node(block: Block, cites: list[list[Cite]]) -> Node:
    node = Node(block, cites, Rank.PARAGRAPH)
    if block.shape is Shape.FIELD:
        node.label = block.marker
    elif block.shape is Shape.ROW:
        node.numbering = heads.numbering(block)
        node.label = block.texts[0].folded if len(block.texts) == 2 else ""
    else:
        node.numbering = heads.numbering(block)
        node.label = heads.label(block.texts[0].folded)[0]
    return node


def _rank(node: Node, following: Node | None) -> int:
    block, style = node.block, node.style[1]
    if block.shape is Shape.HEADING:
        return block.level
    if block.shape in (Shape.ROW, Shape.FIELD):
        return Rank.ROW
    if block.shape is Shape.ENTRY and not re.search(r"[0-9①-⑳]", block.marker):
        return Rank.BULLET
    if following and _is_section(node, following):
        return Rank.SECTION
    if block.shape is Shape.ENTRY or style.startswith(("plain", "bracket")):
        return Rank.LISTED
    if style:
        return Rank.NUMBERED
    return Rank.TITLE if following and _is_title(node, following) else Rank.PARAGRAPH


def _is_section(node: Node, following: Node) -> bool:
    words, style = node.words, node.style[1]
    if node.all_cites or len(words) > 70 or node.block.level > 1:
        return False
    if words.endswith(":"):
        listed = following.numbering or following.block.shape is not Shape.PARAGRAPH
        return (
            bool(listed)
            and any(heads.is_labelled(k, words[:-1]) for k in ("doubts", "references"))
            and len(words) > 3
        )
    if not heads.is_title_like(node.block):
        return False
    if style.startswith("chapter"):
        return True
    return (
        not node.label and not style.startswith(("word", "code", "nth")) and names_a_section(words)
    )


def _is_title(node: Node, following: Node) -> bool:
    if not heads.is_title_like(node.block) or is_source_line(node):
        return False
    kinds = ("metadata", "opinions", "plans", "doubt_fields", "findings", "recaps")
    if node.label and any(heads.is_labelled(kind, node.label) for kind in kinds):
        return False
    text = node.block.texts[0]
    bold = heads.strong_opening(text)
    if bold and not bold.endswith(":") and (node.all_cites or len(bold) > 0.6 * len(text.folded)):
        return True
    if re.match(r"[【▍▌■◆]", text.folded) or (node.all_cites and node.block.spaced):
        return True
    if node.label and not node.label.isascii():
        return heads.is_labelled("title_labels", node.label) and is_source_line(following)
    return is_source_line(following) and bool(following.all_cites) and not node.all_cites


def _depth(node: Node, stack: list[Node]) -> int:
    """How many of the open nodes stay open above a new one."""
    if (sibling := _previous_in_series(node, stack)) is not None:
        return sibling
    depth = len(stack)
    while depth > 1 and not _holds(stack[depth - 1], node):
        depth -= 1
    return depth


def _previous_in_series(node: Node, stack: list[Node]) -> int | None:
    if not node.numbering or node.rank not in (Rank.NUMBERED, Rank.LISTED):
        return None
    for depth in range(len(stack) - 1, 0, -1):
        other = stack[depth]
        if other.style == node.style and other.numbering:
            follows = other.numbering.number + 1 == node.numbering.number
            if node.rank == Rank.NUMBERED or (follows and other.block.level == node.block.level):
                return depth
    return None


def _holds(parent: Node, node: Node) -> bool:
    if parent.rank == Rank.ROW:
        return False
    if parent.rank == Rank.SECTION and node.rank == Rank.SECTION:
        return False
    if parent.is_head or node.is_head:
        return parent.rank < node.rank
    if parent.rank == Rank.PARAGRAPH:
        return _paragraph_holds(parent, node)
    if node.block.level != parent.block.level:
        return node.block.level > parent.block.level
    if parent.rank == Rank.BULLET:
        return node.rank == Rank.ROW and parent.words.endswith(":")
    return _listed_holds(parent, node)


def _paragraph_holds(parent: Node, node: Node) -> bool:
    if parent.block.folded.endswith(":"):
        return node.rank != Rank.PARAGRAPH or (not parent.children and not node.label)
    if (
        (parent.label and not parent.label.isascii())
        or is_source_line(parent)
        or not parent.all_cites
    ):
        return False
    if node.rank != Rank.PARAGRAPH:
        return not any(cite.is_paper for cite in node.all_cites)
    goes_on = not node.block.spaced or node.label or cues.pattern("anaphors").match(node.words)
    return bool(goes_on) and not node.all_cites


def _listed_holds(parent: Node, node: Node) -> bool:
    """Flattening removes the indentation of what stands under a numbered entry."""
    titled = heads.is_title_like(parent.block) or bool(parent.all_cites)
    if node.rank == Rank.LISTED:
        return False
    if not node.block.spaced:
        return (
            titled or bool(parent.children) or node.rank != Rank.PARAGRAPH or is_source_line(node)
        )
    return titled and (
        not parent.children
        or node.rank != Rank.PARAGRAPH
        or (bool(node.label) and is_source_line(node))
        or (parent.children[-1].rank == Rank.PARAGRAPH and is_source_line(parent.children[-1]))
    )
