"""Where a sentence gives two values and says how far apart they are."""

import re
from collections.abc import Iterator
from itertools import groupby

from claimflow.briefs import cues
from claimflow.briefs.figures import Found
from claimflow.briefs.records import Change, Pair
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.quantity import RELATIVE

_LONGEST_GAP = 70
_BREAK = re.compile(r"[;。|]|\.\s")
_CLAUSE_END = re.compile(r"[,;。()|]|\.(?:\s|$)|\s(?:and|while|from|with|on|at)\s|从|由")
_ASIDE = re.compile(r"\([^()]*\)")
# A change in one of these may be put as a change in speed.
_PACES = ("time", "token_rate", "request_rate")


def find_changes(found: list[Found], vocabulary: Vocabulary) -> Iterator[Change]:
    for _, group in groupby(found, key=lambda entry: entry.figure.block):
        block = list(group)
        used: set[int] = set()
        for first, second, pair, linked in _pairs(block):
            for at in (second + 1, first - 1):
                if (
                    0 <= at < len(block)
                    and at not in used
                    and states_a_change(block[at].figure.quantity, pair)
                ):
                    edge = block[second if at > second else first]
                    if change := _change(block[at], edge, pair, linked, vocabulary):
                        used |= {at, first, second} if change.certain else set()
                        yield change
                        if change.certain:
                            break


def are_comparable(one: Quantity, other: Quantity) -> bool:
    return one.dimension == other.dimension != "points" and not (one.is_range or other.is_range)


def states_a_change(stated: Quantity, pair: Pair) -> bool:
    dimension = pair.after.quantity.dimension
    if stated.is_range or stated.origin or (stated.reference and stated.dimension == dimension):
        return False
    if stated.dimension == dimension:
        return stated.direction is not None
    return stated.dimension in RELATIVE and (
        stated.dimension != "points" or dimension in ("percent", "number")
    )


def _pairs(block: list[Found]) -> Iterator[tuple[int, int, Pair, bool]]:
    """Neighbouring values, and whether words or signs link them."""
    for first, one in enumerate(block):
        for second in range(first + 1, min(first + 3, len(block))):
            other = block[second]
            if other.sentence is not one.sentence:
                break
            if are_comparable(one.figure.quantity, other.figure.quantity):
                if link := _link(one, other):
                    yield first, second, *link
                break
            if not other.figure.quantity.setting:
                break


def _link(one: Found, other: Found) -> tuple[Pair, bool] | None:
    gap = _gap(one, other).strip()
    before = one.sentence.folded[: one.figure.quantity.start][-30:]
    if len(gap) > _LONGEST_GAP:
        return None
    plain = _ASIDE.sub("", gap)
    if cues.occurs("changes.arrows", plain) and not re.search("[,;]", plain):
        return Pair(one.figure, other.figure, ordered=True), True
    if (
        cues.occurs("changes.to", plain)
        and not re.search("[,;]", plain)
        and (cues.occurs("changes.from", before) or other.figure.quantity.origin)
    ):
        return Pair(one.figure, other.figure, ordered=True), True
    if re.search(r"\bfrom\b", gap) and not cues.pattern("changes.to", "changes.arrows").match(
        other.sentence.folded[other.figure.quantity.end :].lstrip()
    ):
        return Pair(other.figure, one.figure, ordered=True), True
    if gap in cues.words("changes.of"):
        return Pair(other.figure, one.figure, ordered=False), False
    if {one.figure.quantity.dimension, other.figure.quantity.dimension} & {"ratio"}:
        return None
    if any(entry.figure.quantity.text[0] in "+-−" for entry in (one, other)):
        return None
    metrics = {one.figure.quantity.metric, other.figure.quantity.metric} - {None}
    compared = cues.occurs("changes.versus", gap) or cues.occurs("changes.earlier", before[-12:])
    return Pair(one.figure, other.figure, ordered=False), compared and len(metrics) < 2


