"""The short forms of a source, so that `exact match` finds the column `EM`, and `recall` `Rec`."""

from collections.abc import Iterable, Iterator, Mapping

from claimflow.matching.windows import Surroundings, in_order
from claimflow.text.acronyms import ACRONYM, long_form
from claimflow.text.words import stem

_CUTS = (3, 4, 5)

LongForms = Mapping[str, frozenset[str]]


def find_long_forms(texts: Iterable[str]) -> LongForms:
    """For the key of each acronym in the texts, the keys of the words that it stands for."""
    found: dict[str, frozenset[str]] = {}
    for text in texts:
        for short in ACRONYM.finditer(text):
            key = stem(short[0].lower())
            if key not in found and (words := long_form(short)):
                found[key] = frozenset(map(stem, words))
    return found


def with_other_forms(
    words: Surroundings, long_forms: LongForms, headers: frozenset[str]
) -> Surroundings:
    """A claim's words, with the source's long and short forms. `headers` are its tables' keys."""
    windows, strength = dict(words.windows), dict(words.strength)
    for key, bits, weight in _other_forms(words, long_forms, headers):
        strength[key] = max(weight, strength.get(key, float(key in windows)))
        windows[key] = windows.get(key, 0) | bits
    return Surroundings(in_order(windows), strength)


def _other_forms(
    words: Surroundings, long_forms: LongForms, headers: frozenset[str]
) -> Iterator[tuple[str, int, float]]:
    for short, long in long_forms.items():
        if short in words.windows:
            yield from ((key, words.windows[short], 1 / len(long)) for key in long)
        said = sorted(long & words.windows.keys())
        if len(said) > len(long) / 2:
            weight = sum(words.strength.get(key, 1) for key in said) / len(long)
            yield short, min((words.windows[key] for key in said), key=int.bit_count), weight
    for key in sorted(filter(str.isalpha, words.windows.keys() - headers)) if headers else ():
        for cut in headers & {key[:size] for size in _CUTS}:
            yield cut, words.windows[key], words.strength.get(key, 1) * len(cut) / max(_CUTS)
