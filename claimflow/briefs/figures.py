"""The quantities of a brief, where they are written."""

import re
from typing import NamedTuple

from claimflow.briefs import cues
from claimflow.briefs.blocks import Shape
from claimflow.briefs.nodes import Role
from claimflow.briefs.records import Figure
from claimflow.briefs.sentences import Sentence
from claimflow.quantities import Quantity, Vocabulary, in_context, parse

_VOTES_AFTER = re.compile(rf"\s?{cues.source('votes')}", re.IGNORECASE)
_NAME_BEFORE = re.compile(r"[a-z][A-Z]\w* $")
_RELEASE = re.compile(
    rf"[0-9]\.[0-9]{{1,2}}\s?(?:\(http|:|(?:was |is )?{cues.source('events.published')})"
)
_STARS_BEFORE = re.compile(r"[⭐★☆▲👍]\ufe0f?\s?\(?$")


class Found(NamedTuple):
    sentence: Sentence
    figure: Figure


def find_figures(sentences: list[Sentence], vocabulary: Vocabulary) -> list[Found]:
    """Every quantity, apart from digits that name, rank or rate something."""
    found = []
    blocks: dict[object, int] = {}
    for sentence in sentences:
        block = blocks.setdefault(sentence.node, len(blocks))
        if sentence.voice is Role.METADATA:
            continue
        quantities = [q for q in parse(sentence.shown, vocabulary) if _is_figure(sentence, q)]
        context = sentence.context() if quantities else []
        table = next((text.place(0) for text in sentence.node.block.header if text.shown), None)
        for quantity in quantities:
            mention = sentence.mention(quantity.start, quantity.end)
            placed = in_context(quantity, context, vocabulary)
            found.append(Found(sentence, Figure(mention, placed, sentence.shown, block, table)))
    return found


def value_key(quantity: Quantity) -> tuple[str, str]:
    """Alike for all spellings of one amount."""
    return quantity.dimension, f"{quantity.value:.9g}" + f"-{quantity.high:.9g}" * quantity.is_range


def _is_withdrawn(sentence: Sentence, quantity: Quantity) -> bool:
    """As the first figure is in `We said 9×, but it is 3×`."""
    cue = cues.pattern("withdrawing").search(sentence.folded, 0, quantity.start)
    if not cue or cues.pattern("correcting").search(sentence.folded, cue.end(), quantity.start):
        return False
    corrects = cues.pattern("correcting", "corrections")
    return bool(
        corrects.search(sentence.text.folded, max(0, sentence.start - 200), sentence.start + 600)
    )


def _is_figure(sentence: Sentence, quantity: Quantity) -> bool:
    if sentence.is_opaque(quantity.start, quantity.end) or _is_withdrawn(sentence, quantity):
        return False
    if quantity.dimension != "number":
        return True
    before = sentence.folded[max(0, quantity.start - 16) : quantity.start]
    if _VOTES_AFTER.match(sentence.folded, quantity.end) or _STARS_BEFORE.search(before):
        return False
    if quantity.step == 1 and cues.ending("numbered_things").search(before):
        return False
    if sentence.is_dated(quantity.start):
        return False
    if _NAME_BEFORE.search(before) and _RELEASE.match(sentence.folded, quantity.start):
        return False
    marks = before.endswith(("[", "【")) and sentence.folded[quantity.end :].startswith(("]", "】"))
    first_cell = sentence.node.block.shape is Shape.ROW and not sentence.column
    return not marks and not (first_cell and re.fullmatch(r"[0-9]{1,3}\.?", sentence.text.folded))