def _change(
    stated: Found, edge: Found, pair: Pair, linked: bool, vocabulary: Vocabulary
) -> Change | None:
    follows = (stated.sentence.column, _start(stated)) > (edge.sentence.column, _start(edge))
    gap = _gap(edge, stated) if follows else _gap(stated, edge)
    if len(gap) > _LONGEST_GAP or (not follows and _BREAK.search(gap)):
        return None
    quantity, folded = stated.figure.quantity, stated.sentence.folded
    lead = _CLAUSE_END.split(gap if follows else folded[: quantity.start])[-1]
    tail = _CLAUSE_END.split(folded[quantity.end :] if follows else gap)[0][:40]
    words = f"{lead[-30:]}{folded[quantity.start : quantity.end]}{tail}"
    header = stated.sentence.node.block.column(stated.sentence.column)
    words += f" {header.folded}" if header else ""
    if follows:
        # The pair's own clause may go on, as in `… to 80 ms on H100 (−33%)`.
        between = _CLAUSE_END.split(gap, maxsplit=1)[-1] if re.search(r"[(,|]|\.\s", gap) else gap
        between = re.split(r"[,(|;。]|\.\s", gap)[-1] if len(gap) < 40 else between
        tight = _only_joins(between, pair, vocabulary) and not re.search(
            r"\b(?:and|while|with)\s*$|[且并]", gap
        )
    else:
        tight = bool(re.search(r"[(:,—]|\bfrom\b|[从由]", gap)) and not re.search(
            r"\b(?:and|while)\b|[且并]|同时", gap
        )
        tight = (
            tight
            and _same_metric(gap, pair, vocabulary)
            and (pair.ordered or "(" in gap or ":" in gap)
        )
        tight = tight and (
            not pair.before.quantity.metric
            or pair.before.quantity.borrowed
            or not vocabulary.metrics(gap)
            or bool(vocabulary.metrics(words))
        )
        tight = tight and not _has_own_change(edge, pair)
    certain = (
        linked
        and tight
        and _same_metric(words, pair, vocabulary, quantity if not follows else None)
    )
    if quantity.dimension == pair.after.quantity.dimension:
        certain = (
            certain
            and not re.search(r"(?:到|至|\bto)\s*$", lead)
            and _only_joins(lead, pair, vocabulary)
            and bool(re.search(r"\w|[+-]", lead + quantity.text[0].strip("0123456789") + tail))
        )
    return Change(stated.figure, [pair], certain, words)


def _has_own_change(edge: Found, pair: Pair) -> bool:
    end = max(pair.before.quantity.end, pair.after.quantity.end)
    return bool(re.match(r"\s*\(\W{0,2}[0-9]", edge.sentence.folded[end:]))


def _only_joins(words: str, pair: Pair, vocabulary: Vocabulary) -> bool:
    rest = cues.pattern("changes.joining").sub(" ", words)
    if not re.search(r"[^\W\d]", rest):
        return True
    return (
        len(rest.strip()) < 16
        and bool(vocabulary.metrics(words))
        and _same_metric(words, pair, vocabulary)
    )


def _same_metric(
    words: str, pair: Pair, vocabulary: Vocabulary, stated: Quantity | None = None
) -> bool:
    """Whether the words name no metric other than the pair's."""
    values = pair.after.quantity
    own = {*values.metrics, *pair.before.quantity.metrics}
    named = vocabulary.metrics(words)
    if not named or (values.dimension in _PACES and cues.occurs("changes.faster", words)):
        return True
    if not own:
        return stated is not None
    return any(vocabulary.related(one, other) for one in named for other in own)


def _start(entry: Found) -> int:
    return entry.sentence.start + entry.figure.quantity.start


def _gap(one: Found, other: Found) -> str:
    """The words between two figures of a block."""
    end = one.sentence.start + one.figure.quantity.end
    text = one.sentence.text.folded
    if one.sentence.column == other.sentence.column:
        return text[end : min(_start(other), end + _LONGEST_GAP + 9)]
    rest = text[end : end + _LONGEST_GAP + 9]
    return f"{rest} | {other.sentence.text.folded[: min(_start(other), _LONGEST_GAP + 9)]}"
