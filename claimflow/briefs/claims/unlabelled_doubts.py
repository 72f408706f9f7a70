"""The doubt that an author voices in a memo or a chat, without flagging it.

In a digest the same words mostly describe a paper's subject. So they count only in a short brief
that gives figures and cites no paper.
"""

import re
from itertools import groupby

from claimflow.briefs.blocks import Shape
from claimflow.briefs.structure.nodes import Node
from claimflow.cues import Cues

CUES = Cues("doubts")
WEIGHTS = {"strong": 2, "weak": 1}
ENOUGH = 2
LONGEST_MEMO = 2500
"""In bytes, of which a Chinese character takes three."""

_FIGURE = re.compile(r"(?<![A-Za-z\d.:/-])\d[\d,.]* ?(?![年月日])[%×A-Za-z\u4e00-\u9fff]")


def find_unlabelled(root: Node) -> list[list[Node]]:
    """At most one: the run of lines with the most signs of doubt."""
    parts = [part for part in root.walk() if part.parent and part.block.shape is not Shape.FIELD]
    text = "\n".join(part.block.folded for part in parts)
    is_memo = len(text.encode()) <= LONGEST_MEMO and _FIGURE.search(text)
    if not is_memo or any(cite.is_paper for cite in root.cites_within()):
        return []
    signs = {part: _signs(part) for part in parts if not (part.is_head and part.children)}
    groups = groupby(signs, key=lambda line: signs[line] >= ENOUGH and line.parent)
    runs = [list(run) for parent, run in groups if parent]
    return sorted(runs, key=lambda run: sum(signs[line] for line in run))[-1:]


def _signs(line: Node) -> int:
    """Each kind of sign counts once. Those of a subheading count for the lines under it."""
    above = line.parent.block.folded if line.parent and line.parent.rank > 1 else ""
    text = CUES.pattern("settled").sub(" ", f"{above}\n{line.block.folded}")
    return sum(weight * len(CUES.said(table, text)) for table, weight in WEIGHTS.items())
