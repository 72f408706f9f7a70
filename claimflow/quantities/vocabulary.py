"""The words of the field in Chinese and English, and the terms that they stand for."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from claimflow.quantities.quantity import Amount, size_term
from claimflow.text.folding import fold, strip_markup
from claimflow.text.words import stem

_PIECE = re.compile(
    r"""
      (?P<han>[\u4e00-\u9fff]+)
    | (?P<size>\d{1,4}(?:\.\d{1,3})?)(?P<suffix>[BbMKk])\b
    | (?P<latin>[A-Z][A-Za-z]*+\ \d{1,4}(?:\.\d{1,2})?\b(?![.%×])
        | [A-Za-z0-9]++(?:(?<=\d)\.\d++[a-z]?|\.cpp|(?<=[A-Za-z])[-@]\d++(?:\.\d++)?\b)?\+*+)
    | (?P<mark>->|[,，;:。、()/→↑↓<>≤≥~≈=&|—·@+])
    """,
    re.VERBOSE | re.ASCII,
)
_FAMILY = re.compile(r"[a-z]{3,}(?=\d)")
_REST_OF_NAME = re.compile(r"-(?:(?P<acronym>[a-z]?[A-Z]{2})|[A-Z](?!ache))")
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
    pieces = _PIECE.finditer(fold(phrase))
    return tuple(_normal(written) for piece in pieces for written in _units(piece))


def _units(piece: re.Match[str]) -> Iterable[str]:
    return piece["han"] or (piece[0],)


def _split(plain: str) -> tuple[list[str], set[int]]:
    """Words and characters, and the places of those that begin a name such as `KV-Relay`."""
    written: list[str] = []
    prefixes = set()
    for piece in _PIECE.finditer(plain):
        written += _units(piece)
        rest = _REST_OF_NAME.match(plain, piece.end())
        if rest and (piece[0].isupper() or (piece[0].istitle() and rest["acronym"])):
            prefixes.add(len(written) - 1)
    return written, prefixes


@lru_cache(maxsize=65536)
def _normal(written: str) -> str:
    word = written.lower()
    if not word[0].isalnum():
        return word
    if len(word) > 3 and word[-1] == "s" and (written[-2:] == "Us" or word[-2] not in "sui"):
        word = word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else word[:-1]
    return word.replace("-", "").replace(" ", "")


@lru_cache(maxsize=4096)
def _terms(vocabulary: "Vocabulary", text: str) -> frozenset[str]:
    tokens = vocabulary.tokens(strip_markup(text).text)
    return frozenset(term for token in tokens for term in token.terms)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    entries: Mapping[tuple[str, ...], Entry]
    stems: Mapping[str, Entry]
    metric_table: Mapping[str, Metric]
    kinds: Mapping[str, str]
    """The kind of each known name: model, benchmark, hardware and so on."""
    contrasts: Mapping[str, frozenset[str]]
    """The terms that each term excludes, as `prefill` excludes `decode`."""
    numbered: frozenset[str]
    things: frozenset[str]
    """Metrics whose words more often name a thing than measure it, such as `tokens`."""
    vague: frozenset[str]
    """Terms too common to tell two quantities apart."""
    _prefixes: set[tuple[str, ...]] = field(default_factory=set, repr=False)

    def __post_init__(self) -> None:
        self._prefixes.update(key[:end] for key in self.entries for end in range(1, len(key) + 1))

    def terms(self, text: str) -> frozenset[str]:
        """The language-neutral terms of a text. Grammar words and unknown Chinese give none."""
        return _terms(self, text)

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
        """How many steps `broad` is above `narrow`, if it is."""
        return 0 if narrow == broad else self.metric_table[narrow].within.get(broad)

    def related(self, one: str, other: str) -> bool:
        """Whether one metric is the other, or a kind of it."""
        return self.distance(one, other) is not None or self.distance(other, one) is not None

    def kind(self, term: str) -> str | None:
        """What sort of thing a name or a size is. Two terms of one kind are two things."""
        if term in self.kinds:
            return self.kinds[term]
        if size := _SIZE_TERM.fullmatch(term):
            return size[1]
        family = _FAMILY.match(term)
        return family[0] if family and family[0] in self.kinds else None

    def tokens(self, plain: str) -> Iterator[Token]:
        """Split plain text by the longest known phrases."""
        written, name_prefixes = _split(plain)
        keys = tuple(map(_normal, written))
        start = 0
        while start < len(keys):
            end = probe = start + 1
            while probe <= len(keys) and keys[start:probe] in self._prefixes:
                if keys[start:probe] in self.entries:
                    end = probe
                probe += 1
            entry = self.entries.get(keys[start:end])
            if end - 1 in name_prefixes:
                terms = entry.terms if entry and not entry.metric else ()
                yield Token(keys[end - 1], terms or (keys[end - 1],), is_name=True)
            elif entry:
                is_name = any(term in self.kinds for term in entry.terms)
                yield Token("".join(keys[start:end]), *entry, is_name=is_name)
            else:
                yield self._unlisted(written[start], keys[start], is_first=start == 0)
            start = end

    def _unlisted(self, written: str, key: str, is_first: bool) -> Token:
        if not key.isascii() or not key[0].isalnum():
            return Token(key)
        if len(key) == 1:
            return Token(key, (key,) if written.isupper() else ())
        if key[0].isdigit():
            size = _PIECE.fullmatch(written)
            if size and size["size"]:
                key = size_term(float(size["size"]) * _SIZES[size["suffix"].lower()])
            return Token(key, (key,), is_name=True)
        if "@" in key and (entry := self.entries.get((key.partition("@")[0],))):
            return Token(key, (*entry.terms, key), metric=entry.metric)
        if not key.isalpha():
            family = _FAMILY.match(key)
            return Token(key, (key, family[0]) if family else (key,), is_name=True)
        if entry := self.stems.get(stem(key)):
            return Token(key, *entry)
        return Token(key, (stem(key),), is_name=not written[is_first:].islower())
