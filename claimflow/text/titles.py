"""Which paper, if any, a title means."""

import re
import unicodedata
from collections.abc import Iterable

from claimflow.text.folding import strip_markup

NEARLY_EQUAL = 94
SHORTEST_FRAGMENT = 4
NAME_BREAK = " : "

_WORD = re.compile(r"[^\W_]+\+*|:")
_ACCENT = re.compile(r"[\u0300-\u036f]")


def normalise(title: str) -> str:
    """The title as lower-case words and colons, without accents or markup."""
    shown = strip_markup(title).text if "\\" in title else title
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", shown))
    return " ".join(_WORD.findall(plain.casefold())).strip(": ")


def words(title: str) -> list[str]:
    return normalise(title).replace(NAME_BREAK, " ").split()


def letters(title: str) -> str:
    """The title's words run together, so that no space or hyphen tells two spellings apart."""
    return "".join(words(title))


def best_match(title: str, candidates: Iterable[tuple[str, str]]) -> str | None:
    """The id whose normalised title fits best. Two papers that fit equally are no answer."""
    wanted = normalise(title)
    fits = {paper_id: fit for paper_id, known in candidates if (fit := _fit(wanted, known))}
    best = max(fits.values(), default=0)
    leaders = [paper_id for paper_id, fit in fits.items() if fit == best]
    return leaders[0] if len(leaders) == 1 else None


def _fit(wanted: str, known: str) -> float:
    from rapidfuzz import fuzz

    flat, known_flat = wanted.replace(NAME_BREAK, " "), known.replace(NAME_BREAK, " ")
    if flat.replace(" ", "") == known_flat.replace(" ", ""):
        return 100
    ratio = fuzz.ratio(flat, known_flat, score_cutoff=NEARLY_EQUAL)
    if ratio and _numbers(flat) == _numbers(known_flat) and _same_name(wanted, known):
        return ratio
    name, _, subtitle = known.partition(NAME_BREAK)
    length = flat.count(" ") + 1
    if length >= SHORTEST_FRAGMENT and (flat == subtitle or known_flat.startswith(flat + " ")):
        return 2
    return 1 if subtitle and wanted == name else 0


def _numbers(title: str) -> list[str]:
    """The title's numerals and plus signs, which may be all that sets a sequel apart."""
    return re.findall(r"\d+|\b[ivx]{2,3}\b|\+", title)


def _same_name(wanted: str, known: str) -> bool:
    if NAME_BREAK not in wanted or NAME_BREAK not in known:
        return True
    first, second = (title.partition(NAME_BREAK)[0].replace(" ", "") for title in (wanted, known))
    return first == second
