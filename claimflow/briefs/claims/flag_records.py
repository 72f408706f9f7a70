"""The record of each flag: its label, title, text, sources and quantities."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.attribution.pointers import pointers
from claimflow.briefs.blocks import Shape
from claimflow.briefs.claims.figures import FoundFigure
from claimflow.briefs.claims.flags import BARE_LABEL, SHORTEST, FlagNodes, label_of
from claimflow.briefs.records import BriefFlag
from claimflow.briefs.structure.nodes import Node
from claimflow.briefs.structure.sentences import Sentence
from claimflow.briefs.structure.titles import title_of
from claimflow.records import Ref
from claimflow.text.folding import fold_text
from claimflow.text.sentences import sentences as split_sentences

_OPENING_ASIDE = re.compile(r"^\W*[(（][^()（）]*[)）]\W*|^[^\w\"“「《]+")
_LONGEST_TITLE = 160


def to_flags(
    doubts: list[FlagNodes],
    sentences: list[Sentence],
    found: list[FoundFigure],
    attribution: Attribution,
    lines: list[str],
) -> Iterator[BriefFlag]:
    refs: defaultdict[Node, list[Ref]] = defaultdict(list)
    for sentence in sentences:
        refs[sentence.node] += [r for m in attribution.markers[sentence] for r in m.basis.refs[:1]]
    figures: defaultdict[tuple[Node, int], list[FoundFigure]] = defaultdict(list)
    for one in found:
        figures[one.sentence.node, one.sentence.column].append(one)
    scope_of = {sentence.node: sentence.scope for sentence in sentences}
    numbered: defaultdict[int, list[int]] = defaultdict(list)
    for node in scope_of:
        if node.numbering:
            numbered[node.numbering.number].append(node.block.line)
    for position, doubt in enumerate(doubts, 1):
        head, parts = doubt[0], [part for node in doubt for part in node.walk()]
        cited = [ref for part in parts for ref in refs[part]]
        scope = scope_of.get(head)
        prose, quantities, line_at = "", [], {}
        for words, place in _prose(parts):
            for sentence, figure in figures[place] if place else ():
                shift, quantity = len(prose) + sentence.start, figure.quantity
                start, end = quantity.start + shift, quantity.end + shift
                quantities.append(replace(quantity, start=start, end=end))
                line_at[start] = figure.mention.line
            prose += words
        yield BriefFlag(
            label=label_of(head) or str(position),
            line=head.block.line,
            last_line=doubt[-1].last_line,
            title=_title(head),
            text=_text(doubt, lines),
            refs=list(dict.fromkeys(cited + (scope.refs if scope else []))),
            prose=prose,
            quantities=quantities,
            line_at=line_at,
            points_to=[line for one in pointers(fold_text(prose)) for line in numbered[one.number]],
        )


def _prose(parts: list[Node]) -> Iterator[tuple[str, tuple[Node, int] | None]]:
    """The pieces of a flag's prose, each with its node and column if it is one's text.

    The addresses behind its links come last.
    """
    for part in parts:
        block = part.block
        is_data = block.shape is Shape.ROW and part is not parts[0]
        for column, text in enumerate(block.texts):
            header = block.column(column) if is_data else None
            yield (", " if is_data else " | ") if column else "", None
            yield f"{header.shown} " if header else "", None
            yield text.shown, (part, column)
        yield ";\n" if is_data else "\n", None
    links = (link for part in parts for text in part.block.texts for link in text.links)
    yield " ".join(link.address for link in links), None


def _text(doubt: FlagNodes, lines: list[str]) -> str:
    """A flag's lines as written, or its shown text if tags or other bullets share those lines."""
    node = doubt[0]
    written = lines[node.block.line - 1 : doubt[-1].last_line]
    shown = [part.block.shown for holder in doubt for part in holder.walk()]
    shares_line = node.parent and node.parent.block.line == node.block.line
    if (
        shares_line
        or written[0].lstrip().startswith("<")
        or len(written[0]) > 500 + 3 * len(shown[0])
    ):
        return "\n".join(shown)
    return "\n".join(written)


def _title(node: Node) -> str:
    if len(node.block.texts) > 1:
        cells = [
            cell.shown for cell in node.block.texts if not BARE_LABEL.fullmatch(cell.folded[:20])
        ]
        title = next((cell for cell in cells if len(cell) > 3), node.block.shown)
    else:
        title = title_of(node)
    if len(title) < SHORTEST // 2:
        title = (node.children[0] if node.children else node).block.shown
    title = _OPENING_ASIDE.sub("", title[:_LONGEST_TITLE]) or title[:_LONGEST_TITLE]
    return next(iter(split_sentences(title)), title).rstrip("。.")
