"""Whether the words beside an id name the paper that the id belongs to."""

import re
from enum import Enum, auto
from functools import lru_cache

from rapidfuzz import fuzz

from claimflow.briefs import names
from claimflow.briefs.text import fold_text
from claimflow.model import Paper

_SAME_TITLE = 88
_LONGEST_NICKNAME = 24


class Fit(Enum):
    TITLE = auto()
    """The words are the title, or most of it."""
    NAME = auto()
    """A name that the paper uses, or that is made from its title."""
    WORDS = auto()
    """A description in the paper's own words."""
    SILENT = auto()
    """Nothing that could be compared, such as a Chinese headline."""
    OTHER_WORDS = auto()
    """A plain word or a headline that the paper does not use."""
    OTHER_NAME = auto()
    """A coined name, or a full title, that is not this paper's."""


def fit(words: str, paper: Paper) -> tuple[Fit, str]:
    """How the words fit, and the part of them that decided it."""
    title, text = (
        _plain(paper.title),
        _plain(f"{paper.title}. {paper.abstract} {paper.comment or ''}"),
    )
    if is_title_of(words, paper):
        return Fit.TITLE, words
    name = names.own_name(words)
    if name and (_uses(text, name) or _abbreviates(name, title, text)):
        return Fit.NAME, name
    if names.is_coined(name):
        return Fit.OTHER_NAME, name
    inner = [word for word in names.WORD.findall(words) if names.is_coined(word)]
    if own := [word for word in inner if names.squash(word) == names.squash(names.own_name(title))]:
        return Fit.NAME, own[0]
    lead = names.lead(words)
    phrase = lead if names.telling_words(lead) and not names.is_paper_title(words) else words
    telling = names.telling_words(phrase)
    if not telling:
        return Fit.SILENT, words
    shared = len(telling & names.telling_words(text)) / len(telling)
    if name and names.own_name(title) and ":" in words:
        return Fit.OTHER_NAME, name
    if shared >= (0.7 if names.is_paper_title(words) else 0.5) and not name:
        return Fit.WORDS, phrase
    if names.is_paper_title(words) and shared < 0.5 and len(telling) > 2:
        return Fit.OTHER_NAME, words
    is_name = name or names.is_paper_title(words) or (lead.isascii() and lead.istitle())
    return (Fit.OTHER_WORDS if is_name else Fit.SILENT), name or phrase


def is_title_of(words: str, paper: Paper) -> bool:
    given, title = names.squash(words), names.squash(_plain(paper.title))
    if len(given) < 16 or not title:
        return given == title
    ours, theirs = (names.squash(names.own_name(text)) for text in (words, _plain(paper.title)))
    if ours and theirs and ours != theirs and names.is_coined(names.own_name(words)):
        return False
    return fuzz.partial_ratio(given, title, score_cutoff=_SAME_TITLE) > 0


def is_named_by(name: str, paper: Paper) -> bool:
    """Whether a name is the very one that the paper's title gives."""
    own = names.own_name(_plain(paper.title))
    return is_title_of(name, paper) or (bool(own) and names.squash(own) == names.squash(name))


@lru_cache(maxsize=512)
def _plain(text: str) -> str:
    return " ".join(re.sub(r"\\[a-zA-Z]+|[{}$^\\]", "", fold_text(text)).split())


def _uses(text: str, name: str) -> bool:
    letters = r"[\s_-]?".join(map(re.escape, names.squash(name).removesuffix("s")))
    if re.search(rf"(?<![a-z0-9]){letters}s?(?![a-z0-9+])", text.lower().replace("²", "2")):
        return True
    # `Foo-Bench` and `Foo-v2` are still Foo.
    first = name.partition("-")[0]
    return first != name and names.is_coined(first) and _uses(text, first)


def _abbreviates(name: str, title: str, text: str) -> bool:
    """Whether a name is made of the starts of words, as `LoopLM` is of Looped Language Models."""
    if len(name) > _LONGEST_NICKNAME or name.endswith("+"):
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
