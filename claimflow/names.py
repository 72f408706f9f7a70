"""Telling a work's name or title from the words around it."""

import re
from functools import lru_cache

from claimflow.cues import Cues
from claimflow.text.sentences import sentences
from claimflow.text.words import HAN, character_pairs, stems

CUES = Cues("briefs")
WORD = re.compile(
    r"(?:[A-Za-rt-z0-9]|(?<![A-Za-z]')s)[A-Za-z0-9²³]*(?:(?:[-_.]|'(?!s\b))[A-Za-z0-9²³]+)*"
    r"(?:\+\+|(?<=[A-Za-z])\+(?!\w))?"
)
"""A Latin word or name, such as `Llama-3.1-8B` or `HERON++`, without the `'s` of an owner."""
_INTRODUCED = re.compile(rf"(?i:{CUES.source('names.introducing')}) ({WORD.pattern})([,:]?)")
_LEAD_END = re.compile(r":|\s[-–]\s|[—(|·,;。]|\.\s|\s{2}")
_NOT_OF_A_NAME = re.compile(r"[^\w+/]|_")
_FUNCTION_CHARACTERS = re.compile("[的了于在自已是到我们从把将]")
_SMALL_WORD = 4


@lru_cache(maxsize=4096)
def squash(name: str) -> str:
    """A name without its case, spaces and hyphens."""
    return _NOT_OF_A_NAME.sub("", name.lower().replace("²", "2").replace("³", "3"))


@lru_cache(maxsize=4096)
def is_common(word: str) -> bool:
    """Whether a word is common in the field: an acronym, engine, lab, venue, model or GPU."""
    lower = word.lower()
    common = CUES.words("names.common", "names.labs")
    family = re.match(r"([a-z]+)-?[rvk]?[0-9]", lower)
    if family and family[1] in CUES.words("names.families", "names.common"):
        return True
    if lower in common or lower.removesuffix("s") in common:
        return True
    # GPU-aware is an adjective, and Q-KV is a name.
    first, *rest = word.split("-")
    return bool(rest) and first.lower() in common and all(part.islower() for part in rest)


@lru_cache(maxsize=4096)
def is_coined(word: str) -> bool:
    """Whether a word is spelt as only a made-up name is: `FooKV`, `HERON++`, `Q-KV`."""
    if len(word) < 3 or not word[0].isalpha() or is_common(word):
        return False
    first, *rest = word.split("-")
    if rest and all(part.islower() for part in rest):
        return False
    return word.endswith("+") or any(re.search(r".[A-Z]|[A-Za-z][0-9]", p) for p in (first, *rest))


def with_capitals(text: str) -> list[str]:
    """The words of a text that may be names, since they have a capital."""
    return [word for word in WORD.findall(text) if word[1:] and word != word.lower()]


def lead(title: str) -> str:
    """A title up to its first colon, dash or bracket."""
    return _LEAD_END.split(title.strip(' "“《「[【'), maxsplit=1)[0].strip(' "”》」]】')


@lru_cache(maxsize=4096)
def own_name(title: str) -> str:
    """The one-word name with which a title or a heading opens, if it has one."""
    opening = lead(title)
    word = WORD.match(opening)
    if not word:
        return ""
    rest = opening[word.end() :].strip()
    alone = not rest or HAN.match(rest)
    proper = word[0][0].isupper() and len(word[0]) > 2 and not is_common(word[0])
    plain = word[0].lower() in CUES.words("names.generic") or CUES.pattern(
        "link_words",
        "source_labels",
        "recaps",
        "sections",
        "metadata",
        "opinions",
        "findings",
        "doubts",
    ).fullmatch(word[0])
    return word[0] if not plain and (is_coined(word[0]) or (alone and proper)) else ""


def has_coined_name(title: str) -> bool:
    return is_coined(own_name(title))


def system_name(title: str, abstract: str) -> str:
    """What a paper calls its own system, or "". `Less Memory:` opens a title, and names nothing."""
    opening = lead(title)
    is_used = opening != title.strip() and len(opening.split()) < 3 and opening in abstract
    introduced = (
        name
        for name, mark in _INTRODUCED.findall(abstract)
        if is_coined(name) or (mark and name[0].isupper())
    )
    return own_name(title) or (opening if is_used else next(introduced, ""))


def is_byline(text: str) -> bool:
    """Whether a text is a list of authors or of their institutes."""
    parts = text.split(",")
    return len(parts) > 1 and ":" not in text and all(len(p.split()) in (2, 3) for p in parts)


@lru_cache(maxsize=4096)
def is_paper_title(text: str) -> bool:
    """Whether words are capitalised and long enough to be an English paper's title."""
    words = WORD.findall(text)
    if len(words) < 4 or len(text) > 250 or HAN.search(text) or text.count(",") > 3:
        return False
    if len(sentences(text)) > 1 and text.endswith("."):
        return False
    if is_byline(text):
        return False
    return is_capitalised(text) or (
        text.count(":") == 1 and len(words) > 5 and bool(own_name(text) or len(words) > 9)
    )


def is_capitalised(text: str) -> bool:
    long = [word for word in WORD.findall(text) if len(word) > _SMALL_WORD]
    return sum(not word.islower() for word in long) >= 0.75 * len(long) > 0


def telling_words(text: str) -> frozenset[str]:
    """The stems of the Latin words that could tell one paper from another."""
    return stems(text, CUES.words("names.generic"))


def content_words(text: str) -> frozenset[str]:
    """English stems and pairs of Chinese characters, by which a clause is known when repeated."""
    pairs = character_pairs(_FUNCTION_CHARACTERS.sub(" ", text))
    return frozenset({*pairs, *(word for word in telling_words(text) if len(word) > 2)})


def share_most(ours: frozenset[str], theirs: frozenset[str], fewest: int) -> bool:
    """Whether two sets share at least `fewest` words, and 60% of the smaller set."""
    return len(ours & theirs) >= max(fewest, 0.6 * min(len(ours), len(theirs)))
