"""The quantities of a brief, where they are written."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from claimflow.briefs.blocks import Shape
from claimflow.briefs.claims.stance import stance_of
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefFigure, BriefSentence, Stance
from claimflow.briefs.structure.nodes import Role
from claimflow.briefs.structure.sentences import Sentence
from claimflow.quantities import Quantity, Vocabulary, in_context
from claimflow.quantities.grammar import parse
from claimflow.quantities.numerals import OPENING_DIGIT
from claimflow.quantities.quantity import RELATIVE, UNITLESS

_VOTES_AFTER = re.compile(rf"\s?{CUES.source('votes', 'stars')}", re.IGNORECASE)
_NAME_BEFORE = re.compile(r"[a-z][A-Z]\w* $")
_RELEASE = re.compile(
    rf"[0-9]\.[0-9]{{1,2}}\s?(?:\(http|:|(?:was |is )?{CUES.source('events.published')})"
)
_STARS_BEFORE = re.compile(rf"(?=\W){CUES.source('votes', 'stars')}\ufe0f?\s?\(?$")
_RATING = re.compile(r"(?<![\d./])\d(?:\.\d)? ?/ ?(?:5|10)(?![\d.%/]| ?[a-z\u4e00-\u9fff])")
_AGO = re.compile(" ?(?:前(?![向后馈缀处端])|ago)")
_OF_AN_ENTRY = UNITLESS | {"time"}
"""The dimensions of metadata. A label such as `Released:` may also lead to watts."""
_LONGEST_CELL = 48
_MOST_LABELS = 4


class FoundFigure(NamedTuple):
    sentence: Sentence
    figure: BriefFigure


def find_figures(sentences: list[Sentence], vocabulary: Vocabulary) -> list[FoundFigure]:
    """Every quantity, apart from digits that name, rank or rate something."""
    found = []
    for block, (_, group) in enumerate(groupby(sentences, key=lambda sentence: sentence.node)):
        read = [(sentence, _quantities(sentence, vocabulary)) for sentence in group]
        in_cells = [q for sentence, held in read if is_cell(sentence) for q, _ in held]
        previous = ""
        for sentence, held in read:
            quantities = [quantity for quantity, _ in held]
            around = _surroundings(sentence, previous) if quantities else {}
            found += [
                FoundFigure(
                    sentence,
                    BriefFigure(
                        quantity=quantity,
                        sentence=sentence.shown,
                        neighbours=in_cells if is_cell(sentence) else quantities,
                        mention=sentence.mention(quantity.start, quantity.end),
                        stance=stance,
                        block=block,
                        **around,
                    ),
                )
                for quantity, stance in held
            ]
            previous = sentence.shown if sentence.node.block.shape is not Shape.ROW else ""
    return found


def with_quantities(
    sentences: list[Sentence], found: list[FoundFigure], vocabulary: Vocabulary
) -> Iterator[BriefSentence]:
    """Each sentence with its quantities, and with any setting that a row's heading gives."""
    by_sentence = groupby(found, key=lambda entry: entry.sentence)
    held = {sentence: [e.figure.quantity for e in entries] for sentence, entries in by_sentence}
    for node, own in groupby(sentences, key=lambda sentence: sentence.node):
        block = node.block
        place = block.line, node.parent.block.line if node.parent else 0
        headers = [getattr(block.column(at), "shown", "") for at in range(len(block.texts))]
        if node.numbering and block.shape is Shape.ROW:
            # A first cell such as FP8 is taken for the row's number, and is in no sentence.
            heading = block.texts[0].shown[: node.numbering.end]
            yield BriefSentence(block.line, heading, parse(heading, vocabulary), headers[0], *place)
        for each in own:
            line, _ = each.text.place(each.start)
            quantities = held.get(each, [])
            if not quantities and not each.column and headers[0]:
                quantities = parse(each.shown, vocabulary)
            stance = stance_of(each, len(each.shown) // 2)
            yield BriefSentence(
                line,
                each.shown,
                quantities,
                headers[each.column],
                *place,
                stance,
                block.shape is Shape.HEADING,
            )


def _quantities(sentence: Sentence, vocabulary: Vocabulary) -> list[tuple[Quantity, Stance]]:
    """The figures of a sentence that are not withdrawn, each with the stance taken on it."""
    quantities = [
        q for q in parse(sentence.shown, vocabulary) if _is_figure(sentence, q, vocabulary)
    ]
    context = sentence.context() if quantities else []
    return [
        (quantity, stance)
        for quantity in (in_context(one, context, vocabulary) for one in quantities)
        if not (quantity.may_be_year and quantity.text == sentence.shown)
        if (stance := stance_of(sentence, quantity.start)) is not Stance.WITHDRAWN
    ]


def is_cell(sentence: Sentence) -> bool:
    """Whether a sentence is in a short cell, whose figure is explained only by its headers."""
    return sentence.node.block.shape is Shape.ROW and len(sentence.text.shown) <= _LONGEST_CELL


def _surroundings(sentence: Sentence, previous: str) -> dict[str, Any]:
    """The fields of a `Figure` that say what stands around its sentence."""
    block = sentence.node.block
    table = next((str(text.place(0)) for text in block.header if text.shown), "")
    if not is_cell(sentence):
        return {"table": table, "context": tuple(filter(None, (previous, *sentence.context())))}
    header = sentence.header
    labels = [
        text.shown
        for at, text in enumerate(block.texts[:_MOST_LABELS])
        if at != sentence.column and len(text.shown) <= _LONGEST_CELL
        if not at or not OPENING_DIGIT.match(text.folded)
    ]
    return {
        "table": table or "unheaded",
        "row": tuple(labels),
        "column": (header.shown,) if header else (),
        "context": tuple(filter(None, [sentence.lead_in])),
    }


def _is_figure(sentence: Sentence, quantity: Quantity, vocabulary: Vocabulary) -> bool:
    is_gain = quantity.direction and not quantity.is_signed and quantity.dimension in RELATIVE
    if sentence.role is Role.METADATA and quantity.dimension in _OF_AN_ENTRY and not is_gain:
        return False
    if sentence.is_opaque(quantity.start, quantity.end):
        return False
    if _RATING.search(sentence.folded, max(0, quantity.start - 4), quantity.end + 8) and (
        quantity.dimension == "number" or quantity.fraction
    ):
        return quantity.step < 1 and "benchmark" in map(vocabulary.kind, quantity.own)
    if quantity.dimension != "number":
        return quantity.dimension != "time" or not _AGO.match(sentence.folded, quantity.end)
    before = sentence.folded[max(0, quantity.start - 16) : quantity.start]
    if _VOTES_AFTER.match(sentence.folded, quantity.end) or _STARS_BEFORE.search(before):
        return False
    if quantity.step == 1 and CUES.precedes("numbered_things", before):
        return False
    if sentence.is_dated(quantity.start):
        return False
    if _NAME_BEFORE.search(before) and _RELEASE.match(sentence.folded, quantity.start):
        return False
    marks = before.endswith(("[", "[^", "【")) and sentence.folded[quantity.end :].startswith(
        ("]", "】")
    )
    first_cell = sentence.node.block.shape is Shape.ROW and not sentence.column
    return not marks and not (first_cell and re.fullmatch(r"[0-9]{1,3}\.?", sentence.text.folded))
