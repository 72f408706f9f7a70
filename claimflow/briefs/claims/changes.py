"""Find where a sentence gives two values and says how far apart they are."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from claimflow import names
from claimflow.briefs.claims.figures import FoundFigure
from claimflow.briefs.claims.pairs import (
    LONGEST_GAP,
    PlacedPair,
    find_pairs,
    gap,
)
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Change, Pair
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.arithmetic import are_comparable
from claimflow.quantities.quantity import RELATIVE, SPEEDS
from claimflow.text.folding import fold_text
from claimflow.text.sentences import ASIDE, PHRASE_END, stops_as_semicolons

_PART_END = re.compile(rf"{PHRASE_END.pattern}|[;:。=]|\.$")
_WORDS_END = re.compile(rf"{_PART_END.pattern}|\s(?:and|while|from|with|on|at)\s|[从由]")
_NEW_MATTER = re.compile(r"\b(?:and|while|whereas|plus|but)\b|[且并另、]|同时")
_MOST_WAITING = 3
_MOST_WORDS_TO_FRACTION = 2
_FIGURE = "\ufffc"
_STOP = re.compile("[;。|]")
_REACHES = re.compile(r"(?:到|至|\bto)\s*$")
_BASE = re.compile(r" (?:(?:short |ahead )?of|below|above|under|behind|\w+ than) (?P<what>.+)")


def find_changes(found: list[FoundFigure], vocabulary: Vocabulary) -> Iterator[Change]:
    for _, group in groupby(found, key=lambda entry: entry.figure.block):
        yield from _in_block(list(group), vocabulary)


def states_a_change(stated: Quantity, pair: Pair) -> bool:
    dimension = pair.after.quantity.dimension
    if stated.is_range:
        return False
    if stated.dimension == "points":
        return dimension in ("percent", "number")
    return stated.dimension in RELATIVE or stated.dimension == dimension


def is_same_metric(words: str, pair: Pair, vocabulary: Vocabulary) -> bool:
    """Whether the words name no metric other than the pair's."""
    named = vocabulary.metrics(words)
    if not named or (
        pair.after.quantity.dimension in SPEEDS and CUES.says("changes.faster", words)
    ):
        return True
    own = {*pair.after.quantity.metrics, *pair.before.quantity.metrics}
    return vocabulary.any_related(named, own)


def _in_block(block: list[FoundFigure], vocabulary: Vocabulary) -> Iterator[Change]:
    pairs = list(find_pairs(block))
    taken = {at for found in pairs if found.pair.ordered for at in found[:2]}
    waiting: list[Pair] = []
    for found in pairs:
        # Both may follow, as in `(−40%, or 1.7×)`.
        following = range(found.second + 1, found.second + 3)
        free = [at for at in following if taken.isdisjoint((following[0], at))]
        after = [_change_after(block, found, at, vocabulary) for at in free]
        changes = after[:1] + [change for change in after[1:] if after[0] and after[0].certain]
        if found.first - 1 not in taken and (before := _change_before(block, found, vocabulary)):
            is_followed = any(change and change.certain for change in changes)
            changes.append(replace(before, certain=before.certain and not is_followed))
        for offset, change in enumerate(changes, 1):
            if change:
                taken |= {found.second + offset} if change.certain else set()
                yield replace(change, pairs=change.pairs + _also_meant(waiting, found.pair))
        waiting = [] if any(changes) else [*waiting[-_MOST_WAITING:], found.pair]


def _also_meant(waiting: list[Pair], pair: Pair) -> list[Pair]:
    """The other pairs that a change after `pair` may be of.

    In `A → B and C → D (x, y)`, x is of the first pair, and in `A → B → C (x)` of the ends.
    """
    earlier = [p for p in waiting if p.ordered and p.after.sentence == pair.after.sentence]
    chained = any(p.after is pair.before for p in earlier)
    ends = [replace(p, after=pair.after) for p in earlier if chained]
    return earlier + [p for p in ends if are_comparable(p.before.quantity, p.after.quantity)]


