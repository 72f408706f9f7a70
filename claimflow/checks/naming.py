"""Whether the words beside an id name the paper that the id belongs to."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from claimflow.briefs import cues, names
from claimflow.briefs.text import fold_text
from claimflow.model import Paper

_INTRODUCED = re.compile(rf"(?i:{cues.source('names.introducing')}) ({names.WORD.pattern})")
_SAME_TITLE = 88
_SHORTEST_FRAGMENT = 20
_LONGEST_NICKNAME = 24


class Fit(IntEnum):
    """From the most telling to the least."""

    TITLE = auto()
    """The words are the title, or most of it."""
    NAME = auto()
    """A name that the paper uses, or that is made from its title."""
    RIVAL_NAME = auto()
    """Another name than the one that the paper gives itself."""
    OTHER_NAME = auto()
    """A coined name, or a full title, that the paper does not use."""
    WORDS = auto()
    """A description in the paper's own words."""
    OTHER_WORDS = auto()
    """A plain name or a headline, mostly in other words than the paper's."""
    SOME_WORDS = auto()
    SILENT = auto()
    """Nothing that could be compared, such as a Chinese headline."""


class Naming(NamedTuple):
    """`words` are the part that decided the fit."""

    fit: Fit
    words: str


def fit(words: str, paper: Paper) -> Naming:
    title = _plain(paper.title)
    text = _plain(f"{paper.title}. {paper.abstract} {paper.comment or ''}")
    name, theirs = names.own_name(words), names.own_name(title)
    if name and (_uses(text, name) or _abbreviates(name, title, text)):
        return Naming(Fit.TITLE if _is_title(words, title) else Fit.NAME, name)
    if name and theirs and (names.is_coined(name) or names.lead(words) == name):
        return Naming(Fit.RIVAL_NAME, name)
    if _is_title(words, title):
        return Naming(Fit.TITLE, words)
    if names.is_coined(name):
        named = any(map(names.is_coined, _INTRODUCED.findall(text)))
        return Naming(Fit.RIVAL_NAME if named else Fit.OTHER_NAME, name)
    if theirs and theirs in names.WORD.findall(words):
        return Naming(Fit.NAME, theirs)
    return _by_words(name or (words if names.is_paper_title(words) else names.lead(words)), text)


def own_names(paper: Paper) -> list[str]:
    """The title and the name in it, squashed."""
    title = _plain(paper.title)
    return [names.squash(name) for name in (title, names.own_name(title)) if name]


def _by_words(phrase: str, text: str) -> Naming:
    latin = names.LATIN_PHRASE.match(phrase)
    phrase = phrase if names.is_paper_title(phrase) or not latin else latin[0]
    uncommon = [word for word in names.WORD.findall(phrase) if not names.is_common(word)]
    telling = names.telling_words(" ".join(uncommon))
    if not telling or not latin:
        return Naming(Fit.SILENT, phrase)
    shared = len(telling & names.telling_words(text)) / len(telling)
    if shared > 0.75:
        return Naming(Fit.WORDS, phrase)
    capitalised = all(len(word) < 4 or not word.islower() for word in phrase.split())
    if names.is_paper_title(phrase) and len(telling) > 3:
        return Naming(Fit.OTHER_NAME if shared < 0.5 else Fit.OTHER_WORDS, phrase)
    return Naming(Fit.OTHER_WORDS if capitalised and shared < 0.5 else Fit.SOME_WORDS, phrase)


def _is_title(words: str, title: str) -> bool:
    given, known = names.squash(words), names.squash(title)
    if min(len(given), len(known)) < _SHORTEST_FRAGMENT:
        return given == known
    return fuzz.partial_ratio(given, known, score_cutoff=_SAME_TITLE) > 0


@lru_cache(maxsize=512)
def _plain(text: str) -> str:
    return " ".join(re.sub(r"\\[a-zA-Z]+|[{}$^\\]", "", fold_text(text)).split())


def _uses(text: str, name: str) -> bool:
    letters = r"[\s_-]?".join(map(re.escape, names.squash(name).removesuffix("s")))
    if re.search(rf"(?<![a-z0-9]){letters}s?(?![a-z0-9+])", text.lower().replace("²", "2")):
        return True
    # `Foo-Bench` and `Foo-v2` are still Foo.
    first = name.partition("-")[0]
    return first != name and names.is_coined(first) and not first.isupper() and _uses(text, first)


def _abbreviates(name: str, title: str, text: str) -> bool:
    """Whether a name is made of the starts of words, as `TideBatch` is of Tide-Aware Batching."""
    if len(name) > _LONGEST_NICKNAME or name.endswith("+") or not names.is_coined(name):
        return False
    letters = names.squash(name).removesuffix("s")
    words = re.findall(r"[a-z0-9]+", title.lower())[:30]
    if _spells(letters, tuple(words), skips=len(words) if len(letters) > 4 else 1):
        return not names.is_coined(names.own_name(title)) or _spells(
            letters, tuple(words[1:]), skips=2
        )
    initials = "".join(word[0] for word in re.findall(r"[a-z0-9]+", text.lower()))
    return name.isupper() and len(letters) > 3 and letters in initials


@lru_cache(maxsize=4096)
def _spells(letters: str, words: tuple[str, ...], skips: int, started: bool = False) -> bool:
    if not letters:
        return True
    if not words:
        return False
    lengths = (n for n in range(1, len(letters) + 1) if words[0].startswith(letters[:n]))
    if any(_spells(letters[n:], words[1:], skips, True) for n in lengths):
        return True
    free = not started or len(words[0]) < 4
    return (free or skips > 0) and _spells(letters, words[1:], skips - (not free), started)
