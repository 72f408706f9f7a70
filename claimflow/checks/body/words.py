"""Text as words that can be matched however they are spelt.

The vocabulary's terms are too coarse for tables, where `M` and `L`, or `r = 4` and `r = 8`,
are all that tells two rows apart.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise

from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.folding import strip_markup
from claimflow.quantities.quantity import size_term
from claimflow.quantities.vocabulary import Token, stem

PART = 0.2
MINOR = 0.5
VAGUE = 0.3
NAME = 1.4
# The one word that every way of saying that something is left out becomes.
WITHOUT = "lacking"

_BEFORE_NUMBER = re.compile(r"(?<=[A-Za-z]) (?=\d)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_PART = re.compile(r"\d+(?:\.\d+)?(?:[kmb](?![a-z]{2}))?|[a-z]+")
_CAPITALISED = re.compile(
    r"(?:(?<=[^.:!?] )|(?<=[\u4e00-\u9fff，]))[A-Z][a-z]{2,}|^[A-Z][a-z]{2,}(?= ?[\u4e00-\u9fff])"
)
_ARTICLE = re.compile(r"(?<![\w(-])a (?=\w)|^A (?=[a-z])|['’]s\b")
_GREEK = re.compile(r"[α-ωΔΘ]")
# Vague in prose, but often all that tells two headers apart.
_RANKS = frozenset({"base", "large", "baseline", "high", "low"})
_MEANINGFUL_CUES = frozenset({"up", "down", "better", "worse", "up_to"})
_WITHOUT = re.compile(
    r"\bw/o\b|\b(?:without|no(?!\.))\b|不[使启]?[用开做加带经]启?|未[经使启]?用?|没有|无(?!法)",
    re.I,
)
_LEFT_OUT = re.compile(
    r"(?=\b(?:skip|omit|disabl|remov|ablat)|去掉|去除|移除|跳过|省去|关闭|禁用)", re.I
)


@dataclass(frozen=True)
class Word:
    text: str
    keys: frozenset[str]
    """It matches any word that shares one of these."""
    weight: float = 1.0
    is_name: bool = False
    optional: bool = False
    """It counts where it is found, and is not missed where it is not."""
    terms: tuple[str, ...] = ()
    """Those of the token that it comes from."""
    numbered: tuple[str, str] | None = None
    """The two parts of a pair such as `level 2`."""

    @property
    def is_number(self) -> bool:
        return self.text[:1].isdigit()


@lru_cache(maxsize=16384)
def label_words(text: str, vocabulary: Vocabulary) -> tuple[Word, ...]:
    return tuple(words_of(text, vocabulary))


def keys_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset(key for word in words for key in word.keys)


def with_plain_numbers(text: str, quantities: Sequence[Quantity], offset: int = 0) -> str:
    """Spell `四`, `four` and `650 亿` as a table would."""
    pieces, position = [], 0
    for quantity in sorted(quantities, key=lambda quantity: quantity.start):
        if quantity.dimension == "number" and not quantity.is_range:
            pieces += [text[position : quantity.start - offset], f" {size_term(quantity.value)} "]
            position = quantity.end - offset
    return "".join(pieces) + text[position:]


def words_of(text: str, vocabulary: Vocabulary) -> list[Word]:
    plain = _ARTICLE.sub(" ", _THOUSANDS.sub("", strip_markup(text).text))
    proper = {found.lower() for found in _CAPITALISED.findall(plain)}
    plain = _GREEK.sub(_greek_name, plain)
    for pattern in (_WITHOUT, _LEFT_OUT):
        plain = pattern.sub(f" ; {WITHOUT} ; ", plain)
    tokens = list(vocabulary.tokens(_BEFORE_NUMBER.sub("  ", plain)))
    words = [word for token in tokens for word in _words(token, proper, vocabulary)]
    return [*_joined(words), *_unlisted_chinese(tokens)]


def _greek_name(letter: re.Match[str]) -> str:
    return f" {unicodedata.name(letter[0]).split()[-1].lower()} "


def _words(token: Token, proper: set[str], vocabulary: Vocabulary) -> Iterator[Word]:
    text, terms = token.text, token.terms
    parts = _PART.findall(text) if text.isascii() else []
    if len(parts) > 1 and any(part[0].isdigit() for part in parts):
        yield Word(text, frozenset({text, *terms[:1]}), NAME, is_name=True, terms=terms)
        for part in parts:
            keys = {*_number_keys(part), *vocabulary.terms(part), *terms[1:] * (part == parts[0])}
            yield Word(part, frozenset({part, *keys}), PART, optional=True, terms=terms)
    elif parts and text[0].isdigit():
        yield Word(text, frozenset(_number_keys(parts[0])), is_name=token.is_name, terms=terms)
    elif terms:
        is_name = token.is_name or (text in proper and not token.metric and not token.cue)
        is_vague = vocabulary.vague.issuperset(terms) and _RANKS.isdisjoint(terms)
        weight = NAME if is_name else VAGUE if is_vague else 1.0
        keys = {
            *terms,
            *_parts(terms, vocabulary),
            *([token.cue] if token.cue in _MEANINGFUL_CUES else ()),
        }
        yield Word(text, frozenset(keys | {text, stem(text)}), weight, is_name, terms=terms)
    elif token.cue in _MEANINGFUL_CUES and text.isalpha():
        yield Word(text, frozenset({token.cue, stem(text)}), VAGUE, optional=True)
    elif parts and len(text) == 1:
        yield Word(text, frozenset({text}), MINOR, optional=bool(token.cue))


def _parts(terms: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """A header says `Win` for a win rate."""
    rates = (term.removesuffix("_rate") for term in terms if term.endswith("_rate"))
    return set(rates) - vocabulary.vague


def _number_keys(text: str) -> set[str]:
    if not text[0].isdigit():
        return set()
    size = {"k": 1e3, "m": 1e6, "b": 1e9}.get(text[-1], 1)
    return {text, size_term(float(text.rstrip("kmb")) * size)}


def _joined(words: list[Word]) -> list[Word]:
    """`Fine Tune` matches `FineTune`, and the 2 of `level 2` matches best after `level`."""
    extra: list[set[str]] = [set() for _ in words]
    numbered = []
    for index, (first, second) in enumerate(pairwise(words)):
        of_one_token = bool(first.terms) and first.terms == second.terms
        number, noun = (first, second) if first.is_number else (second, first)
        if noun.is_number or (of_one_token and not first.optional):
            continue
        if number.is_number:
            keys = frozenset(f"{key}#{digits}" for key in noun.keys for digits in number.keys)
            weight = min(first.weight, second.weight, MINOR) if of_one_token else MINOR
            terms = first.terms + second.terms
            pair = Word(f"{noun.text}#{number.text}", keys, weight, optional=True, terms=terms)
            parts = (noun.text, number.text) if noun is first else None
            numbered.append(replace(pair, numbered=parts))
        if not of_one_token:
            for keys_of_word in extra[index : index + 2]:
                keys_of_word.add(first.text + second.text)
    return [replace(w, keys=w.keys | keys) for w, keys in zip(words, extra, strict=True)] + numbered


def _unlisted_chinese(tokens: list[Token]) -> Iterator[Word]:
    """Chinese that the vocabulary lacks can still match a Chinese page, by pairs of characters."""
    for unlisted, run in groupby(tokens, key=_is_unlisted_character):
        text = "".join(token.text for token in run)
        if unlisted and len(text) > 1:
            pairs = frozenset(first + second for first, second in pairwise(text))
            yield Word(text, pairs, min(len(text) / 2, NAME))


def _is_unlisted_character(token: Token) -> bool:
    return not (token.terms or token.cue or token.text.isascii()) and token.text.isalpha()
