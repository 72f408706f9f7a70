"""The words of a text in a form that holds across its two languages, and how much they tell."""

from collections.abc import Iterable

from claimflow.identifiers import without_paths
from claimflow.matching.lexicon import Lexicon
from claimflow.quantities import Vocabulary
from claimflow.text.folding import fold
from claimflow.text.words import character_pairs, stem

Words = frozenset[str]

_SURE_TRANSLATION = 0.5
_NAME = 0.98
"""The rarity from which a word is taken for a name that stood nearby, and not a translation."""
_PAIR = 0.4
"""The weight of two characters that have no translation. They may not be a word at all."""


class BilingualWords:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._lexicon = vocabulary, lexicon
        self._vague = frozenset(map(stem, vocabulary.vague))

    def words(self, text: str) -> Words:
        """The words of a text as English stems, or as pairs of characters where untranslated."""
        tokens = self._vocabulary.tokens(without_paths(fold(text)))
        terms = {term for token in tokens for term in token.terms}
        unknown = "".join(" " if token.terms or token.cue else token.text for token in tokens)
        terms.update(map(self._translated, character_pairs(unknown)))
        return frozenset(map(stem, terms)) - self._vague

    def _translated(self, pair: str) -> str:
        found = self._lexicon.translations.get(pair, {})
        sure = (w for w in found if found[w] >= _SURE_TRANSLATION and self.weight([w]) < _NAME)
        return max(sure, key=found.__getitem__, default=pair)

    def weight(self, words: Iterable[str]) -> float:
        """The words' total weight by rarity: a rare word counts 1, and `data` a third."""
        return sum(self._lexicon.rarity.get(w, 1) if w.isascii() else _PAIR for w in words)

    def share(self, ours: Words, theirs: Words) -> float:
        """The share of `theirs` that `ours` holds, by weight, in the language where it is most."""
        sides = ({w for w in theirs if w.isascii() is is_english} for is_english in (True, False))
        return max(self.weight(side & ours) / (self.weight(side) or 1) for side in sides)
