"""The words of the field in Chinese and English, and the terms that they stand for."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import Any, NamedTuple

from claimflow.quantities.quantity import Amount, size_term
from claimflow.text.folding import fold, strip_markup
from claimflow.text.words import stem

_SIZE = re.compile(r"\d{1,4}(?:\.\d{1,3})?[BbMKk]\b", re.ASCII)
# A Chinese character, a size, a word or a mark; and what a hyphen joins to it in a name.
_PIECE = re.compile(
    rf"""
    ( [\u4e00-\u9fff] | {_SIZE.pattern}
    | [A-Z][A-Za-z]*+\ \d{{1,4}}(?:\.\d{{1,2}})?\b(?![.%×])
    | [A-Za-z0-9]++(?:(?<=\d)\.\d++[a-z]?|\.cpp|(?<=[A-Za-z])[-@]\d++(?:\.\d++)?\b)?\+*+
    | -> | [,，;:。、()/→↑↓<>≤≥~≈=&|—·@+]
    ) (?=-([a-z]?[A-Z]{{2}}|[A-Z](?!ache))|)
    """,
    re.VERBOSE | re.ASCII,
)
_END = ""
_FAMILY = re.compile(r"[a-z]{3,}(?=\d)")
_SIZE_TERM = re.compile(r"[\d.]+(bit|b|k)")
_SIZES = {"b": 1e9, "m": 1e6, "k": 1e3}


class Entry(NamedTuple):
    """What a word means: terms, a part in the grammar, a metric, or several of these."""

    terms: tuple[str, ...] = ()
    cue: str = ""
    metric: str = ""


class Token(NamedTuple):
    text: str
    terms: tuple[str, ...] = ()
    cue: str = ""
    metric: str = ""
    is_name: bool = False
    amount: Amount | None = None


class Metric(NamedTuple):
    polarity: int
    within: Mapping[str, int]
    """Each broader metric, and how many steps broader it is."""


def spelling(phrase: str) -> tuple[str, ...]:
    """The key of a phrase: its Latin words in lower case, and its Chinese characters."""
    return tuple(_normal(written) for written, _ in _PIECE.findall(fold(phrase)))


@lru_cache(maxsize=65536)
def _normal(written: str) -> str:
    word = written.lower()
    if not word[0].isalnum():
        return word
    if len(word) > 3 and word[-1] == "s" and (written[-2:] == "Us" or word[-2] not in "sui"):
        word = word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word[:-1]
    return word.replace("-", "").replace(" ", "")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    entries: Mapping[tuple[str, ...], Entry]
    stems: Mapping[str, Entry]
    metric_table: Mapping[str, Metric]
    kinds: Mapping[str, str]
    """The kind of each known name: model, benchmark, hardware and so on."""
    contrasts: Mapping[str, frozenset[str]]
    """The terms that each term excludes, as `prefill` excludes `decode`."""
    decisive: frozenset[str]
    """The terms of `contrasts` that change what a figure is, wherever they stand in its clause."""
    comparisons: Mapping[str, tuple[str, ...]]
    """The cues that a word such as `above` stands for, where no number follows it."""
    numbered: frozenset[str]
    things: frozenset[str]
    """Metrics whose words more often name a thing than measure it, such as `tokens`."""
    vague: frozenset[str]
    """Terms too common to tell two quantities apart."""

    @cached_property
    def _phrases(self) -> dict[str, Any]:
        """The entries of several pieces, as a tree of their keys."""
        tree: dict[str, Any] = {}
        for keys in (keys for keys in self.entries if keys[1:]):
            reduce(lambda branch, key: branch.setdefault(key, {}), (*keys, _END), tree)
        return tree

    @lru_cache(maxsize=4096)
    def terms(self, text: str) -> frozenset[str]:
        """The language-neutral terms of a text. Grammar words and unknown Chinese give none."""
        tokens = self.tokens(strip_markup(text).text)
        return frozenset([term for token in tokens for term in token.terms])

    def metrics(self, text: str) -> tuple[str, ...]:
        tokens = self.tokens(strip_markup(text).text)
        return self.narrowest(token.metric for token in tokens if token.metric)

    def narrowest(self, metrics: Iterable[str]) -> tuple[str, ...]:
        """The metrics in order, without those that another one refines."""
        unique = dict.fromkeys(metrics)
        broader = {wide for metric in unique for wide in self.metric_table[metric].within}
        return tuple(metric for metric in unique if metric not in broader)

    def polarity(self, metric: str | None) -> int:
        """1 if more of the metric is better, -1 if less is, else 0."""
        return self.metric_table[metric].polarity if metric else 0

    def distance(self, narrow: str, broad: str) -> int | None:
        """How many steps the metric `broad` is above `narrow`, or None if it is not above it."""
        return 0 if narrow == broad else self.metric_table[narrow].within.get(broad)

    def related(self, one: str, other: str) -> bool:
        """Whether one metric is the other, or a kind of it."""
        return self.distance(one, other) is not None or self.distance(other, one) is not None

    def any_related(self, ours: Iterable[str], theirs: Iterable[str]) -> bool:
        return any(self.related(*pair) for pair in product(ours, theirs))

    @lru_cache(maxsize=65536)
    def kind(self, term: str) -> str | None:
        """What sort of thing a name or a size is. Two terms of one kind are two things."""
        if term in self.kinds:
            return self.kinds[term]
        if size := _SIZE_TERM.fullmatch(term):
            return size[1]
        family = _FAMILY.match(term)
        return family[0] if family and family[0] in self.kinds else None

    @lru_cache(maxsize=4096)
    def tokens(self, plain: str) -> tuple[Token, ...]:
        """Split plain text by the longest known phrases."""
        pieces = _PIECE.findall(plain.replace("n't", " not"))
        keys = tuple([_normal(written) for written, _ in pieces])
        tokens, start = [], 0
        while start < len(keys):
            end = probe = start + 1
            branch = self._phrases.get(keys[start])
            while branch and probe < len(keys) and (branch := branch.get(keys[probe])):
                probe += 1
                end = probe if _END in branch else end
            tokens.append(self._token(keys[start:end], pieces[end - 1], not start))
            start = end
        return tuple(tokens)

    @lru_cache(maxsize=65536)
    def _token(self, keys: tuple[str, ...], last: tuple[str, str], is_first: bool) -> Token:
        entry, (written, joined) = self.entries.get(keys), last
        if joined and (written.isupper() or (written.istitle() and len(joined) > 1)):
            # It begins a name such as `KV-Relay`.
            terms = entry.terms if entry and not entry.metric else ()
            return Token(keys[-1], terms or (keys[-1],), is_name=True)
        if entry:
            is_name = any(term in self.kinds for term in entry.terms)
            return Token("".join(keys), *entry, is_name=is_name)
        return self._unlisted(written, keys[0], is_first)

    def _unlisted(self, written: str, key: str, is_first: bool) -> Token:
        if not key.isascii() or not key[0].isalnum():
            return Token(key)
        if len(key) == 1:
            return Token(key, (key,) if written.isupper() else ())
        if key[0].isdigit():
            if _SIZE.fullmatch(written):
                key = size_term(float(written[:-1]) * _SIZES[written[-1].lower()])
            return Token(key, (key,), is_name=True)
        if "@" in key and (entry := self.entries.get((key.partition("@")[0],))):
            return Token(key, (*entry.terms, key), metric=entry.metric)
        if not key.isalpha():
            family = _FAMILY.match(key)
            return Token(key, (key, family[0]) if family else (key,), is_name=True)
        if entry := self.stems.get(stem(key)):
            return Token(key, *entry)
        return Token(key, (stem(key),), is_name=not written[is_first:].islower())
