"""Which blocks are heads, also where flattening has removed their marks."""

import math
import re
from collections import Counter

from claimflow import names
from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.nodes import Node, Rank
from claimflow.briefs.structure.references import Cite, Cites

_LONGEST_SECTION = 70
_FIELDS = ("metadata", "opinions", "plans", "doubt_fields", "findings", "recaps")
_LIST_STYLES = ("plain", "bracket", "stem", "circle")
_ORNAMENT = re.compile(r"[【▍▌■◆]")
_FEW_WORDS = re.compile(r"\W*(?:[\u4e00-\u9fff]{2,12}|[A-Z][a-z']*(?: [A-Za-z'&-]+){0,5})\W*")


def ranked_nodes(blocks: list[Block], cites: Cites) -> list[Node]:
    nodes = [_node(block, cites[block]) for block in blocks]
    _drop_stray_numberings(nodes)
    repeats = Counter(node.words for node in nodes)
    last_entry = _end_of_first_series(nodes)
    for previous, node, following in zip([None, *nodes], nodes, [*nodes[1:], None], strict=False):
        node.rank = _rank(node, following, is_unique=repeats[node.words] == 1)
        if node.rank == Rank.TITLE and node.all_cites and previous and _awaits_source(previous):
            node.rank = Rank.PARAGRAPH
        closing = node.block.line > last_entry and repeats[node.words] == 1
        if (
            closing
            and following
            and node.rank == Rank.PARAGRAPH
            and _is_bare_heading(node, following)
        ):
            node.rank = Rank.SECTION
    return nodes


def names_a_section(words: str) -> bool:
    kinds = ("doubts", "references", "recaps", "sections")
    return any(headings.is_labelled(kind, words.rstrip(": ")) for kind in kinds)


def _awaits_source(node: Node) -> bool:
    """Whether a node is a head that names a work and cites none, so that its id may follow."""
    is_named = names.has_coined_name(node.words) and names.is_paper_title(node.words)
    return node.rank > 1 and node.is_head and is_named and not node.all_cites


def _node(block: Block, cites: list[list[Cite]]) -> Node:
    if block.shape is Shape.FIELD:
        return Node(block, cites, Rank.ROW, label=block.marker)
    opening = block.texts[0].folded
    if block.shape is Shape.ROW:
        label = opening if len(block.texts) == 2 and not cites[0] else ""
    else:
        label = headings.label(opening)[0]
    return Node(block, cites, Rank.PARAGRAPH, headings.numbering(block), label)


def _drop_stray_numberings(nodes: list[Node]) -> None:
    """Drop each unsure numbering, such as `Llama 3`, that has no neighbour in its series."""
    seen = {node.numbering[:3] for node in nodes if node.numbering}
    for node in nodes:
        if (found := node.numbering) and not found.sure:
            neighbours = {(found.style, found.word, found.number + step) for step in (-1, 1)}
            if neighbours.isdisjoint(seen):
                node.numbering = headings.list_numbering(node.block)


def _end_of_first_series(nodes: list[Node]) -> float:
    """The last line numbered in the first series. Only after it can a bare line begin a section."""
    numbered = [
        n
        for n in nodes
        if n.numbering and n.numbering.style != "chapter" and n.block.shape is not Shape.ROW
    ]
    series = [node for node in numbered if node.style[1:] == numbered[0].style[1:]]
    return series[-1].block.line if len(series) > 1 else math.inf


def _is_bare_heading(node: Node, following: Node) -> bool:
    words = re.sub(r"\([^()]*\)$", "", node.words)
    plain = headings.is_title_like(node.block) and not node.label and not _is_field(words)
    return bool(plain and not following.is_source_line and _FEW_WORDS.fullmatch(words))


def _rank(node: Node, following: Node | None, is_unique: bool) -> int:
    block = node.block
    if block.shape is Shape.HEADING:
        return block.level
    if block.shape in (Shape.ROW, Shape.FIELD):
        return Rank.ROW
    if block.shape is Shape.ENTRY and not headings.list_numbering(block):
        return Rank.BULLET
    if following and _is_section(node, following):
        # A line that every item repeats is a subheading of each.
        return Rank.SECTION if is_unique else Rank.PARAGRAPH if node.label else Rank.TITLE
    if node.numbering:
        listed = block.shape is Shape.ENTRY or node.numbering.style in _LIST_STYLES
        return Rank.LISTED if listed else Rank.NUMBERED
    return Rank.TITLE if following and _is_title(node, following) else Rank.PARAGRAPH


def _is_section(node: Node, following: Node) -> bool:
    words = node.words
    if node.all_cites or node.is_tagged or len(words) > _LONGEST_SECTION or node.block.level > 1:
        return False
    leads_a_list = bool(following.numbering) or following.block.shape is not Shape.PARAGRAPH
    heads_doubts = headings.mark_in(words) >= headings.DoubtMark.WEAK
    if words.endswith(":"):
        special = heads_doubts or headings.is_labelled("references", words[:-1])
        return leads_a_list and special and len(words) > 3
    if not headings.is_title_like(node.block):
        return False
    lettered = node.numbering and node.numbering.label in tuple("ABCDEFGH") and len(words) < 30
    if node.is_chapter or (lettered and following.style[1:] != node.style[1:]):
        return True
    if node.label or (node.numbering and following.style[1:] == node.style[1:]):
        return False
    if names_a_section(words) or (heads_doubts and len(words) < 30):
        return not following.is_source_line or headings.is_labelled("references", words)
    if leads_a_list and CUES.says("own_data", words):
        return True
    stands_apart = node.block.spaced and not node.numbering and leads_a_list
    return stands_apart and bool(_FEW_WORDS.fullmatch(words)) and not _is_field(words)


def _is_title(node: Node, following: Node) -> bool:
    if not headings.is_title_like(node.block) or node.is_source_line or _is_field(node.label):
        return False
    text = node.block.texts[0]
    bold = headings.strong_opening(text)
    if bold and not bold.endswith(":") and (node.all_cites or len(bold) > 0.6 * len(text.folded)):
        return True
    if _ORNAMENT.match(text.folded):
        return True
    is_field = node.label and not re.search("[A-Za-z0-9]", node.label)
    if is_field and not headings.is_labelled("title_labels", node.label):
        return False
    if node.all_cites and node.block.spaced:
        return True
    return following.is_source_line and bool(following.all_cites) and not node.all_cites


def _is_field(label: str) -> bool:
    return any(headings.is_labelled(kind, label) for kind in _FIELDS)
