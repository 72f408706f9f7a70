"""The places in running text."""

from collections.abc import Iterator
from itertools import groupby

from claimflow.checks.body.lexicon import Lexicon
from claimflow.checks.body.phrases import phrases
from claimflow.checks.body.places import (
    HEADING,
    MENTION,
    PARAGRAPH,
    SECTION,
    SENTENCE,
    SUBJECT_OF_PROSE,
    Place,
    Ring,
)
from claimflow.checks.body.words import Word, keys_of, with_plain_numbers
from claimflow.model import Passage
from claimflow.quantities import Quantity, parse

LONGEST_SENTENCE = 1500
LONGEST_ITEM = 200
LONGEST_LIST = 7


def places_in_prose(lexicon: Lexicon) -> Iterator[Place]:
    for position, passage in enumerate(lexicon.document.passages):
        heading = keys_of(lexicon.heading(passage.locator))
        lead_in, item_above = _above(lexicon, position)
        outer = (
            (SUBJECT_OF_PROSE, lexicon.subject),
            (HEADING, heading),
            (HEADING, lead_in),
            (PARAGRAPH, lexicon.keys[position]),
            (MENTION, item_above),
            (SECTION, lexicon.section(passage.locator)),
        )
        yield from places_in_text(lexicon, passage, outer)


def places_in_text(lexicon: Lexicon, passage: Passage, outer: tuple[Ring, ...]) -> Iterator[Place]:
    quantities = parse(passage.text, lexicon.vocabulary)
    for (start, end), group in groupby(quantities, key=lambda quantity: quantity.sentence):
        if end - start <= LONGEST_SENTENCE:
            yield from _in_sentence(lexicon, passage, list(group), outer)


def _in_sentence(
    lexicon: Lexicon, passage: Passage, quantities: list[Quantity], outer: tuple[Ring, ...]
) -> Iterator[Place]:
    start, end = quantities[0].sentence
    sentence = Passage(locator=passage.locator, text=passage.text[start:end])
    words = lexicon.words(with_plain_numbers(sentence.text, quantities, start))
    keys, names = keys_of(words), lexicon.names(words)
    lexicon.note(keys)
    sides = [
        (quantity, _phrase(lexicon, before), _phrase(lexicon, after))
        for quantity, before, after in phrases(passage.text, quantities)
    ]
    for at, (quantity, before, after) in enumerate(sides):
        own = (word for word in words if any(quantity.about.get(t, 0) >= 1 for t in word.terms))
        elsewhere = keys_of(
            word
            for other, left, right in sides[max(at - 2, 0) : at + 3]
            if other is not quantity and other.dimension == quantity.dimension
            for word in (*left, *right)
        )
        rings = ((1.0, keys_of(own)), (SENTENCE, keys), *outer)
        yield Place(
            quantity, sentence, rings, names, before=before, after=after, elsewhere=elsewhere
        )


def _phrase(lexicon: Lexicon, text: str) -> tuple[Word, ...]:
    return tuple(word for word in lexicon.label(text) if not word.optional)


def _above(lexicon: Lexicon, position: int) -> tuple[frozenset[str], frozenset[str]]:
    """The keys of the line that introduces a list, and of the item that a short line is under."""
    passages = lexicon.document.passages
    lead_in = item = frozenset[str]()
    for earlier in range(position - 1, max(position - 1 - LONGEST_LIST, -1), -1):
        above = passages[earlier]
        if above.locator != passages[position].locator:
            break
        if above.text.endswith((":", "：")):
            lead_in = lexicon.keys[earlier]
        if lead_in or len(above.text) > LONGEST_ITEM:
            break
        if earlier == position - 1 and len(passages[position].text) <= LONGEST_ITEM:
            item = lexicon.keys[earlier]
    return lead_in, item
