"""Which systems a sentence of a brief is about."""

import calendar
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from claimflow import names
from claimflow.briefs import ParsedBrief
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefSentence
from claimflow.identifiers import without_paths
from claimflow.quantities import Vocabulary
from claimflow.text.folding import fold
from claimflow.text.words import stem

Names = dict[str, str]
"""Names in order, each mapped from its lower-case form to its spelling."""

# The ending of `Aster-70B` and `Aster-based`.
_ENDING = re.compile(r"(?:-[a-z]+|-v?\d[\d.]*[BbKk]?)+$")
_DATES = frozenset({*calendar.month_name, *calendar.day_name})
# A capital that the start of a sentence does not explain.
_PROPER = re.compile(
    r"(?:(?<=[a-z,;] )|(?<=[\u4e00-\u9fff,] )|(?=\w+(?:'s| ?[\u4e00-\u9fff]| \((?:arXiv|http))))"
    r"\b[A-Z][a-z]++(?! [A-Z][a-z])"
)
_MODEL = re.compile(r"([A-Z][A-Za-z0-9.]*)-\d[\d.]*B")
_PRODUCT = re.compile(r"(?![QV])[A-Z]\d")
"""A short product name such as `X2`, but not a quarter or a version."""
LETTERED = re.compile(r"(?:\b[A-Za-z]+ |(?<=[\u4e00-\u9fff]) ?)([A-D])(?![A-Za-z0-9/+-])")
"""A set-up named by a letter, such as `Phone A` or `集群 B`, which is no system."""
_LOWER = re.compile(r"(?<![\w/.-])[a-z]+(?![\w/-]|\.\w)")
_INFLECTED = ("ing", "ion", "ly", "ed", "ies")
_COMMON, _RARE = 0.75, 0.95
"""Rarities: a word below the first is never a name, nor is an acronym below the second."""
_REACH = 12
"""How many sentences back a name is looked for."""


class NamesAround(NamedTuple):
    """The names around a sentence, the nearest first."""

    paragraph: Names
    headings: Names
    section: Names
    """The names that were last spoken of under the same heading."""


class SubjectFinder:
    def __init__(
        self, brief: ParsedBrief, vocabulary: Vocabulary, rarity: Mapping[str, float]
    ) -> None:
        self._vocabulary, self._rarity = vocabulary, rarity
        text = fold("\n".join(sentence.text for sentence in brief.sentences))
        self._proper, self._lower = set(_PROPER.findall(text)), set(_LOWER.findall(text))
        self._models = set(_MODEL.findall(text))
        # The folders of notes are often named after the people who write them.
        folders = (part for path in brief.notes for part in path.lower().split("/")[:-1])
        self._people = {*folders, (brief.author or "").lower()}
        self._labels = {doubt.label for doubt in brief.doubts}
        self._sections = defaultdict(list)
        for sentence in brief.sentences:
            self._sections[sentence.section].append(sentence)
        self.named_in, self._is_name = cache(self._find), cache(self._judge_name)

    def around(self, sentence: BriefSentence, headings: Iterable[str]) -> NamesAround:
        section = self._sections[sentence.section]
        end = bisect_right(section, sentence.line, key=lambda one: one.line)
        before = list(takewhile(lambda s: s is not sentence, section[max(0, end - _REACH) : end]))
        paragraph = [one for one in reversed(before) if one.block == sentence.block]
        return NamesAround(
            self._systems_in(one.text for one in paragraph),
            self._systems_in([*headings, *(one.header for one in paragraph[-1:])]),
            next(filter(None, (self.named_in(one.text) for one in reversed(before))), {}),
        )

    def _systems_in(self, texts: Iterable[str]) -> Names:
        return {n: w for text in texts for n, w in self.systems(self.named_in(text)).items()}

    def systems(self, found: Names) -> Names:
        """The names less engines and models, which systems are tried on; all if none is left."""
        others = {n: w for n, w in found.items() if not (self.is_engine(w) or w in self._models)}
        return others or found

    def is_engine(self, word: str) -> bool:
        return "engine" in map(self._vocabulary.kind, self._vocabulary.terms(word))

    def _find(self, text: str) -> Names:
        """The names of the systems in a text. Models, cards and benchmarks are conditions."""
        plain = LETTERED.sub(" ", without_paths(fold(text)))
        words = ((_ENDING.sub("", w), w) for w in names.WORD.findall(plain) if self._may_name(w))
        return {names.squash(name): name for name, word in words if self._is_name(name, word)}

    def _may_name(self, word: str) -> bool:
        return not (word.isalpha() and word.islower()) or word in self._vocabulary.kinds

    def _judge_name(self, name: str, word: str) -> bool:
        if _PRODUCT.fullmatch(name):
            is_known = self._vocabulary.kind(name.lower()) or self._vocabulary.metrics(name)
            return name not in self._labels and not is_known
        if len(name) < 3 or not name[0].isalpha() or name in _DATES or name.lower() in self._people:
            return False
        tokens = self._vocabulary.tokens(word)
        first = tokens[0]
        if kinds := set(filter(None, map(self._vocabulary.kind, first.terms))):
            return kinds == {"engine"}
        known = CUES.words("names.pronouns", "names.families")
        is_label = name.lower() in self._vocabulary.numbered
        if not name[0].isupper() and (name.islower() or "-" in name):
            return False
        if first.metric or first.cue or is_label or names.is_common(name) or name.lower() in known:
            return False
        lower = name.lower()
        rarity = self._rarity.get(stem(lower), 1)
        if names.is_coined(name):
            return not name.isupper() or (first.terms == (stem(lower),) and rarity > _RARE)
        is_word = rarity < 1 or lower.endswith(_INFLECTED) or lower in self._lower
        is_ordinary = rarity < _COMMON or (is_word and name not in self._proper)
        return not is_ordinary and bool(names.own_name(name))
