"""The sections that hold a brief's doubts, its references and its recaps."""

from statistics import mean

from claimflow import names
from claimflow.briefs.blocks import Block
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.doubt_marks import expresses_doubt
from claimflow.briefs.structure.headings import DoubtMark
from claimflow.briefs.structure.nodes import Node, Rank, Role

_LONGEST_HEADING = 70
_SAMPLE = 30
# The share of its entries that must voice a doubt for a whole section to hold doubts.
_MOST = 0.75


def mark_sections(node: Node, notes: set[Block]) -> None:
    """Set the `role` of each head under a node."""
    one_title = sum(child.rank == 1 for child in node.children) == 1
    for child in node.children:
        is_masthead = one_title and child.rank == 1 and any(n.is_head for n in child.children)
        if child.block in notes:
            child.role = Role.REFERENCES
        elif not is_masthead:
            child.role = _role(child)
        if child.role is not Role.DOUBTS:
            mark_sections(child, notes)


def heading_mark(node: Node) -> DoubtMark:
    """How plainly a heading or a lead-in announces doubts under it."""
    words = node.words.rstrip(": ")
    if not _leads_others(node) or node.is_tagged or len(words) > _LONGEST_HEADING:
        return DoubtMark.NONE
    # Papers and topics have titles with `risk` or `conflict` in them too.
    is_of_a_work = names.has_coined_name(words) or node.source_cites()
    is_a_title = is_of_a_work and not CUES.pattern("doubts").fullmatch(words)
    return (
        DoubtMark.NONE if is_a_title or CUES.says("limitations", words) else headings.mark_in(words)
    )


def _leads_others(node: Node) -> bool:
    """Whether a node is a heading, or a line that ends in a colon, with something under it."""
    return bool(node.children) and (node.is_head or node.block.texts[0].folded.endswith(":"))


def _holds_doubts(node: Node) -> bool:
    """Whether most entries under a heading voice a doubt, or have a sign or a code such as `Q1`."""
    entries = [child for child in node.children if child.rank != Rank.PARAGRAPH] or node.children
    voiced = (
        entry.is_tagged or headings.WARNING_SIGN.match(entry.block.folded) or expresses_doubt(entry)
        for entry in entries[:_SAMPLE]
    )
    return mean(map(bool, voiced)) >= _MOST


def _role(node: Node) -> Role | None:
    if not _leads_others(node) or node.all_cites:
        return None
    words = node.words.rstrip(": ")
    mark = heading_mark(node)
    if mark is DoubtMark.SURE or (mark is DoubtMark.WEAK and _holds_doubts(node)):
        return Role.DOUBTS
    for role in (Role.REFERENCES, Role.RECAP):
        if node.rank != 1 and headings.is_labelled(role.value, words):
            return role
    return Role.REFERENCES if CUES.pattern("references").fullmatch(words) else None
