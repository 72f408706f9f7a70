"""The short forms of a source, so that `exact match` finds the column `EM`, and `recall` `Rec`."""

import re
from collections.abc import Iterable, Iterator, Mapping

from claimflow.matching.windows import Surroundings
from claimflow.text.words import stem

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Za-z][a-z]*")
_SHORT_FORM = re.compile(r"\b[A-Z]{2,6}(?=s?\b)")
_UNSPELLED = frozenset({"of", "and", "to", "the", "per", "in", "for", "or", "a"})
_REACH = 70
_CUTS = (3, 4, 5)

LongForms = Mapping[str, frozenset[str]]


def find_long_forms(texts: Iterable[str]) -> LongForms:
    """By a short form's key, the keys of the words beside it whose initials spell it."""
    found: dict[str, frozenset[str]] = {}
    for text in texts:
        for short in _SHORT_FORM.finditer(text):
            letters = short[0].lower()
            if stem(letters) not in found and (run := _spelling(letters, text, *short.span())):
                found[stem(letters)] = frozenset(map(stem, run))
    return found


def _spelling(letters: str, text: str, start: int, end: int) -> list[str] | None:
    size = len(letters)
    before = _WORD.findall(text.replace("\n", " ")[max(0, start - _REACH) : start])
    after = _WORD.findall(text[end : end + _REACH])
    for skipped in (frozenset(), _UNSPELLED):
        left, right = ([w.lower() for w in side if w not in skipped] for side in (before, after))
        for run in (left[-size:], right[:size], right[1 : size + 1]):
            telling = [word for word in run if word not in _UNSPELLED]
            if "".join(word[0] for word in run) == letters and len(telling) > 1:
                return telling
    return None


def with_other_forms(
    words: Surroundings, long_forms: LongForms, headers: frozenset[str]
) -> Surroundings:
    """A claim's words, and how the source may write them. `headers` are the keys of its tables."""
    windows, strength = dict(words.windows), dict(words.strength)
    for key, bits, weight in _other_forms(words, long_forms, headers):
        strength[key] = max(weight, strength.get(key, float(key in windows)))
        windows[key] = windows.get(key, 0) | bits
    return Surroundings(windows, strength)


def _other_forms(
    words: Surroundings, long_forms: LongForms, headers: frozenset[str]
) -> Iterator[tuple[str, int, float]]:
    for short, long in long_forms.items():
        if short in words.windows:
            yield from ((key, words.windows[short], 1 / len(long)) for key in long)
        said = [key for key in long if key in words.windows]
        if len(said) > len(long) / 2:
            weight = sum(words.strength.get(key, 1) for key in said) / len(long)
            yield short, min((words.windows[key] for key in said), key=int.bit_count), weight
    for key in sorted(filter(str.isalpha, words.windows.keys() - headers)):
        for cut in headers & {key[:size] for size in _CUTS}:
            yield cut, words.windows[key], words.strength.get(key, 1) * len(cut) / max(_CUTS)
