"""The doubts that a brief flags, however its team lays them out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from claimflow import names
from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.doubt_marks import expresses_doubt, is_announced
from claimflow.briefs.structure.headings import DoubtMark
from claimflow.briefs.structure.nodes import Node, Rank, Role
from claimflow.briefs.structure.scopes import Layout
from claimflow.briefs.structure.sections import heading_mark

FlagNodes = list[Node]
"""A doubt's first node, and any siblings that go on with it."""

_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Z]{1,4}-?[0-9]{1,2}(?![0-9A-Za-z])")
BARE_LABEL = re.compile(r"\W*(\w{0,4}?-?[0-9]{1,3}|[A-Z])\W*")
SHORTEST = 8


def find_entries(layout: Layout) -> list[FlagNodes]:
    """The nodes of each doubt, whether listed in a section or flagged in place, in line order."""
    listed = [e for node in layout.root.walk() if node.role is Role.DOUBTS for e in _entries(node)]
    labels = {label_of(entry[0]) for entry in listed}
    scattered = [[node] for node in _scattered(layout.root, labels)]
    return sorted(listed + scattered, key=lambda entry: entry[0].block.line)


def label_of(node: Node) -> str:
    bare = node.block.shape is Shape.ROW and BARE_LABEL.fullmatch(node.block.texts[0].folded[:20])
    return bare[1] if bare else node.numbering.label if node.numbering else ""


def _entries(section: Node) -> list[FlagNodes]:
    if _lists_sides(section):
        return [[section]]
    entries: list[FlagNodes] = []
    among_entries = any(child.rank != Rank.PARAGRAPH for child in section.children)
    first: Node | None = None
    for child in section.children:
        if _is_group(child):
            entries += _entries(child)
            first = None
        elif first and _goes_on(child, first):
            entries[-1].append(child)
        elif _is_doubt(child, among_entries):
            entries.append([child])
            first = child
    return entries


def _lists_sides(node: Node) -> bool:
    """Whether the points under `Disagreement` are the sides of one: `Al says…`, `Bo: …`."""
    sides = [child for child in node.children[:2] if _is_one_side(child)]
    return len(sides) == 2 and CUES.says("doubts.of_disputes", node.words)


def _is_one_side(node: Node) -> bool:
    if node.numbering or node.children or expresses_doubt(node):
        return False
    is_speaker = node.label and not (names.is_coined(node.label) or node.all_cites)
    if is_speaker and not CUES.says("countering", node.words):
        return True
    return CUES.says("asserting", node.words[:20])


def _is_group(node: Node) -> bool:
    """Whether a node only sorts the doubts under it, as `Carried over` does."""
    if not node.children or (node.numbering and node.numbering.style not in ("chapter", "outline")):
        return False
    if any(child.is_tagged for child in node.children):
        return True
    if any(child.rank == Rank.PARAGRAPH or _is_field(child) for child in node.children):
        return False
    words = node.words.rstrip(": ")
    sorts = headings.is_labelled("doubt_groups", words) and len(words) < (
        30 if words.isascii() else 9
    )
    return sorts or (node.rank == Rank.PARAGRAPH and CUES.says("doubt_leads", words))


def _is_field(node: Node) -> bool:
    is_entry = node.is_tagged or node.block.shape is Shape.ROW
    return not is_entry and bool(CUES.pattern("doubt_fields").match(node.label))


def _goes_on(node: Node, first: Node) -> bool:
    if node.is_head or node.numbering or node.block.shape is Shape.ROW:
        return False
    if _is_field(node) and node.label != first.label:
        return True
    if first.rank == Rank.PARAGRAPH:
        titled = headings.is_title_like(first.block) and not headings.is_title_like(node.block)
        return titled and node.block.line == first.block.last_line + 1
    return node.rank == Rank.PARAGRAPH and not node.block.spaced and first.rank != Rank.ROW


def _is_doubt(node: Node, among_entries: bool) -> bool:
    opening = node.block.folded[:400]
    words = re.sub(r"^\W+", "", opening)
    if _says_nothing(words):
        return False
    if node.rank != Rank.PARAGRAPH or headings.WARNING_SIGN.match(opening):
        return len(words) >= SHORTEST or bool(node.children)
    if among_entries and not headings.strong_opening(node.block.texts[0]):
        return False
    signs_off = opening.startswith(("—", "-", "(")) or headings.is_labelled("metadata", node.label)
    introduces = len(words) < 60 and CUES.says("doubt_leads", words)
    return len(words) > 2 * SHORTEST and not signs_off and not introduces


def _says_nothing(words: str) -> bool:
    """Whether it is a short line such as `None today`, and no doubt such as `None of it holds`."""
    nothing = CUES.pattern("nothing").match(words) and not CUES.pattern("negating").match(words)
    return bool(nothing) and len(words) < (40 if words.isascii() else 10)


def _scattered(node: Node, labels: set[str]) -> Iterator[Node]:
    """The doubts that are flagged in place, apart from pointers to those that are listed."""
    above = heading_mark(node)
    for before, child in pairwise([node, *node.children]):
        if child.role is Role.DOUBTS or (child.role and labels) or child.block.shape is Shape.FIELD:
            continue
        is_dispute = heading_mark(child) >= DoubtMark.WEAK and _lists_sides(child)
        if not (is_dispute or (is_announced(child, above, before) and _holds_one_doubt(child))):
            yield from _scattered(child, labels)
        elif labels.isdisjoint(_CODE.findall(child.block.folded[:400])):
            yield child


def _holds_one_doubt(node: Node) -> bool:
    """Whether a node is one doubt: not a heading over remarks, a count of doubts or a `none`."""
    opening = node.block.texts[0].folded[:60]
    counts_them = CUES.says("doubts", node.label) and re.search(r"\d ?[条项个]|^\d", node.label)
    return not (
        heading_mark(node)
        or counts_them
        or _says_nothing(opening.partition(":")[2].strip())
        or CUES.says("limitations", opening[:12])
    )
