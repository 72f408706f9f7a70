"""What the author says about a doubt itself: its risk, where it is carried from, its closing."""

import datetime as dt
import re

from claimflow.briefs.cues import CUES as BRIEF_CUES
from claimflow.briefs.structure.headings import ordinal
from claimflow.briefs.structure.risk import ANY_RATING, risk_alone, risk_in
from claimflow.cues import WORD_START
from claimflow.flags.cues import CUES
from claimflow.flags.dates import NamedDay, find_days
from claimflow.flags.records import Carry
from claimflow.model import Risk
from claimflow.quantities.numerals import HAN_ORDINAL
from claimflow.records import FlagText
from claimflow.text.sentences import phrase_after, phrase_before
from claimflow.text.spans import blanked

_LABEL_PARTS = re.compile(r"([A-Z]*)\W*?[^\dA-Z]*(\d{1,3})((?:\.\d{1,2})*)")
_NUMERAL = re.compile(f"{HAN_ORDINAL}|[①-⑳]")
_CHINESE_LABEL = rf"第\(?{HAN_ORDINAL}\)?[条项点]|[①-⑳]"
_OWN_PREFIX = re.compile(r"[\W_]*([^\W\d]{1,8} ?)-?\d")
_LINK = re.compile(
    r"(?:'s|[\s,:·/(*_]|[的之]|简报|日报|brief|edition|issue|as|of|from|on|in|flag)*",
    re.IGNORECASE,
)
_TAG = re.compile(r"(?<=[(\[【|·,;/*])[^()\[\]【】|·,;*\n]{1,24}(?=[)\]】|·,;*]|$)")
_FILLER = " *_`:=-—"
_LONGEST_LINK = 24
_A_LEAP_YEARS_END = dt.date(2096, 12, 31)


def label_key(label: str) -> str:
    """A label in a form that compares: `C-2`, `c2` and `[C2]` give `C2`, and `Item 2` gives `2`."""
    match = _LABEL_PARTS.search(_NUMERAL.sub(lambda found: str(ordinal(found[0])), label.upper()))
    if match is None:
        return "".join(filter(str.isalnum, label.upper()))
    return (match[1] if len(match[1]) < 4 else "") + str(int(match[2])) + match[3]


def risk_of(doubt: FlagText) -> Risk | None:
    """A doubt's risk level: beside a word for risk, or else alone in a tag or a cell."""
    return risk_in(doubt.text, ANY_RATING) or risk_alone(_tags(doubt.text.partition("\n")[0]))


def is_closed(doubt: FlagText) -> bool:
    """Whether a tag, the start or end of the heading, or a status field closes the doubt."""
    text = doubt.text
    heading = text.partition("\n")[0]
    places = _tags(heading) + [part.strip(_FILLER) for part in re.split(":|—", heading)]
    places += [
        phrase_after(text, m.end()).strip(_FILLER)
        for m in BRIEF_CUES.pattern("statuses").finditer(text)
    ]
    return any(_closes(place.removeprefix(doubt.label).strip(_FILLER + ".。")) for place in places)


def is_called_new(doubt: FlagText) -> bool:
    return any(map(CUES.pattern("doubt.new").fullmatch, _tags(doubt.text.partition("\n")[0])))


def _closes(words: str) -> bool:
    match = CUES.pattern("doubt.closed").match(words)
    rest = words[match.end() :] if match else ""
    return (
        bool(match) and (not rest or rest[0] in ".。,(") and not CUES.says("doubt.hedge", rest[:12])
    )


def _tags(line: str) -> list[str]:
    return [tag.strip(_FILLER) for tag in _TAG.findall(line)]


def carry_of(doubt: FlagText, today: dt.date | None) -> Carry | None:
    """Where a doubt says it is carried from: a day with a label, else a label, else a day."""
    text = doubt.text
    labels = _labels_cited(doubt)
    days = find_days(text, today)
    for label in labels:
        if day := next((day for day in days if _adjoin(text, day, label)), None):
            return Carry(date=day.date, label=label[0])
    for label in labels:
        if _follows_cue("doubt.points_back", text, label.start()):
            return Carry(label=label[0])
    for day in days:
        if _follows_cue("doubt.open_since", text, day.start):
            return Carry(date=day.date)
    return Carry() if CUES.says("doubt.carried", text) else None


def without_pointers(text: str, doubt: FlagText) -> str:
    """Blank the labels, days and risk level, which change while the doubt stays the same."""
    spans = [match.span() for match in _labels(doubt, text)]
    spans += [day[:2] for day in find_days(text, _A_LEAP_YEARS_END)]
    spans += [word.span() for word in ANY_RATING.finditer(text)]
    return blanked(text, spans)


def _follows_cue(name: str, text: str, position: int) -> bool:
    before = phrase_before(text, position).rstrip(_FILLER + "自")
    return CUES.precedes(name, before)


def _labels(doubt: FlagText, text: str) -> list[re.Match[str]]:
    """The labels of doubts in a text, such as `C2`, `#2` and `第二条`, but not `H100` or `FP8`.

    A label has the prefix of the doubt's own, one letter and one digit, or a sign for numbers.
    """
    own = _OWN_PREFIX.match(doubt.text)
    is_own = own and doubt.label and doubt.label in doubt.text[: own.end() + 3]
    prefix = f"{re.escape(own[1].strip())}[- ]?|" if own and is_own else ""
    pattern = rf"(?:{prefix}[A-Z]-?(?=\d(?!\d))|#|No\. ?|第 ?|(?i:item|flag) #?)\d{{1,3}}"
    return list(re.finditer(rf"{WORD_START}{pattern}(?![A-Za-z\d]|\.\d)|{_CHINESE_LABEL}", text))


def _labels_cited(doubt: FlagText) -> list[re.Match[str]]:
    own_end = doubt.text.find(doubt.label, 0, 12) + len(doubt.label) if doubt.label else 0
    return [match for match in _labels(doubt, doubt.text) if match.end() > own_end]


def _adjoin(text: str, day: NamedDay, label: re.Match[str]) -> bool:
    start, end = (day.end, label.start()) if day.end <= label.start() else (label.end(), day.start)
    return 0 <= end - start <= _LONGEST_LINK and bool(_LINK.fullmatch(text, start, end))
