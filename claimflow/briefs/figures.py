"""The quantities of a brief, and which of them are claims about a source."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from claimflow.briefs import cues, names
from claimflow.briefs.attribution import Attribution, Basis
from claimflow.briefs.blocks import Shape
from claimflow.briefs.outline import is_source_line
from claimflow.briefs.records import Figure
from claimflow.briefs.roles import Role
from claimflow.briefs.sentences import Sentence
from claimflow.briefs.spans import Spans
from claimflow.briefs.text import fold_text
from claimflow.briefs.works import subject_of
from claimflow.model import Assertion
from claimflow.quantities import Quantity, Vocabulary, in_context, parse

_VOTES_AFTER = re.compile(rf"\s?{cues.source('votes')}", re.IGNORECASE)
_STARS_BEFORE = re.compile(r"[⭐★☆▲👍]\ufe0f?\s?\(?$")
_MOST_ORIGINALS = 20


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
        for quantity in quantities:
            mention = sentence.mention(quantity.start, quantity.end)
            placed = in_context(quantity, context, vocabulary)
            found.append(Found(sentence, Figure(mention, placed, sentence.shown, block)))
    return found


def find_numbers(
    found: list[Found], attribution: Attribution, counted: dict[int, Spans]
) -> Iterator[tuple[Assertion, Figure]]:
    """`counted` holds, by line, the brief's counts of itself."""
    bases = [attribution.basis(sentence, figure.quantity.start) for sentence, figure in found]
    originals: defaultdict[tuple[str, str], list[tuple[Found, Basis]]] = defaultdict(list)
    for entry, basis in zip(found, bases, strict=True):
        if _is_original(entry.sentence, basis) or (basis.refs and basis.refs[0].kind == "name"):
            same = originals[value_key(entry.figure.quantity)]
            same += [(entry, basis)] * (len(same) < _MOST_ORIGINALS)
    for (sentence, figure), basis in zip(found, bases, strict=True):
        mention, quantity = figure.mention, figure.quantity
        if mention.line in counted and counted[mention.line].overlaps(mention.start, mention.end):
            continue
        original = _is_original(sentence, basis)
        if sentence.voice is Role.PLAN:
            basis = Basis(basis.subject, [])
        if not original and (not basis.refs or basis.refs[0].kind == "name"):
            basis = _repeated(sentence, quantity, basis, originals.get(value_key(quantity), []))
        # Away from its item, a small count of nothing in particular counts the brief's own things.
        housekeeping = quantity.dimension == "number" and not quantity.noun and quantity.value < 100
        housekeeping = housekeeping and quantity.step == 1 and value_key(quantity) not in originals
        if original or (basis.refs and not housekeeping) or _is_measure(quantity, sentence):
            restated = not original or sentence.node.is_head
            yield (
                _assertion(sentence, figure, basis),
                replace(figure, work=basis.subject, restatement=restated),
            )


def value_key(quantity: Quantity) -> tuple[str, str]:
    """Alike for all spellings of one amount."""
    return quantity.dimension, f"{quantity.value:.9g}" + f"-{quantity.high:.9g}" * quantity.is_range


def _is_figure(sentence: Sentence, quantity: Quantity) -> bool:
    if sentence.is_opaque(quantity.start, quantity.end):
        return False
    if quantity.dimension != "number":
        return True
    before = sentence.folded[max(0, quantity.start - 16) : quantity.start]
    if _VOTES_AFTER.match(sentence.folded, quantity.end) or _STARS_BEFORE.search(before):
        return False
    if quantity.step == 1 and cues.ending("numbered_things").search(before):
        return False
    marks = before.endswith(("[", "【")) and sentence.folded[quantity.end :].startswith(("]", "】"))
    first_cell = sentence.node.block.shape is Shape.ROW and not sentence.column
    return not marks and not (first_cell and re.fullmatch(r"[0-9]{1,3}\.?", sentence.text.folded))


def _is_original(sentence: Sentence, basis: Basis) -> bool:
    scope = sentence.scope
    at_home = bool(scope and not scope.section and subject_of(scope) == basis.subject)
    return at_home and not sentence.section and sentence.voice is not Role.PLAN


def _is_measure(quantity: Quantity, sentence: Sentence) -> bool:
    """With no source in sight, a bare count or a span of days is the author's housekeeping."""
    if is_source_line(sentence.node) or (quantity.dimension == "time" and quantity.scale > 3600):
        return False
    if quantity.dimension == "number":
        return not quantity.spelled and (quantity.value >= 1000 or quantity.step < 1)
    return not (quantity.spelled and quantity.fraction) or bool(quantity.metrics)


def _repeated(
    sentence: Sentence, quantity: Quantity, basis: Basis, originals: list[tuple[Found, Basis]]
) -> Basis:
    """A bare repeat takes the source of the item that it repeats."""
    if any(source.subject == basis.subject for _, source in originals):
        return next(source for _, source in originals if source.subject == basis.subject)
    if basis.refs:
        return basis
    if any(_is_original(entry.sentence, source) for entry, source in originals):
        originals = [pair for pair in originals if _is_original(pair[0].sentence, pair[1])]
    start, end = sentence.clause(quantity.start)
    words = names.telling_words(sentence.folded[max(0, start - 40) : end])
    fitting = {
        source.subject: source
        for entry, source in originals
        if _echoes(quantity, words, entry)
        and not (basis.subject and sentence.section is not Role.DOUBTS)
    }
    return next(iter(fitting.values())) if len(fitting) == 1 else basis


def _echoes(quantity: Quantity, words: set[str], original: Found) -> bool:
    other = original.figure.quantity
    if quantity.metric and other.metric and quantity.metric == other.metric:
        return True
    scope = original.sentence.scope
    theirs = names.telling_words(
        f"{original.sentence.folded} {fold_text(scope.title) if scope else ''}"
    )
    digits = len(re.sub(r"\D", "", f"{quantity.value:g}").strip("0"))
    if quantity.dimension == "number" and quantity.value < 1000:
        return len(words & theirs) > 1 and digits > 1
    return bool(words & theirs) or digits > 1


def _assertion(sentence: Sentence, figure: Figure, basis: Basis) -> Assertion:
    return Assertion(
        mention=figure.mention,
        sentence=sentence.shown,
        start=figure.quantity.start,
        end=figure.quantity.end,
        context=sentence.context(),
        topic=sentence.scope.title if sentence.scope else "",
        refs=basis.refs,
    )