def _change_after(
    block: list[FoundFigure], found: PlacedPair, at: int, vocabulary: Vocabulary
) -> Change | None:
    """The change that follows a pair, as in `from 200 to 120 ms on H100, a 40% cut`."""
    if at >= len(block) or not states_a_change(block[at].figure.quantity, found.pair):
        return None
    stated, between = block[at], gap(block[at - 1], block[at])
    if len(between) > LONGEST_GAP or (";" in between and at > found.second + 1):
        return None
    own_clause, *rest = _parts(ASIDE.sub("", between))
    lead = " ".join(rest) if rest else own_clause
    words = _words_around(stated, lead)
    certain = (
        not _NEW_MATTER.search(between)
        and _only_joins(lead, found.pair, vocabulary)
        and is_same_metric(words, found.pair, vocabulary)
        and not _has_own_terms(stated, found.pair)
        and not re.search(r"\b(?:with|at|on)\s*$", between)
        and not _has_own_base(words, found.pair)
    )
    return _change(stated, found.pair, certain, words)


def _change_before(
    block: list[FoundFigure], found: PlacedPair, vocabulary: Vocabulary
) -> Change | None:
    """The change that a pair spells out, as in `2× faster (60 against 120 ms)`."""
    if not found.first or not states_a_change(block[found.first - 1].figure.quantity, found.pair):
        return None
    stated, between = block[found.first - 1], gap(block[found.first - 1], block[found.first])
    if (
        len(between) > LONGEST_GAP
        or _STOP.search(stops_as_semicolons(between))
        or between.count(")") > between.count("(")
    ):
        return None
    lead = _parts(stated.sentence.folded[: stated.figure.quantity.start], _WORDS_END)[-1]
    words = _words_around(stated, lead)
    own_clause, *rest = _parts(between)
    opener = rest[-1] if rest else ""
    carries_on = found.pair.ordered and _only_lead_to(found.pair, (own_clause, opener), vocabulary)
    spells_out = bool(re.search(r"[(:—]", between)) or (
        carries_on and not vocabulary.metrics(opener)
    )
    # A fraction spells out the per cent right before it, and not one that is a clause away.
    is_of = own_clause.startswith(" of ")
    if found.pair.part and len(own_clause.split()) > _MOST_WORDS_TO_FRACTION + 2 * is_of:
        return None
    unnamed = not _names_its_subject(opener) and not found.pair.after.quantity.metrics
    certain = (
        spells_out
        and _is_one_matter(between, found.pair, vocabulary)
        and not _NEW_MATTER.search(between)
        and (unnamed or is_same_metric(words, found.pair, vocabulary))
        and (not _names_its_subject(opener) or _tells_what_moves(words, vocabulary))
    )
    return _change(stated, found.pair, certain, words)


def _is_one_matter(between: str, pair: Pair, vocabulary: Vocabulary) -> bool:
    """Whether the pair after a figure is about it, and neither an example nor another case."""
    later_clauses = re.split("[(:—]", between)[0].split(",")[1:]
    says_more = not _only_lead_to(pair, later_clauses, vocabulary)
    if pair.part:
        return not says_more
    return not (says_more or between.count(",") > 1 or CUES.says("changes.examples", between))


def _only_lead_to(pair: Pair, clauses: Iterable[str], vocabulary: Vocabulary) -> bool:
    """Whether the clauses hold nothing but `from` and words that join."""
    start = CUES.pattern("changes.from")
    return all(_only_joins(start.sub("", clause), pair, vocabulary) for clause in clauses)


def _names_its_subject(opener: str) -> bool:
    """Whether the words before a pair say what changed: `p99 went from` does, `up from` not."""
    return bool(
        CUES.pattern("changes.joining", "changes.moves", "changes.from").sub("", opener).strip()
    )


