"""What the acronyms of a text stand for."""

import re

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Za-z][a-z]*")
_UNSPELLED = frozenset({"of", "and", "to", "the", "per", "in", "for", "or", "a"})
_REACH = 70

ACRONYM = re.compile(r"\b[A-Z]{2,6}(?=s?\b)")


def long_form(acronym: re.Match[str]) -> list[str]:
    """The words beside an acronym whose initials spell it, without `of` and the like, or []."""
    text, (start, end), size = acronym.string, acronym.span(), len(acronym[0])
    before = _WORD.findall(text[max(0, start - _REACH) : start])
    after = _WORD.findall(text[end : end + _REACH])
    for skipped in (frozenset(), _UNSPELLED):
        left, right = ([w.lower() for w in side if w not in skipped] for side in (before, after))
        for run in (left[-size:], right[:size], right[1 : size + 1]):
            telling = [word for word in run if word not in _UNSPELLED]
            if "".join(word[0] for word in run) == acronym[0].lower() and len(telling) > 1:
                return telling
    return []
