"""The words and names of a text that carry its meaning."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from claimflow.flags.cues import data
from claimflow.names import WORD
from claimflow.quantities import Vocabulary, load_vocabulary
from claimflow.text.words import HAN, stem

_SECOND_WORD = re.compile(r" ([A-Z][a-z]+)(?![A-Za-z\d-]| [A-Z])")
_GLOSSARY = Path(__file__).parent / "data" / "glossary.toml"


def vocabulary_of_doubts(extra: Sequence[Path]) -> Vocabulary:
    return load_vocabulary([_GLOSSARY, *extra])


@cache
def word_lists(*lists: str) -> frozenset[str]:
    return frozenset(word for name in lists for word in data("words")[name].split())


@cache
def _routine_chinese() -> re.Pattern[str]:
    return re.compile("|".join(sorted(data("words")["chinese"], key=len, reverse=True)))


def telling_terms(text: str, vocabulary: Vocabulary) -> frozenset[str]:
    """The language-neutral terms of a text, less numbers and those that any doubt may hold."""
    terms = vocabulary.terms(text) - _routine_terms(vocabulary)
    return frozenset(term for term in terms if not term.lstrip("v")[:1].isdigit())


@cache
def _routine_terms(vocabulary: Vocabulary) -> frozenset[str]:
    words = [*word_lists("grammar", "routine"), *data("words")["chinese"]]
    return vocabulary.terms(", ".join(words))


def chinese_runs(text: str) -> list[str]:
    """The stretches of Chinese that are left between routine words."""
    return HAN.findall(_routine_chinese().sub(" ", text))


def is_chinese(text: str) -> bool:
    return sum(map(len, HAN.findall(text))) > len(WORD.findall(text)) / 3


def is_plain(word: str) -> bool:
    return word.lower() in word_lists("grammar", "routine", "verbs")


def find_names(text: str, vocabulary: Vocabulary) -> Iterator[re.Match[str]]:
    """Words with a capital that are neither everyday words nor terms of the field."""
    for match in WORD.finditer(text):
        word = match[0]
        head = re.split("[-']", word)[0]
        if len(word) < 2 or head == "I" or word[0].isdigit() or word.islower() or is_plain(head):
            continue
        first = vocabulary.tokens(head)[0]
        is_listed = (head.lower(),) in vocabulary.entries or stem(head.lower()) in vocabulary.stems
        is_term = (first.terms or first.cue) and not first.is_name and is_listed
        if not is_term:
            yield match


def in_full(name: re.Match[str]) -> str:
    """A name with any second word, as in `Larch Serve`, but not within a title in capitals."""
    second = _SECOND_WORD.match(name.string, name.end())
    return f"{name[0]} {second[1]}" if second and not is_plain(second[1]) else name[0]
