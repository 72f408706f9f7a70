"""The days on which a brief says that things happened."""

import re
from collections.abc import Iterator

from claimflow.briefs import cues, heads, names
from claimflow.briefs.attribution import Attribution
from claimflow.briefs.blocks import Shape
from claimflow.briefs.dates import WrittenDate
from claimflow.briefs.dating import is_date_label
from claimflow.briefs.records import Event
from claimflow.briefs.sentences import Sentence
from claimflow.briefs.text import Span

_REACH = 32
_EVENTS = {event: cues.pattern(f"events.{event}") for event in cues.in_order("events")}
_NOT_NAMES = cues.words(
    "names.generic", "names.pronouns", *(f"events.{event}" for event in _EVENTS)
)
_LEADING_WORDS = re.compile(
    r"(?:[a-z]+ ){2}(?:on|since|by|until|for) $|[a-z]{4,}: $|[\u4e00-\u9fff]{2}[于自为在是:] ?$"
)
_SUBJECT = re.compile(
    r"(?:the |our )?([a-z-]+(?: [a-z-]+){0,2}?) (?:was|were|has|have|is|went|will)\b"
    r"|([\u4e00-\u9fff]{2,8}?)[于自在已]"
)
_VERSION = re.compile(
    r"(?<![\w.§-])(?:v[0-9]{1,2}(?:\.[0-9]+)*|[0-9]{1,2}(?:\.[0-9]{1,2}){1,2})(?![\w%×]|\.[0-9])",
    re.ASCII,
)


def find_events(sentences: list[Sentence], attribution: Attribution) -> Iterator[Event]:
    for sentence in sentences:
        if sentence.node.block.shape is Shape.FIELD:
            continue
        dates = sentence.dates
        for date in dates:
            what = (
                _said_beside(sentence, date, dates)
                or _implied(sentence, date)
                or _own_words(sentence, date)
            )
            if what and len(date.readings) == 1:
                yield from _event(sentence, date, what, attribution)


def _said_beside(sentence: Sentence, date: WrittenDate, dates: list[WrittenDate]) -> str:
    """The event whose word stands nearest to a date."""
    start, end = _surroundings(sentence, date, dates)
    near = [
        (max(date.start - word.end(), word.start() - date.end), event)
        for event, pattern in _EVENTS.items()
        for word in pattern.finditer(sentence.folded, start, end)
    ]
    return min(near)[1] if near else ""


def _surroundings(sentence: Sentence, date: WrittenDate, dates: list[WrittenDate]) -> Span:
    start, end = sentence.clause(date.start)
    starts = [start, date.start - 2 * _REACH, *(d.end for d in dates if d.end <= date.start)]
    ends = [max(end, date.end), date.end + _REACH, *(d.start for d in dates if d.start >= date.end)]
    bracket = sentence.folded.find("(", date.end)
    return max(starts), min(ends + [bracket] * (bracket >= 0))


def _implied(sentence: Sentence, date: WrittenDate) -> str:
    """A bare date takes its meaning from its column or label, or from the id before it."""
    header = sentence.node.block.column(sentence.column)
    label = header.folded if header else heads.label(sentence.folded)[0]
    for event, pattern in _EVENTS.items():
        if pattern.search(label):
            return event
    start = sentence.start + date.start
    after_id = any(cite.is_paper and 0 <= start - cite.end < 4 for cite in sentence.cites)
    stands_alone = not sentence.folded[date.end :].strip()[:1].isalnum()
    in_entry = bool(header or sentence.scope) and is_date_label(label)
    return "published" if in_entry or (after_id and stands_alone) else ""


def _own_words(sentence: Sentence, date: WrittenDate) -> str:
    """An event that no list knows, by the words that lead to its date: `reading list since`."""
    start, _ = sentence.clause(date.start)
    before = _LEADING_WORDS.search(sentence.folded[start : date.start].lower())
    return f"“{before[0].strip()}”" if before else ""


def _event(
    sentence: Sentence, date: WrittenDate, what: str, attribution: Attribution
) -> Iterator[Event]:
    basis = attribution.basis(sentence, date.start)
    words = _words_around(sentence, date)
    versions = {version.lstrip("v") for version in _VERSION.findall(words)} - {"1"}
    if basis.refs and basis.refs[0].kind in ("arxiv", "placeholder", "title"):
        code = "the code of " * cues.occurs("dating.companions", words)
        subject, things = code + basis.subject + "".join(f"v{v}" for v in sorted(versions)), set()
    else:
        versions -= {version.lstrip("v") for version in _VERSION.findall(attribution.title(basis))}
        subject = f"version {' '.join(sorted(versions))}" if versions else basis.subject
        things = {
            w.lower() for w in names.WORD.findall(words) if w[0].isalpha() and not w.islower()
        }
    if not subject and (opening := _SUBJECT.match(words.strip().lower())):
        subject = opening[1] or opening[2]
    if subject:
        mention = sentence.mention(date.start, date.end)
        yield Event(
            mention, sentence.shown, subject, what, date.readings[0], frozenset(things - _NOT_NAMES)
        )


def _words_around(sentence: Sentence, date: WrittenDate) -> str:
    start, end = sentence.clause(date.start)
    words = f"{sentence.folded[start : date.start]} {sentence.folded[date.end : end]}"
    cells = sentence.node.block.texts[:2] if len(words) < _REACH else []
    return " ".join([words, *(text.folded[:60] for text in cells if text is not sentence.text)])
