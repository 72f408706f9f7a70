"""When a feature first appears in release notes."""

from collections.abc import Iterable
from dataclasses import dataclass

from claimflow.flags.cues import CUES
from claimflow.flags.releases import ReleaseNote, TaggedRelease, notes_of
from claimflow.flags.words import chinese_runs, word_lists
from claimflow.quantities import Vocabulary
from claimflow.text.words import stems

_PREFIX = 4


@dataclass(frozen=True)
class Feature:
    """A feature to find in release notes. A line mentions it by holding all its words and terms.

    `exact` is false where such a line may be about something else: the feature is a single
    common word, or part of its Chinese could not be translated.
    """

    name: str
    words: frozenset[str]
    terms: frozenset[str]
    exact: bool

    def __bool__(self) -> bool:
        return bool(self.words or self.terms)

    def first_in(
        self, entries: Iterable[TaggedRelease], vocabulary: Vocabulary
    ) -> ReleaseNote | None:
        return next((n for n in notes_of(entries) if self._is_in(n.text, vocabulary)), None)

    def _is_in(self, line: str, vocabulary: Vocabulary) -> bool:
        lower = line.lower()
        if not self or not all(word[:-1][:_PREFIX] in lower for word in self.words):
            return False
        if not self.words <= stems(line) or CUES.says("version.promise", line):
            return False
        return not self.terms or self.terms <= vocabulary.terms(line)


def read_feature(name: str, vocabulary: Vocabulary) -> Feature:
    words = stems(name, word_lists("grammar", "padding"))
    tokens = vocabulary.tokens(" ".join(chinese_runs(name)))
    terms = frozenset(term for token in tokens for term in token.terms)
    telling = len(words | terms) > 1 or not name[1:].islower()
    return Feature(name, words, terms, telling and all(token.terms for token in tokens))


def unqualified(feature: Feature, vocabulary: Vocabulary) -> Feature:
    """The feature without its qualifier: `paged attention` of `paged attention for encoders`."""
    return read_feature(
        CUES.pattern("feature.qualifier").split(feature.name)[0].strip(), vocabulary
    )
