"""Sources that a brief names without an address: `Acme Labs measured …`, `据 Acme`."""

import re
from collections.abc import Iterator

from claimflow import names
from claimflow.briefs.cues import CUES
from claimflow.cues import Cues

SPEAKERS = Cues("speakers")
_CAPITALISED = r"[A-Z](?:[\w&-]|\.(?=\w))*+"
_NAME = re.compile(rf"(?<![\w./-]){_CAPITALISED}(?: {_CAPITALISED}){{0,3}}", re.ASCII)
_BEFORE_THE_VERB = re.compile(r" ?(?:20\d\d)?\s*(?:\([^()]{0,30}\))?\s*(?:[a-z]+ly )?")
_ARTICLE = re.compile("the")
_SITE = re.compile(
    r"(?<![\w./-])[a-z][a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|ai|io|org|net|dev|cn|example)\b"
)
_LEAD = SPEAKERS.source("chinese_lead")
# A Chinese name shows only by its ending, or by the verb of reporting after it.
_CHINESE = re.compile(
    rf"(?:^|(?<![\u4e00-\u9fff])|{_LEAD})((?:(?!{_LEAD})[\u4e00-\u9fff]){{2,7}}?"
    rf"(?:{SPEAKERS.source('chinese_suffix')}|(?={SPEAKERS.source('chinese_reports')})))"
)
_CREDITED = re.compile(
    r"(?<=[0-9%×倍] \()[A-Z][\w&-]*+(?: [A-Z][\w&-]*+)?(?=,? 20[0-9]{2}\))", re.ASCII
)

Speaker = tuple[int, int, str]
"""A span, and the name in it."""


def find_speakers(folded: str) -> list[Speaker]:
    sites = ((*site.span(), site[0]) for site in _SITE.finditer(folded))
    return sorted([*_in_latin(folded), *sites, *_in_chinese(folded)])


def find_credited(folded: str) -> list[Speaker]:
    """The sources credited right after a figure, as in `3× (Acme 2026)`.

    Within an item only these count, since `X reports` is about the item's own source.
    """
    return [name for match in _CREDITED.finditer(folded) if (name := _speaker_in(match))]


def verb_after(folded: str, end: int) -> str:
    """The words of reporting that follow a name, if any do."""
    gap = _BEFORE_THE_VERB.match(folded, end)
    verb = SPEAKERS.pattern("reports").match(folded, gap.end() if gap else end)
    return verb[0] if verb else ""


def _in_latin(folded: str) -> Iterator[Speaker]:
    for match in _NAME.finditer(folded):
        if name := _speaker_in(match):
            is_credited = SPEAKERS.precedes("credits", folded, name[0], _ARTICLE)
            is_an_organisation = " " in name[2] and SPEAKERS.says("suffix", name[2])
            if is_credited or is_an_organisation or verb_after(folded, match.end()):
                yield name


def _speaker_in(match: re.Match[str]) -> Speaker | None:
    """The source's name in a run of capitalised words: `Acme Labs` in `Acme Labs vLLM`."""
    words, stop = match[0].split(" "), CUES.words("names.generic", "names.pronouns")
    while len(words) > 1 and names.is_common(words[-1]):
        words.pop()
    while words and words[0].lower() in stop:
        words.pop(0)
    name = " ".join(words)
    is_a_lab = name.partition(" ")[0].lower() in CUES.words("names.labs")
    if len(name) < 3 or (names.is_common(words[0]) and not is_a_lab):
        return None
    start = match.string.index(name, match.start())
    return start, start + len(name), name


def _in_chinese(folded: str) -> Iterator[Speaker]:
    generic = SPEAKERS.pattern("chinese_suffix", "chinese_reports")
    for name in _CHINESE.finditer(folded) if generic.search(folded) else ():
        if not (generic.fullmatch(name[1]) or SPEAKERS.says("chinese_nobody", name[1])):
            yield *name.span(1), name[1]
