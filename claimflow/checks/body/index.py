"""Every place in a document that holds a quantity, and how common each word is."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from claimflow.checks.body.abbreviations import definitions
from claimflow.checks.body.cells import LONGEST_CELL, cell_quantities
from claimflow.checks.body.phrases import phrases
from claimflow.checks.body.places import (
    CAPTION,
    HEADING,
    MENTION,
    PARAGRAPH,
    SECTION,
    SENTENCE,
    SUBJECT_OF_PROSE,
    SUBJECT_OF_TABLE,
    Axis,
    Place,
    Ring,
)
from claimflow.checks.body.words import Word, keys_of, label_words, with_plain_numbers, words_of
from claimflow.model import Cell, Document, Passage, Table
from claimflow.quantities import Vocabulary, parse

LONGEST_SENTENCE = 1500
LONGEST_LEAD_IN = 200

_TABLE_NUMBER = re.compile(r"(?:Table|表) ?(\d+)")
_OURS = re.compile(r"\b(?:ours?|proposed)\b", re.IGNORECASE)
_LOCATOR_WORDS = re.compile(r"^(?:[Tt]able|Figure) \S+|§[\dA-Z.]*\d\.? |, page \d+|\bpage \d+")


@dataclass(eq=False)
class Index:
    document: Document
    vocabulary: Vocabulary
    places: list[Place] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    """The words of all table headers, as written."""

    def __post_init__(self) -> None:
        document, vocabulary = self.document, self.vocabulary
        self._defined = definitions(document, vocabulary)
        self._words = [self._expanded(words_of(p.text, vocabulary)) for p in document.passages]
        self._keys = list(map(keys_of, self._words))
        self._spread = Counter(key for keys in self._keys for key in keys)
        sections: dict[str, set[str]] = defaultdict(set)
        for passage, keys in zip(document.passages, self._keys, strict=True):
            sections[passage.locator] |= keys
        self._sections = defaultdict(frozenset, {at: frozenset(k) for at, k in sections.items()})
        self.subject = self._subject()
        self._spread.update(keys_of(self._label(document.title)))
        for position in range(len(document.passages)):
            self.places += self._in_passage(position)
        mentions = self._mentions()
        for table in document.tables:
            self.places += self._in_table(table, mentions)

    def knows(self, word: Word) -> bool:
        return any(key in self._spread for key in word.keys)

    def rarity(self, word: Word) -> float:
        """From 0.5 for a word that is everywhere to 1.2 for one that is in one place."""
        spread = max(self._spread[key] for key in word.keys)
        whole = len(self._keys) + len(self.document.tables) + 1
        return 1.2 - 0.7 * math.log(1 + min(spread, whole)) / math.log(1 + whole)

    def _label(self, text: str) -> list[Word]:
        return self._expanded(list(label_words(text, self.vocabulary)))

    def _expanded(self, words: list[Word]) -> list[Word]:
        return [
            replace(word, keys=word.keys | meaning)
            if (meaning := self._defined.get(word.text))
            else word
            for word in words
        ]

    def _subject(self) -> frozenset[str]:
        """What `we` and `ours` stand for: the names in the title, else the words of the title."""
        title = self.document.title
        name, colon, _ = title.partition(":")
        words = self._label(name if colon and len(name.split()) < 4 else title.lower())
        abstract = [
            word
            for passage, found in zip(self.document.passages, self._words, strict=True)
            for word in found
            if passage.locator == "abstract" and word.is_name
        ]
        names = [word for word in (*self._label(title), *abstract) if word.is_name]
        common = [
            w for w in names if max(self._spread[key] for key in w.keys) * 8 > len(self._keys)
        ]
        return frozenset(key for word in (*words, *common) for key in (*word.terms, word.text))

    def _heading(self, locator: str) -> frozenset[str]:
        keys = keys_of(self._label(_LOCATOR_WORDS.sub("", locator)))
        self._spread.update(key for key in keys if key not in self._spread)
        return keys

    def _in_passage(self, position: int) -> Iterator[Place]:
        passage = self.document.passages[position]
        if passage.locator.endswith(", code") and len(passage.text) > LONGEST_LEAD_IN:
            return
        outer = (
            (SUBJECT_OF_PROSE, self.subject),
            (HEADING, self._heading(passage.locator) | self._lead_in(position)),
            (PARAGRAPH, self._keys[position]),
            (MENTION, self._keys[position - 1] if self._is_item(position) else frozenset()),
            (SECTION, self._sections[passage.locator]),
        )
        yield from self._in_text(passage, outer)

    def _in_text(self, passage: Passage, outer: tuple[Ring, ...]) -> Iterator[Place]:
        quantities = parse(passage.text, self.vocabulary)
        for (start, end), group in groupby(quantities, key=lambda quantity: quantity.sentence):
            if end - start > LONGEST_SENTENCE:
                continue
            found = list(group)
            sentence = Passage(locator=passage.locator, text=passage.text[start:end])
            plain = with_plain_numbers(sentence.text, found, start)
            words = self._expanded(words_of(plain, self.vocabulary))
            keys = keys_of(words)
            self._spread.update(key for key in keys if key not in self._spread)
            names = tuple(word for word in words if word.is_name)
            sides = [
                (quantity, self._phrase(before), self._phrase(after))
                for quantity, before, after in phrases(passage.text, found)
            ]
            for at, (quantity, before, after) in enumerate(sides):
                own = (w for w in words if any(quantity.about.get(t, 0) >= 1 for t in w.terms))
                rings = ((1.0, keys_of(own)), (SENTENCE, keys), *outer)
                like = (
                    keys_of((*left, *right))
                    for other, left, right in sides[max(at - 2, 0) : at + 3]
                    if other is not quantity and other.dimension == quantity.dimension
                )
                elsewhere = frozenset().union(*like)
                yield Place(
                    quantity,
                    sentence,
                    rings,
                    names,
                    before=before,
                    after=after,
                    elsewhere=elsewhere,
                )

    def _phrase(self, text: str) -> tuple[Word, ...]:
        return tuple(word for word in self._label(text) if not word.optional)

    def _is_item(self, position: int) -> bool:
        """A short line may be an item under the line above."""
        pair = self.document.passages[max(position - 1, 0) : position + 1]
        short = all(len(passage.text) <= LONGEST_LEAD_IN for passage in pair)
        return position > 0 and short and pair[0].locator == pair[-1].locator

    def _lead_in(self, position: int) -> frozenset[str]:
        """The line that introduces a list: the nearest one above that ends in a colon."""
        passages = self.document.passages
        for earlier in range(position - 1, max(position - 8, -1), -1):
            passage = passages[earlier]
            if passage.locator != passages[position].locator:
                break
            if passage.text.endswith((":", "：")):
                return self._keys[earlier]
            if len(passage.text) > LONGEST_LEAD_IN:
                break
        return frozenset()

    def _mentions(self) -> Mapping[str, set[str]]:
        """The keys of the paragraphs that refer to each numbered table."""
        mentions: dict[str, set[str]] = defaultdict(set)
        for passage, keys in zip(self.document.passages, self._keys, strict=True):
            for number in set(_TABLE_NUMBER.findall(passage.text)):
                mentions[number] |= keys
        return mentions

    def _in_table(self, table: Table, mentions: Mapping[str, set[str]]) -> Iterator[Place]:
        caption = self._label(_LOCATOR_WORDS.sub("", table.caption))
        number = _TABLE_NUMBER.match(table.locator)
        rows = self._axes({tuple(cell.row) for cell in table.cells})
        columns = self._axes({tuple(cell.column) for cell in table.cells})
        headers = frozenset().union(*(axis.keys for axis in (*rows.values(), *columns.values())))
        self._spread.update(headers | keys_of(caption))
        outer = (
            (CAPTION, keys_of(caption)),
            (HEADING, self._heading(table.locator)),
            (SUBJECT_OF_TABLE, self.subject),
            (MENTION, frozenset(mentions.get(number[1], ())) if number else frozenset()),
            (MENTION, self._sections[table.locator.partition(" in ")[2]]),
            (SECTION, headers),
        )
        names = tuple(word for word in caption if word.is_name)
        for cell in table.cells:
            axes = (rows[tuple(cell.row)], columns[tuple(cell.column)])
            passage = Passage(locator=_locator(table, cell), text=cell.text)
            near = tuple((1.0, axis.keys) for axis in axes)
            if len(cell.text) > LONGEST_CELL:
                yield from self._in_text(passage, ((SENTENCE, axes[0].keys | axes[1].keys), *outer))
                continue
            for quantity in cell_quantities(cell, table.caption, self.vocabulary):
                rest = cell.text[: quantity.start] + " " + cell.text[quantity.end :]
                own = keys_of(word for word in self._label(rest) if not word.text[0].isdigit())
                yield Place(
                    quantity, passage, (*near, (1.0, own), *outer), names, table, cell, axes
                )

    def _axes(self, labels: set[tuple[str, ...]]) -> dict[tuple[str, ...], Axis]:
        words = {label: self._header_words(label) for label in labels}
        shared = Counter(text for found in words.values() for text in {w.text for w in found})
        self.labels.update(shared)
        self.labels.update(
            first.text + second.text
            for found in words.values()
            for first, second in pairwise(found)
            if len(first.text + second.text) == 2
        )
        axes = {}
        for label, found in words.items():
            own = [word for word in found if shared[word.text] < len(labels)]
            telling = [word for word in own if not word.optional] or own
            axes[label] = Axis(keys_of(found), tuple(telling), len(labels) == 1 or bool(found))
        return axes

    def _header_words(self, label: tuple[str, ...]) -> list[Word]:
        words = self._label(" ; ".join(label))
        if any(map(_OURS.search, label)):
            words.append(Word("ours", self.subject))
        return words


def _locator(table: Table, cell: Cell) -> str:
    parts = (("row", cell.row), ("column", cell.column))
    return ", ".join(
        [table.locator, *(f"{name} {' / '.join(path)}" for name, path in parts if path)]
    )
