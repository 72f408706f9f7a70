"""The words of one document: where they stand, how common they are, and what it calls itself."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from claimflow.checks.body.abbreviations import definitions
from claimflow.checks.body.words import Word, keys_of, label_words, words_of
from claimflow.model import Document
from claimflow.quantities import Vocabulary

LONGEST_NAME = 3
# A name that is in the title or abstract and in this share of all passages is the subject.
SUBJECT_SPREAD = 1 / 8

_TABLE_NUMBER = re.compile(r"(?:Table|表) ?(\d+)")
_NUMBERING = re.compile(r"^(?:[Tt]able|Figure) \S+|§[\dA-Z.]*\d\.? |, page \d+|\bpage \d+")


class Lexicon:
    def __init__(self, document: Document, vocabulary: Vocabulary) -> None:
        self.document = document
        self.vocabulary = vocabulary
        self._defined = definitions(document, vocabulary)
        self.keys = [keys_of(self.words(passage.text)) for passage in document.passages]
        """Those of each passage."""
        self._spread = Counter(key for keys in self.keys for key in keys)
        self.subject = self._subject()
        """What `we` and `ours` stand for."""
        self.labels: set[str] = set()
        """The words of all table headers, as written."""
        self._sections = self._gather((passage.locator,) for passage in document.passages)
        self._mentions = self._gather(_TABLE_NUMBER.findall(p.text) for p in document.passages)
        self.note(keys_of(self.label(document.title)))

    def words(self, text: str) -> list[Word]:
        return self._expanded(words_of(text, self.vocabulary))

    def label(self, text: str) -> list[Word]:
        """For a short text that recurs."""
        return self._expanded(label_words(text, self.vocabulary))

    def heading(self, text: str) -> list[Word]:
        """The words of a locator or a caption, without its number."""
        words = self.label(_NUMBERING.sub("", text))
        self.note(keys_of(words))
        return words

    def section(self, locator: str) -> frozenset[str]:
        return self._sections.get(locator, frozenset())

    def said_of_table(self, locator: str) -> tuple[frozenset[str], frozenset[str]]:
        """The keys of the paragraphs that refer to a table, and of the section that holds it."""
        number = _TABLE_NUMBER.match(locator)
        mentions = self._mentions.get(number[1] if number else "", frozenset())
        return mentions, self.section(locator.partition(" in ")[2])

    def names(self, words: Iterable[Word]) -> tuple[Word, ...]:
        return tuple(word for word in words if word.is_name or self.is_metric(word))

    def is_metric(self, word: Word) -> bool:
        return any(term in self.vocabulary.metric_table for term in word.terms)

    def note(self, keys: Iterable[str]) -> None:
        """Make known the keys that stand outside passages."""
        self._spread.update([key for key in keys if key not in self._spread])

    def knows(self, word: Word) -> bool:
        return any(key in self._spread for key in word.keys)

    def rarity(self, word: Word) -> float:
        """From 0.5 for a word that is everywhere to 1.2 for one that is in one place."""
        spread = max(self._spread[key] for key in word.keys)
        return 1.2 - 0.7 * math.log(1 + spread) / math.log(2 + len(self.keys))

    def _expanded(self, words: Iterable[Word]) -> list[Word]:
        meanings = ((word, self._defined.get(word.text)) for word in words)
        return [replace(word, keys=word.keys | more) if more else word for word, more in meanings]

    def _gather(self, groups: Iterable[Iterable[str]]) -> dict[str, frozenset[str]]:
        """The keys of all the passages in each group, given the groups of each passage."""
        gathered: dict[str, set[str]] = defaultdict(set)
        for names, keys in zip(groups, self.keys, strict=True):
            for name in set(names):
                gathered[name] |= keys
        return {name: frozenset(keys) for name, keys in gathered.items()}

    def _subject(self) -> frozenset[str]:
        title = self.document.title
        name, colon, _ = title.partition(":")
        words = self.label(name if colon and len(name.split()) <= LONGEST_NAME else title.lower())
        abstract = (p.text for p in self.document.passages if p.locator == "abstract")
        for word in (word for text in (title, *abstract) for word in self.words(text)):
            spread = max(self._spread[key] for key in word.keys)
            if word.is_name and spread > SUBJECT_SPREAD * len(self.keys):
                words.append(word)
        return frozenset(key for word in words for key in (*word.terms, word.text))
