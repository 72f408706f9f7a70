"""The tokeniser: English words as stems, and Chinese as pairs of characters."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

_TOKEN = re.compile(
    r"""\\[A-Za-z]+ | https?://[!-~]+
      | (?P<latin>[A-Za-z0-9α-ω]++(?:(?:[-_@]|(?<=\d)[.,](?=\d)|/(?=o\b))[A-Za-z0-9]++)*+\+*)
      | (?P<han>[\u4e00-\u9fff]+)""",
    re.VERBOSE,
)
_PART = re.compile(r"\d+(?:\.\d+)?(?:[kmb](?![a-z]))?|[a-z]+(?:/o)?|[α-ω]|\+")
_PLAIN_WORD = re.compile("[a-z][a-z0-9]+")
HAN = re.compile(r"[\u4e00-\u9fff]+")
_PAIR = re.compile(r"(?=([\u4e00-\u9fff]{2}))")
_LONGEST_WORD = 40


class Word(NamedTuple):
    """A word's offset and the keys that match it. `Llama-3-8B` has the whole and each part."""

    start: int
    keys: tuple[str, ...]
    is_name: bool = False


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    if len(word) > _LONGEST_WORD or not word.isalpha():
        return word
    # A stemmer holds state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def words(folded: str) -> Iterator[Word]:
    """The words of a folded text, in order, without TeX commands and addresses."""
    for token in _TOKEN.finditer(folded):
        start, written = token.start(), token[0]
        if token.lastgroup == "latin":
            is_capital = start > 0 and written[0].isupper()
            is_name = is_capital or (len(written) > 1 and written[1:] != written[1:].lower())
            yield Word(start, _latin_keys(written.lower()[:_LONGEST_WORD]), is_name)
        elif token.lastgroup == "han":
            for at in range(max(1, len(written) - 1)):
                yield Word(start + at, (written[at : at + 2],))


def stems(text: str, ignored: Container[str] = ()) -> frozenset[str]:
    """The stems of the Latin words, except single letters, `ignored` words and their plurals."""
    found = _PLAIN_WORD.findall(text.lower())
    return frozenset(
        stem(word) for word in found if not (word in ignored or word.removesuffix("s") in ignored)
    )


def character_pairs(text: str) -> frozenset[str]:
    """The pairs of adjacent Chinese characters, which stand in for words: most words have two."""
    return frozenset(_PAIR.findall(text))


def keys_of(folded: str) -> frozenset[str]:
    return frozenset(key for word in words(folded) for key in word.keys)


@lru_cache(maxsize=65536)
def _latin_keys(word: str) -> tuple[str, ...]:
    parts = [_plain(part) for part in _PART.findall(word.replace(",", ""))]
    whole = ["".join(parts)] if len(parts) > 1 else []
    return tuple(dict.fromkeys(map(stem, (*whole, *parts))))


def _plain(part: str) -> str:
    if part == "w/o":
        return "without"
    return part.rstrip("0").rstrip(".") if "." in part else part
