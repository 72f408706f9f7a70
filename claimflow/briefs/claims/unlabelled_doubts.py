"""The doubt that an author voices in a memo or a chat, without flagging it.

In a digest the same words mostly describe a paper's subject. So they count only in a short brief
that gives figures and cites no paper.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from claimflow.briefs.blocks import Shape
from claimflow.briefs.structure.nodes import Node
from claimflow.cues import Cues

CUES = Cues("doubts")
WEIGHTS = {"strong": 3, "opening": 2, "weak": 1}
ENOUGH = 3
LONGEST_MEMO = 2500
"""In bytes, of which a Chinese character takes three."""

_FIGURE = re.compile(
    r"(?<![A-Za-z\d./-])(?<!\d\d:(?=\d\d ))\d[\d,.]* ?(?![年月日])[%×|A-Za-z\u4e00-\u9fff]"
)


def find_unlabelled(root: Node) -> list[list[Node]]:
    """At most one: the line with the most signs, and its neighbours that have a strong one."""
    parts = [part for part in root.walk() if part.parent and part.block.shape is not Shape.FIELD]
    text = "\n".join(part.block.folded for part in parts)
    is_memo = len(text.encode()) <= LONGEST_MEMO and _FIGURE.search(text)
    if not is_memo or any(cite.is_paper for cite in root.cites_within()):
        return []
    lines = [part for part in parts if not (part.is_head and part.children)]
    signs = dict(zip(lines, _signs(lines), strict=True))
    scores = {line: sum(WEIGHTS[table] for table in signs[line]) for line in lines}
    best = max(reversed(lines), key=scores.__getitem__, default=None)
    if best is None or scores[best] < ENOUGH:
        return []
    voiced = {best, *(line for line in lines if "strong" in signs[line])}
    runs = groupby(lines, key=lambda line: line in voiced and line.parent)
    return [run for run in (list(group) for _, group in runs) if best in run]


def _signs(lines: list[Node]) -> Iterator[list[str]]:
    """The strength of each kind that a line shows.

    Those of a subheading count for the lines under it, and a claim for the lines after it. A
    closing question or remark counts for a little more.
    """
    is_claimed = False
    for line in lines:
        above = line.parent.block.folded if line.parent and line.parent.rank > 1 else ""
        text = CUES.pattern("settled").sub(" ", f"{above}\n{line.block.folded}")
        is_claimed = is_claimed or CUES.says("claims", text)
        found = [table for table in ("strong", "weak") for _ in CUES.said(table, text)]
        is_asked = CUES.says("questions", text)
        is_remark = is_asked or bool(found and not _FIGURE.search(text))
        found += ["weak"] * (is_remark and line is lines[-1])
        yield found + ["opening"] * (is_claimed or is_asked)
