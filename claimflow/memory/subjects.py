"""Which systems a sentence of a brief is about."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

from claimflow.briefs import ParsedBrief, names
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.references import FILE_NAME
from claimflow.identifiers import ADDRESS
from claimflow.quantities import Vocabulary
from claimflow.text.folding import fold
from claimflow.text.words import stem

Names = dict[str, str]
"""In order, each in lower case with its spelling."""

# The ending of `Aster's`, `Aster-70B` and `Aster-based`.
_ENDING = re.compile(r"(?:'s|-[a-z]+|-v?\d[\d.]*[BbKk]?)+$")
_DATES = frozenset({*calendar.month_name, *calendar.day_name})
# A capital that the start of a sentence does not explain.
_PROPER = re.compile(
    r"(?:(?<=[a-z,;] )|(?<=[\u4e00-\u9fff,] )|(?=\w+(?:'s| ?[\u4e00-\u9fff]| \((?:arXiv|http))))"
    r"\b[A-Z][a-z]+"
)
_LOWER = re.compile(r"(?<![\w/.-])[a-z]+(?![\w/-]|\.\w)")
_INFLECTED = ("ing", "ion", "ly", "ed", "ies")
_COMMON, _RARE = 0.75, 0.95
"""By its rarity, a word below the first is never a name, and one above the second may well be."""


class Subjects:
    def __init__(
        self, brief: ParsedBrief, vocabulary: Vocabulary, rarity: Mapping[str, float]
    ) -> None:
        self._vocabulary, self._rarity = vocabulary, rarity
        text = fold("\n".join(sentence.text for sentence in brief.sentences))
        self._proper, self._lower = set(_PROPER.findall(text)), set(_LOWER.findall(text))
        # The folders of notes are often named after the people who write them.
        folders = (part for path in brief.notes for part in path.lower().split("/")[:-1])
        self._people = {*folders, (brief.author or "").lower()}
        self._on_line = defaultdict(list)
        for sentence in brief.sentences:
            self._on_line[sentence.line].append(sentence.text)
        self.named_in, self._is_name = cache(self._find), cache(self._judge_name)

    def around(self, line: int, sentence: str, headings: Iterable[str]) -> Names:
        """The names of the sentences before it in its paragraph and of the headings, the nearest
        text first. A sentence that names nothing is about the first."""
        paragraph = self._on_line.get(line, [])
        before = paragraph[: paragraph.index(sentence)] if sentence in paragraph else []
        found = [self.systems(self.named_in(text)) for text in (*before[::-1], *headings)]
        return {name: word for one in found for name, word in one.items()}

    def systems(self, found: Names) -> Names:
        """An engine beside another system is only what that system runs on."""
        return {name: word for name, word in found.items() if not self.is_engine(word)} or found

    def is_engine(self, word: str) -> bool:
        return "engine" in map(self._vocabulary.kind, self._vocabulary.terms(word))

    def _find(self, text: str) -> Names:
        """Models, cards and benchmarks are conditions instead."""
        plain = FILE_NAME.sub(" ", ADDRESS.sub(" ", fold(text)))
        words = ((_ENDING.sub("", word), word) for word in names.WORD.findall(plain))
        return {names.squash(name): name for name, word in words if self._is_name(name, word)}

    def _judge_name(self, name: str, word: str) -> bool:
        if len(name) < 3 or not name[0].isalpha() or name in _DATES or name.lower() in self._people:
            return False
        tokens = list(self._vocabulary.tokens(word))
        first = tokens[0]
        if kinds := set(filter(None, map(self._vocabulary.kind, first.terms))):
            return kinds == {"engine"}
        known = CUES.words("names.pronouns", "names.families")
        if not name[0].isupper() and (name.islower() or "-" in name):
            return False
        if first.metric or names.is_common(name) or name.lower() in known:
            return False
        if names.is_coined(name):
            return not (name.isupper() and (first.cue or first.terms != (stem(name.lower()),)))
        lower = name.lower()
        rarity = self._rarity.get(stem(lower), 1)
        is_word = rarity < _RARE or lower.endswith(_INFLECTED) or lower in self._lower
        is_ordinary = first.cue or rarity < _COMMON or (is_word and name not in self._proper)
        return not is_ordinary and bool(names.own_name(name))
