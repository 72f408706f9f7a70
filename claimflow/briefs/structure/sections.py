"""The sections that hold a brief's doubts, its references and its recaps."""

from statistics import mean

from claimflow.briefs import names
from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.doubt_marks import expresses_doubt, has_a_risk_level
from claimflow.briefs.structure.headings import Mark
from claimflow.briefs.structure.nodes import Node, Rank, Role

_LONGEST_HEADING = 70
_SAMPLE = 30
# The share of its entries that must voice a doubt for a whole section to hold doubts.
_MOST = 0.75


def mark_sections(node: Node, notes: set[Block], sourced: bool = False) -> None:
    """Set the `role` of each head under a node. It is `sourced` if it is about one paper."""
    sourced = sourced or _cites_a_paper(node)
    one_title = sum(child.rank == 1 for child in node.children) == 1
    for child in node.children:
        is_masthead = one_title and child.rank == 1 and any(n.is_head for n in child.children)
        if child.block in notes:
            child.role = Role.REFERENCES
        elif not is_masthead:
            child.role = _role(child, sourced)
        if child.role is not Role.DOUBTS:
            mark_sections(child, notes, sourced)


def heading_mark(node: Node) -> Mark:
    """How plainly a heading or a lead-in announces doubts under it."""
    leads = node.is_head or node.block.texts[0].folded.endswith(":")
    words = node.words.rstrip(": ")
    mark = headings.mark_in(words) if leads and node.children else Mark.NONE
    return mark if mark and _may_head_doubts(node, words) else Mark.NONE


def _holds_doubts(node: Node, *, is_announced: bool = False) -> bool:
    """Under a heading that may announce them, a code such as `Q1` or a sign marks a doubt too."""
    entries = [child for child in node.children if child.rank != Rank.PARAGRAPH] or node.children
    return (
        mean(
            (is_announced and _is_marked(entry)) or _is_rated_row(entry) or expresses_doubt(entry)
            for entry in entries[:_SAMPLE]
        )
        >= _MOST
    )


def _is_marked(node: Node) -> bool:
    return node.is_tagged or bool(headings.WARNING_SIGN.match(node.block.folded))


def _is_rated_row(node: Node) -> bool:
    return any(CUES.pattern("risk_labels").fullmatch(text.folded) for text in node.block.header)


def _cites_a_paper(node: Node) -> bool:
    first = [
        c for child in node.children[:_SAMPLE] if child.is_source_line for c in child.all_cites
    ]
    return any(cite.is_paper for cite in (*node.all_cites, *first))


def _role(node: Node, sourced: bool) -> Role | None:
    leads = node.is_head or node.block.texts[0].folded.endswith(":")
    if not leads or not node.children or node.all_cites:
        return None
    words = node.words.rstrip(": ")
    mark = heading_mark(node)
    if mark is Mark.SURE or (mark is Mark.WEAK and _holds_doubts(node, is_announced=True)):
        return Role.DOUBTS
    for role in (Role.REFERENCES, Role.RECAP):
        if node.rank != 1 and headings.is_labelled(role.value, words):
            return role
    if node.rank > 1 and not sourced and _may_head_doubts(node, words) and _reads_as_doubts(node):
        return Role.DOUBTS
    return Role.REFERENCES if CUES.pattern("references").fullmatch(words) else None


def _may_head_doubts(node: Node, words: str) -> bool:
    """Papers and topics have titles with `risk` or `conflict` in them too."""
    if len(words) > _LONGEST_HEADING or node.is_tagged or CUES.says("limitations", words):
        return False
    if CUES.pattern("doubts").fullmatch(words):
        return True
    is_title = names.is_paper_title(words) and len(words.split()) > 6
    if is_title or names.is_coined(names.own_name(words)) or node.source_cites():
        return False
    return sum(map(_opens_with_title, node.children)) * 2 <= len(node.children)


def _opens_with_title(node: Node) -> bool:
    folded = node.block.texts[0].folded
    opening = (cite for cite in node.cites[0][:1] if cite.is_paper and cite.start < 8)
    return any(names.is_paper_title(folded[cite.start : cite.end]) for cite in opening)


def _reads_as_doubts(node: Node) -> bool:
    """Under any heading, doubts are known by their risk levels or by their tone."""
    entries = [child for child in node.children[:_SAMPLE] if child.rank != Rank.PARAGRAPH]
    if not entries or headings.is_labelled("sections", node.words):
        return False
    if any(
        entry.source_cites()
        or (entry.rank <= Rank.SECTION and entry.block.shape is not Shape.HEADING)
        for entry in entries
    ):
        return False
    if sum(_is_rated_row(entry) or has_a_risk_level(entry) for entry in entries) * 2 > len(entries):
        return True
    citing = sum(any(cite.is_paper for cite in entry.cites_within()) for entry in entries)
    return len(entries) > 2 * citing and len(entries) > 1 and _holds_doubts(node)
