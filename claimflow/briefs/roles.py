"""What each part of a brief is for, going by its heading or its label."""

import re
from enum import Enum

from claimflow.briefs import cues, heads, names
from claimflow.briefs.blocks import Shape
from claimflow.briefs.outline import Node, Rank, is_source_line

_LONGEST_HEADING = 70


class Role(Enum):
    """The values are lists of cues.toml."""

    METADATA = "metadata"
    PLAN = "plans"
    OPINION = "opinions"
    DOUBTS = "doubts"
    REFERENCES = "references"
    RECAP = "recaps"
    REPORT = "findings"


def section_role(node: Node) -> Role | None:
    """The role that a heading, or a line that leads into a list, gives to what stands under it."""
    leads = node.is_head or node.block.folded.endswith(":")
    if not leads or not node.children or node.rank == Rank.ROOT or node.all_cites:
        return None
    words = node.words.rstrip(": ")
    if _heads_doubts(node, words):
        return Role.DOUBTS
    if node.rank == 1 and node.parent and sum(n.rank == 1 for n in node.parent.children[:50]) == 1:
        return None
    roles = (Role.REFERENCES, Role.RECAP)
    return next((role for role in roles if heads.is_labelled(role.value, words)), None)


def label_role(label: str) -> Role | None:
    """The role of a field, a column or a subheading."""
    if label.strip() in ("#", "score"):
        return Role.METADATA
    for role in (Role.PLAN, Role.OPINION):
        if len(label) < 40 and cues.occurs(role.value, label) and not _is_compound(label, role):
            return role
    ends_so = cues.ending("metadata").search(re.sub(r"\s*\([^()]*\)", "", label[:80]))
    return Role.METADATA if ends_so and heads.is_labelled("metadata", label) else None


def voice(node: Node) -> Role:
    """Whose words a node holds: a source's, the author's, or nobody's."""
    if node.block.shape is Shape.FIELD:
        return Role.REPORT if cues.occurs("findings", node.label) else Role.METADATA
    for holder in (node, *node.ancestors()):
        subheading = holder.is_head and not holder.all_cites and not holder.numbering
        role = label_role(holder.words if subheading and holder.parent else holder.label)
        if role and (holder is node or role is not Role.METADATA or not holder.is_head):
            return role
        if holder.is_head:
            break
    return Role.REPORT


def _is_compound(label: str, role: Role) -> bool:
    """`Action prediction` is a topic. Chinese labels put the cue at either end."""
    if label.isascii():
        return not cues.ending(role.value).search(label) and not re.search(
            cues.source(role.value) + r" (?:to|for|on|item|\()", label, re.IGNORECASE
        )
    return False


def _heads_doubts(node: Node, words: str) -> bool:
    if len(words) > _LONGEST_HEADING or not cues.occurs("doubts", words):
        return False
    if node.numbering and node.numbering.style.startswith(("code", "word")):
        return False
    if heads.is_labelled("doubts", words) and len(cues.pattern("doubts").sub("", words)) < 3:
        return True
    about_a_work = names.is_coined(names.own_name(words)) or (
        names.is_paper_title(words) and len(words.split()) > 6
    )
    sourced = any(is_source_line(child) and child.all_cites for child in node.children)
    # A topic such as "Risk and safety" lists papers by their titles.
    titled = sum(_opens_with_title(child) for child in node.children)
    is_title = node.rank == 1 and node.block.line < 3 and any(c.is_head for c in node.children)
    return not (about_a_work or sourced or is_title or titled * 2 > len(node.children))


def _opens_with_title(node: Node) -> bool:
    text = node.block.texts[0]
    return any(
        cite.is_paper
        and cite.start < 8
        and names.is_paper_title(text.folded[cite.start : cite.end])
        for cite in node.cites[0]
    )
