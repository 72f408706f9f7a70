"""Classify a block as a reported result, an opinion, a plan or metadata."""

import re

from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.nodes import Node, Role
from claimflow.text.sentences import ASIDE

_LONGEST_LABEL = 40


def block_role(node: Node) -> Role:
    """A block's role, by its own label or else by that of the line or subheading above it."""
    if node.block.shape is Shape.FIELD:
        return Role.REPORT if CUES.says("findings", node.label) else Role.METADATA
    for holder in (node, *node.ancestors()):
        subheading = holder.is_head and holder.rank > 1 and not holder.all_cites
        role = label_role(holder.words if subheading and not holder.numbering else holder.label)
        if role and (holder is node or role is not Role.METADATA or not holder.is_head):
            return role
        if holder.is_head:
            break
    return Role.REPORT


def label_role(label: str) -> Role | None:
    """The role of a field, a column or a subheading."""
    # Words that end in 是 open a sentence, and label nothing.
    if not label or len(label) > 2 * _LONGEST_LABEL or label.endswith("是"):
        return None
    label = " ".join(ASIDE.sub("", label).split())
    for role in (Role.OPINION, Role.PLAN):
        if len(label) < _LONGEST_LABEL and _is_about(label, role):
            return role
    if len(label) < _LONGEST_LABEL and heads_own_data(label):
        return Role.PLAN
    ends_so = CUES.precedes("metadata", label) and headings.is_labelled("metadata", label)
    return Role.METADATA if ends_so or label == "#" else None


def heads_own_data(label: str) -> bool:
    """Whether a label or a heading announces what the author's team measured itself."""
    ours = label.lower().startswith(("our ", "from our ")) and not CUES.says("findings", label)
    return ours or CUES.says("own_data", label) or label.lower() in CUES.words("own_labels")


def _is_about(label: str, role: Role) -> bool:
    """Whether a label names a role: `Action` and `Relevance to us` do, `Action prediction` not."""
    cue = CUES.pattern(role.value).search(label)
    if not cue or not label.isascii():
        return bool(cue)
    return bool(re.match(r"$| (?:to|for|on|items?)\b", label[cue.end() :]))