def _tells_what_moves(words: str, vocabulary: Vocabulary) -> bool:
    return bool(vocabulary.metrics(words)) or CUES.says("changes.moves", words)


def _change(stated: FoundFigure, pair: Pair, certain: bool, words: str) -> Change | None:
    quantity = stated.figure.quantity
    certain = certain and not _is_a_setting(pair) and pair.before.sentence == pair.after.sentence
    is_named = quantity.metrics and not quantity.inherits_metric
    certain = certain and not (is_named and quantity.may_include(pair.after.quantity))
    is_level = quantity.sense == "level" and not pair.part
    if is_level and not CUES.pattern("changes.moves", "changes.equals").search(words):
        certain = certain and not quantity.own
    if not certain and not (pair.ordered and stated.figure.sentence == pair.after.sentence):
        return None
    # What follows `6 of 24 runs` may be the size of their change, and not their share.
    certain = certain and not (pair.part and quantity.sense == "change")
    if quantity.dimension == pair.after.quantity.dimension:
        # A third value of the same kind is a change only if it says so itself.
        lead = words.partition(_FIGURE)[0]
        moves = (
            quantity.is_signed
            or CUES.says("changes.moves", words.partition("/")[0])
            or CUES.says("changes.equals", lead)
        )
        if _REACHES.search(lead) or CUES.precedes("changes.from", lead) or not moves:
            return None
    return Change(stated.figure, [pair], certain, words)


def _parts(folded: str, end: re.Pattern[str] = _PART_END) -> list[str]:
    """The parts of a sentence, without the stops of its abbreviations."""
    return end.split(stops_as_semicolons(folded).replace(". ", " "))


def _is_a_setting(pair: Pair) -> bool:
    """Whether a pair is of a setting. What follows `batch 8 → 32` is its effect, not its size."""
    before = fold_text(pair.before.sentence[: pair.before.quantity.start][-24:])
    is_set = before.endswith("=") or CUES.says("changes.settings", _parts(before)[-1])
    return pair.after.quantity.dimension == "number" and is_set


def _words_around(stated: FoundFigure, lead: str) -> str:
    """The phrase around a figure, and the header of its column."""
    quantity, folded = stated.figure.quantity, stated.sentence.folded
    tail = _parts(folded[quantity.end :], _WORDS_END)[0][:40]
    header = stated.sentence.header
    return f"{lead[-30:]}{_FIGURE}{tail} {header.folded if header else ''}"


def _only_joins(words: str, pair: Pair, vocabulary: Vocabulary) -> bool:
    rest = CUES.pattern("changes.joining", "changes.moves").sub(" ", words)
    if not re.search(r"[^\W\d]", rest):
        return True
    return (
        len(rest.strip()) < 16
        and not CUES.says("changes.complements", rest)
        and bool(vocabulary.metrics(words))
        and is_same_metric(words, pair, vocabulary)
    )


def _has_own_base(words: str, pair: Pair) -> bool:
    """Whether a figure is a part of, or is measured from, something other than the pair."""
    base = _BASE.match(words.partition(_FIGURE)[2])
    if not base or pair.part or CUES.says("changes.earlier", base["what"]):
        return False
    own_words = pair.before.sentence[: pair.after.quantity.end + LONGEST_GAP].lower()
    own_words = own_words.replace(base[0].lower().strip(), "")
    return not any(word in own_words for word in names.telling_words(base["what"]))


def _has_own_terms(stated: FoundFigure, pair: Pair) -> bool:
    """Whether a figure goes on to name a baseline or a case that the pair's clause does not."""
    quantity, folded = stated.figure.quantity, stated.sentence.folded
    tail = _parts(folded[quantity.end :])[0]
    earlier = folded[: quantity.start] + pair.after.sentence[: pair.after.quantity.end]
    return any(name not in earlier for name in names.with_capitals(tail))
