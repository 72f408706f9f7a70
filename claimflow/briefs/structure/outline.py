"""Arranging a brief's blocks as a tree."""

from itertools import pairwise

from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.heading_levels import ranked_nodes
from claimflow.briefs.structure.nodes import Node, Rank
from claimflow.briefs.structure.references import Cites
from claimflow.briefs.text import TextBuilder

_DEEPEST = 40


def build_outline(blocks: list[Block], cites: Cites) -> Node:
    root = Node(Block(Shape.HEADING, [TextBuilder().build()], 0, 0), [[]])
    stack = [root]
    for node in ranked_nodes(blocks, cites):
        del stack[min(_depth(node, stack), _DEEPEST) :]
        stack[-1].adopt(node)
        stack.append(node)
    for node in list(root.walk()):
        _pair_with_source_lines(node)
    return root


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
        if other.rank <= Rank.SECTION:
            break
    return None


def _holds(parent: Node, node: Node) -> bool:
    if parent.rank == Rank.ROW:
        return False
    if node.block.after_rule and node.rank == Rank.PARAGRAPH and parent.rank > 1:
        return False
    if parent.is_head or node.is_head:
        return parent.rank < node.rank
    if parent.rank == Rank.PARAGRAPH:
        return _paragraph_holds(parent, node)
    if node.block.level != parent.block.level:
        return node.block.level > parent.block.level
    if parent.rank == Rank.BULLET:
        return node.rank == Rank.ROW and parent.words.endswith(":")
    return _numbered_entry_holds(parent, node)


def _paragraph_holds(parent: Node, node: Node) -> bool:
    """Whether a node is in the list that a paragraph leads into, or goes on about its source."""
    entry = parent.parent.block if parent.parent else parent.block
    is_next = (entry.level, entry.marker) == (node.block.level, node.block.marker)
    if entry.shape is node.block.shape is Shape.ENTRY and is_next:
        return False
    if parent.block.texts[0].folded.endswith(":"):
        return node.rank != Rank.PARAGRAPH or not (parent.children or node.label)
    if not parent.all_cites or parent.is_source_line or not parent.label.isascii():
        return False
    if node.rank != Rank.PARAGRAPH:
        return not any(cite.is_arxiv for cite in node.all_cites)
    goes_on = not node.block.spaced or node.label or CUES.pattern("anaphors").match(node.words)
    return bool(goes_on) and not node.all_cites


def _numbered_entry_holds(parent: Node, node: Node) -> bool:
    """Whether a node belongs under a numbered entry, though flattening removed its indentation."""
    if node.rank == Rank.LISTED:
        return False
    is_title = headings.is_title_like(parent.block)
    attached = node.rank != Rank.PARAGRAPH or node.is_source_line
    if not node.block.spaced:
        return attached or is_title or bool(parent.all_cites or parent.children)
    if not (is_title or parent.all_cites):
        return False
    has_body = any(not child.is_source_line for child in parent.children[-3:])
    return attached or (is_title and (bool(node.label) or not has_body))


def _pair_with_source_lines(node: Node) -> None:
    """Nest each text with its source line, where the two alternate with no heads between."""
    sourced = [child.is_source_line and bool(child.all_cites) for child in node.children]
    runs = sum(now and not before for before, now in pairwise([False, *sourced]))
    if (
        runs < 2
        or node.is_tagged
        or len({c.ref.work for c in node.source_cites() if c.is_arxiv}) < 2
    ):
        return
    children, node.children = node.children, []
    # After an opening sentence, blank lines tell whether a link is above its text or below it.
    is_above = (
        child.block.spaced and not below.block.spaced
        for child, below in pairwise(children)
        if child.is_source_line and not below.is_source_line
    )
    source_first = sourced[0] or (not sourced[-1] and all(is_above))
    for child, is_source in zip(children, sourced, strict=True):
        last = node.children[-1] if node.children else node
        if is_source and source_first:
            child.rank = Rank.TITLE
        joins = not child.is_head and (last.rank == Rank.TITLE if source_first else is_source)
        (last if joins else node).adopt(child)
