"""The doubts that a brief flags, however its team lays them out."""

import re
from collections.abc import Iterator

from claimflow.briefs import cues, heads
from claimflow.briefs.blocks import Shape
from claimflow.briefs.outline import Node, Rank
from claimflow.briefs.roles import Role, section_role
from claimflow.briefs.scopes import Layout, title_of
from claimflow.model import Doubt, Ref

Entry = list[Node]
"""A doubt's first node, and any siblings that go on with it."""

_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Z]{1,4}-?[0-9]{1,2}(?![0-9A-Za-z])")
_BARE_LABEL = re.compile(r"\W*([A-Za-z]{0,4}-?[0-9]{1,3}|[A-Z])\W*")
_SHORTEST = 8


def find_entries(layout: Layout) -> list[Entry]:
    listed: list[Entry] = []
    for node in layout.root.walk():
        inside = node.parent and layout.section_of[node.parent] is Role.DOUBTS
        if not inside and section_role(node) is Role.DOUBTS:
            listed += _entries(node)
    labels = {entry[0].numbering.label for entry in listed if entry[0].numbering}
    scattered = [[node] for node in _scattered(layout.root, layout, labels)]
    return sorted(listed + scattered, key=lambda entry: entry[0].block.line)


def to_doubt(entry: Entry, position: int, refs: list[Ref], lines: list[str]) -> Doubt:
    node = entry[0]
    first, last = node.block.line, entry[-1].last_line
    written = "\n".join(lines[first - 1 : last])
    parts = [part.block for holder in entry for part in holder.walk()]
    # An exported page, or bullets run together, put other things on the same lines.
    if (
        "</" in written[:4000]
        or len(written) > 200 + 3 * sum(len(b.shown) for b in parts)
        or _shares_line(node)
    ):
        written = "\n".join(block.shown for block in parts)
    return Doubt(
        label=_label(node) or str(position),
        line=first,
        last_line=last,
        title=_title(node),
        text=written,
        refs=refs,
    )


def _shares_line(node: Node) -> bool:
    return bool(node.parent and node.parent.parent and node.parent.block.line == node.block.line)


def _label(node: Node) -> str:
    if node.block.shape is Shape.ROW and (
        bare := _BARE_LABEL.fullmatch(node.block.texts[0].folded[:20])
    ):
        return bare[1]
    return node.numbering.label if node.numbering else ""


def _title(node: Node) -> str:
    cells = node.block.texts
    if len(cells) > 1:
        worded = [cell.shown for cell in cells if len(cell.shown) > _SHORTEST]
        return (worded or [node.block.shown])[0][:160]
    title = title_of(node)
    if len(title) < _SHORTEST:
        title = (node.children[0] if node.children else node).block.shown[:160]
    return re.sub(r"^\W*[(（][^()（）]*[)）]\W*|^[\W\ufe0f]+", "", title).split("。")[0] or title


def _entries(section: Node) -> list[Entry]:
    entries: list[Entry] = []
    structured = any(child.rank != Rank.PARAGRAPH for child in section.children)
    last_first: Node | None = None
    for child in section.children:
        if _is_group(child):
            entries += _entries(child)
            last_first = None
        elif last_first and _goes_on(child, last_first):
            entries[-1].append(child)
        elif _is_doubt(child, structured):
            entries.append([child])
            last_first = child
    return entries


def _is_group(node: Node) -> bool:
    """Whether a node only sorts the doubts under it, as `Carried over` does."""
    if not node.children or (
        node.numbering and not node.style[1].startswith(("chapter", "outline"))
    ):
        return False
    if any(child.style[1].startswith(("code", "word")) for child in node.children):
        return True
    listed = all(child.block.shape is not Shape.PARAGRAPH for child in node.children)
    if not listed or any(_is_field(child) for child in node.children):
        return False
    words = node.words.rstrip(": ")
    sorts = heads.is_labelled("doubt_groups", words) and len(words) < (30 if words.isascii() else 9)
    return sorts or (node.rank == Rank.PARAGRAPH and cues.occurs("doubt_leads", words))


def _is_field(node: Node) -> bool:
    return (
        node.block.shape is not Shape.ROW
        and bool(cues.pattern("doubt_fields").match(node.label))
        and not _is_coded(node)
    )


def _is_coded(node: Node) -> bool:
    return node.style[1].startswith(("code", "word", "nth"))


def _goes_on(node: Node, first: Node) -> bool:
    if node.is_head or node.numbering or node.block.shape is Shape.ROW:
        return False
    if _is_field(node) and node.label != first.label:
        return True
    if first.rank == Rank.PARAGRAPH:
        titled = heads.is_title_like(first.block) and not heads.is_title_like(node.block)
        return titled and node.block.line == first.block.last_line + 1
    return node.rank == Rank.PARAGRAPH and not node.block.spaced and first.rank != Rank.ROW


def _is_doubt(node: Node, among_entries: bool) -> bool:
    words = re.sub(r"^\W+", "", node.block.folded[:400])
    if len(words) < 40 and cues.pattern("nothing").match(words) and not re.match("无[法需]", words):
        return False
    if node.rank != Rank.PARAGRAPH or heads.WARNING_SIGN.match(node.block.folded):
        return len(words) >= _SHORTEST or bool(node.children)
    signs_off = node.block.folded.startswith(("—", "-", "(")) or heads.is_labelled(
        "metadata", node.label
    )
    counts_them = len(words) < 60 and cues.occurs("doubt_leads", words)
    return (
        not (among_entries and not node.block.texts[0].strong)
        and not signs_off
        and not counts_them
        and len(words) > 2 * _SHORTEST
    )


def _scattered(node: Node, layout: Layout, labels: set[str]) -> Iterator[Node]:
    """The doubts that are flagged in place, outside any section of doubts."""
    for child in node.children:
        if layout.section_of[child] is Role.DOUBTS or child.block.shape is Shape.FIELD:
            continue
        if not _is_flagged(child):
            yield from _scattered(child, layout, labels)
        elif not labels.intersection(_CODE.findall(child.block.folded[:400])):
            if not labels or not layout.section_of[child]:
                yield child


def _is_flagged(node: Node) -> bool:
    if node.style[1].startswith("word") and cues.pattern("doubts", "nouns.flags").search(
        node.style[1]
    ):
        return True
    opening = node.block.texts[0].folded[:60]
    tag = re.match(r"\W{0,3}[\[【(]([^\]】)]{1,16})[\]】)]", opening)
    label = tag[1] if tag else node.label
    rest = cues.pattern("doubts").sub("", label)
    if rest != label and re.search(r"[0-9一二两三四五六七八九十]", rest):
        return False
    if rest != label and len(rest.strip()) < 2 and label.lower() not in cues.words("doubt_fields"):
        return not cues.pattern("nothing").match(opening.partition(":")[2].strip())
    return bool(heads.WARNING_SIGN.match(opening)) and opening[:1] not in "🔴🟠🟡"
