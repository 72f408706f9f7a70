"""The words that head an entry, and whether they are a paper's."""

import re

from claimflow import names
from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.heading_levels import names_a_section
from claimflow.briefs.structure.nodes import Node, Rank
from claimflow.briefs.text import Text
from claimflow.records import Ref

_LONGEST = 300
_SAMPLE = 12
_UNMARKED = 160
_TITLE_END = re.compile(r"\n|(?<=[\w?])  (?=[A-Z])")


def title_of(node: Node) -> str:
    for child in node.children[:12] if node.rank == Rank.ROOT else ():
        if child.is_head or child.label == "title":
            return title_of(child)
    text = next((t for t in node.block.texts if re.search(r"[^\W\d]", t.folded)), None)
    if not text:
        return ""
    start = node.numbering.end if node.numbering and text is node.block.texts[0] else 0
    label, after_label = headings.label(text.folded)
    if CUES.pattern("title_labels").fullmatch(label):
        start = after_label
    end = start + _LONGEST if node.is_head else _marked_end(text, start)
    return _TITLE_END.split(text.shown[start:end].strip())[0].strip(" :：*")


def is_about_a_work(node: Node) -> bool:
    if node.rank == Rank.ROOT or names_a_section(node.words):
        return False
    title = title_of(node)
    numbered = node.numbering and not node.is_chapter
    return bool(numbered or names.own_name(title) or names.is_paper_title(title))


def cited_by_title(node: Node) -> list[Ref]:
    """The paper whose title is a node's heading, if nothing under the node cites anything."""
    if node.rank == Rank.ROOT or node.block.shape is Shape.FIELD or not _stands_out(node):
        return []
    title = title_of(node)
    if not names.is_paper_title(title) or names_a_section(title) or any(node.cites_within()):
        return []
    over_titles = any(names.is_paper_title(title_of(n)) for n in node.children if n.is_head)
    is_masthead = node.block.line == 1 or node.rank == 1
    if over_titles or (is_masthead and not node.numbering and not names.own_name(title)):
        return []
    return [Ref(kind="title", key=title)] if _is_presented_as_paper(node, title) else []


def _is_presented_as_paper(node: Node, title: str) -> bool:
    """Whether a title has a coined name or authors, or stands in a series of papers' titles."""
    if names.has_coined_name(title):
        return True
    if any(
        CUES.says("paper_signs", part.block.folded[:_LONGEST])
        or names.is_byline(part.block.folded[:_LONGEST])
        for part in (node, *node.children[:4])
    ):
        return True
    series = (
        [n for n in node.parent.children[:_SAMPLE] if n.style == node.style] if node.parent else []
    )
    titled = sum(names.is_paper_title(title_of(sibling)) for sibling in series)
    return titled > 1 and titled >= 0.8 * len(series)


def _stands_out(node: Node) -> bool:
    if node.is_head or headings.strong_opening(node.block.texts[0]):
        return True
    return node.rank in (Rank.LISTED, Rank.ROW) and headings.is_title_like(node.block)


def _marked_end(text: Text, start: int) -> int:
    """Where a paragraph's title ends: after its bold or linked opening, or at a fixed length."""
    marked = [*((link.start, link.end) for link in text.links[:1]), *text.strong[:1]]
    ends = (last for first, last in marked if first <= start + 2 < last - 2)
    return min(next(ends, start + _UNMARKED), start + _LONGEST)
