"""Whether the words beside an id name the paper that the id belongs to."""

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from claimflow import names
from claimflow.records import Paper
from claimflow.text import titles
from claimflow.text.folding import strip_markup

_SAME_TITLE = 88
_SHORTEST_FRAGMENT = 20
_LONGEST_NICKNAME = 24
_FEWEST_WORDS = 3


class NameFit(IntEnum):
    """How the words beside an id fit its paper, from the most telling to the least."""

    TITLE = auto()
    """The words are the title, or most of it."""
    INVENTED_TITLE = auto()
    """The paper's name, before a title that is not in the paper's words."""
    NAME = auto()
    """A name that the paper uses, or that is made from its title."""
    OTHER_TITLE = auto()
    """A full title, mostly in other words than the paper's."""
    RIVAL_NAME = auto()
    """A coined name other than the one that the paper gives itself."""
    OTHER_NAME = auto()
    """A coined name that the paper does not use."""
    OWN_WORDS = auto()
    """A title or a headline in the paper's own words."""
    PLAIN_NAME = auto()
    """A capitalised word that the paper does not use. It may be a name, or only a label."""
    SILENT = auto()
    """Nothing that could be compared, such as a Chinese headline."""


class NameMatch(NamedTuple):
    """A fit, and the part of the words that decided it."""

    fit: NameFit
    words: str


def match_name(words: str, paper: Paper) -> NameMatch:
    title = _plain(paper.title)
    text = _plain(f"{paper.title}. {paper.abstract} {paper.comment or ''}")
    name, theirs = names.own_name(words), names.own_name(title)
    is_title = names.is_paper_title(words)
    is_ours = bool(name) and (_uses(text, name) or _abbreviates(name, title, text))
    is_renamed = names.is_coined(name) and names.is_coined(theirs) and not is_ours
    if _is_title(words, title) and not is_renamed:
        return NameMatch(NameFit.TITLE, name or words)
    if ":" in title and names.squash(words) == names.squash(title.partition(":")[0]):
        return NameMatch(NameFit.NAME, words)
    if is_ours and (names.is_coined(name) or name == theirs or not is_title):
        rest = words.partition(name)[2]
        # In lower case, what follows the name is the author's own gloss.
        is_subtitle = is_title and rest.startswith(":") and names.is_capitalised(rest)
        is_invented = is_subtitle and _are_foreign(rest, text, title)
        return (
            NameMatch(NameFit.INVENTED_TITLE, words)
            if is_invented
            else NameMatch(NameFit.NAME, name)
        )
    if theirs and theirs in names.WORD.findall(words) and not is_renamed:
        return NameMatch(NameFit.NAME, theirs)
    if is_title and _are_foreign(words, text, title):
        return NameMatch(NameFit.OTHER_TITLE, words)
    if names.is_coined(name):
        is_named = bool(theirs) or names.is_coined(names.system_name(title, text))
        return NameMatch(NameFit.RIVAL_NAME if is_named else NameFit.OTHER_NAME, name)
    if is_title:
        return NameMatch(NameFit.OWN_WORDS, words)
    return NameMatch(NameFit.PLAIN_NAME if name else NameFit.SILENT, name)


def own_names(paper: Paper) -> list[str]:
    """A paper's title and the name in that title, without case, spaces and hyphens."""
    title = _plain(paper.title)
    return [names.squash(name) for name in (title, names.own_name(title)) if name]


def _are_foreign(words: str, text: str, title: str) -> bool:
    """Whether most telling words of a title are not in the paper, and hardly any in its title."""
    uncommon = " ".join(word for word in names.WORD.findall(words) if not names.is_common(word))
    telling = names.telling_words(uncommon)
    if len(telling) < _FEWEST_WORDS - 1 or len(names.WORD.findall(words)) <= _FEWEST_WORDS:
        return False
    in_text, in_title = (len(telling & names.telling_words(part)) for part in (text, title))
    return 2 * in_text <= len(telling) and 3 * in_title <= len(telling)


def _is_title(words: str, title: str) -> bool:
    given, known = titles.letters(words), titles.letters(title)
    if min(len(given), len(known)) < _SHORTEST_FRAGMENT:
        return given == known
    return fuzz.partial_ratio(given, known, score_cutoff=_SAME_TITLE) > 0


@lru_cache(maxsize=512)
def _plain(text: str) -> str:
    return " ".join(strip_markup(text).text.replace("^", "").split())


def _uses(text: str, name: str) -> bool:
    letters = r"[\s_.-]?".join(map(re.escape, names.squash(name).removesuffix("s")))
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
        return not names.has_coined_name(title) or _spells(letters, tuple(words[1:]), skips=2)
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
