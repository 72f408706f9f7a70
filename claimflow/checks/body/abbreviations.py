"""Tables abbreviate what briefs spell out."""

import re
from collections.abc import Collection, Sequence

from claimflow.checks.body.words import Word, keys_of, words_of
from claimflow.model import Document
from claimflow.quantities import Vocabulary

LONGEST_ACRONYM = 5

_DEFINED = re.compile(r"\(([A-Z][A-Za-z]{1,5}?)s?%?\)")
_LONG_FORM_WORD = re.compile(r"[A-Za-z]+")
_VOWELS = re.compile(r"(?<=.)[aeiou]")


def definitions(document: Document, vocabulary: Vocabulary) -> dict[str, frozenset[str]]:
    """The keys of `mean absolute error` for a document that writes `(MAE)` after it."""
    defined: dict[str, frozenset[str]] = {}
    texts = {text: None for p in document.passages for text in (p.text, p.locator)}
    for text in texts:
        for found in _DEFINED.finditer(text):
            short = found[1].lower()
            before = text[max(0, found.start() - 80) : found.start()]
            if short not in defined and (long := _long_form(short, before)):
                defined[short] = keys_of(w for w in words_of(long, vocabulary) if w.weight >= 1)
    return defined


def _long_form(short: str, before: str) -> str:
    """The fewest last words that begin with the first letter and hold the others in order."""
    words = _LONG_FORM_WORD.findall(before)[-len(short) - 1 :]
    for start in range(len(words) - 1, -1, -1):
        long = " ".join(words[start:])
        if long[0].lower() == short[0] and _in_order(short, long.lower()):
            return long
    return ""


def _in_order(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def short_forms(
    words: Sequence[Word], labels: Collection[str], vocabulary: Vocabulary
) -> list[set[str]]:
    """For each word, the header words that may abbreviate it, alone or with its neighbours."""
    forms: list[set[str]] = [set() for _ in words]
    spellings = [_in_english(word) for word in words]
    for index, spelling in enumerate(spellings):
        alike = [label for label in labels if spelling and label[0] == spelling[0]]
        forms[index].update(
            label
            for label in alike
            if _shortens(label, spelling) and (label,) not in vocabulary.entries
        )
        for end in range(index + 2, min(index + LONGEST_ACRONYM, len(words)) + 1):
            if len({word.text.isascii() for word in words[index:end]}) > 1:
                break
            acronyms = [label for label in alike if _is_acronym(label, spellings[index:end])]
            for member in forms[index:end]:
                member.update(acronyms)
    return forms


def _in_english(word: Word) -> str:
    spelling = word.text if word.text.isascii() else next(iter(word.terms), "")
    return spelling if spelling.isalpha() and len(spelling) > 2 else ""


def _is_acronym(label: str, words: Sequence[str]) -> bool:
    """The initials, and perhaps one more consonant of the last word."""
    initials = "".join(word[:1] or "-" for word in words)
    rest = label.removeprefix(initials)
    return rest != label and (
        not rest or (len(rest) == 1 and rest in set(words[-1][1:]) - set("aeiou"))
    )


def _shortens(label: str, word: str) -> bool:
    if not 3 <= len(label) < len(word) - 1 or label[0] != word[0]:
        return False
    return word.startswith(label) or (not _VOWELS.search(label) and _in_order(label, word))
