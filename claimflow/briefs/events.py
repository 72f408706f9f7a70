"""The date of a brief, and the dates on which it says that things happened."""

import datetime as dt
import re
from collections.abc import Iterator
from pathlib import PurePath

from claimflow.briefs import cues, heads, names
from claimflow.briefs.attribution import Attribution
from claimflow.briefs.blocks import Shape
from claimflow.briefs.dates import WrittenDate, find_dates
from claimflow.briefs.records import Event, Slip
from claimflow.briefs.roles import Role
from claimflow.briefs.sentences import Sentence
from claimflow.briefs.text import fold_text

THE_BRIEF = "the brief"
_OPENING_SENTENCES = 12
_REACH = 32
_VERSION = re.compile(
    r"(?<![\w.§-])(?:v[0-9]{1,2}(?:\.[0-9]+)*|[0-9]{1,2}(?:\.[0-9]{1,2}){1,2})(?![\w.%×])", re.A
)

Dated = tuple[Sentence, WrittenDate]


def own_dates(sentences: list[Sentence]) -> list[Dated]:
    """Where a brief gives its own date, the surest place first."""
    fields = [s for s in sentences[:200] if s.node.block.shape is Shape.FIELD]
    opening = [
        s
        for s in sentences[len(fields) :][:_OPENING_SENTENCES]
        if not s.scope or s.scope.node.rank <= 1
    ]
    title = [s for s in opening if s.node is opening[0].node and len(s.text.folded) < 120]
    labelled = [
        s
        for s in opening + fields
        if _is_date_label(s.node.label) or _is_date_label(heads.label(s.folded)[0])
    ]
    others = [s for s in fields if s.node.label == "title"] + [
        s for s in opening if s.node.is_head or not s.node.parent or s.node.parent.rank <= 1
    ]
    return [
        (sentence, date)
        for sentence in dict.fromkeys(title + labelled + others + fields)
        for date in _dates(sentence)[:1]
        if date.readings[0].year or sentence in title
    ]


def brief_date(dated: list[Dated], path: str) -> dt.date | None:
    """A date without its year, or with two readings, is completed by the other places."""
    written = [date.readings for _, date in dated]
    written += [date.readings for date in find_dates(fold_text(PurePath(path).stem))]
    whole = [days[0] for days in written if len(days) == 1 and days[0].year]
    for days in written:
        for day in days if len(days) > 1 or not days[0].year else ():
            if agreeing := next((other for other in whole if other.agrees_with(day)), None):
                return agreeing.as_date()
        if len(days) == 1 and days[0].year:
            return days[0].as_date()
    return None


def date_slips(dated: list[Dated], date: dt.date | None) -> Iterator[Slip]:
    for sentence, written in dated[:1]:
        mention = sentence.mention(written.start, written.end)
        if not date and len(written.readings) > 1:
            either = " or ".join(map(str, written.readings))
            yield Slip(
                "date-ambiguous",
                "date",
                f"The brief's date may be {either}; write it year first.",
                [mention],
            )
        for weekday in (
            cues.groups("weekdays") if date and date == written.readings[0].as_date() else ()
        ):
            named = cues.pattern(f"weekdays.{weekday}").search(
                sentence.folded, max(0, written.start - 12), written.end + 12
            )
            if date and named and int(weekday) != date.weekday():
                reason = f"{date.isoformat()} is a {date:%A}, not {named[0]}."
                yield Slip(
                    "weekday-differs", "weekday", reason, [sentence.mention(*named.span()), mention]
                )


def find_events(
    sentences: list[Sentence], dated: list[Dated], attribution: Attribution
) -> Iterator[Event]:
    for sentence, date in dated:
        in_title = sentence is dated[0][0]
        if sentence.node.block.shape is not Shape.FIELD and (
            in_title or _is_date_label(sentence.node.label)
        ):
            if len(date.readings) == 1 and not sentence.scope:
                yield Event(
                    sentence.mention(date.start, date.end),
                    sentence.shown,
                    THE_BRIEF,
                    "dated",
                    date.readings[0],
                )
    for sentence in sentences:
        dates = [] if sentence.node.block.shape is Shape.FIELD else _dates(sentence, yearless=True)
        for date in dates:
            what = _what_happened(sentence, date, dates)
            if (
                what
                and len(date.readings) == 1
                and (event := _event(sentence, date, what, attribution))
            ):
                yield event


def _is_date_label(label: str) -> bool:
    return bool(cues.pattern("date_labels").fullmatch(label))


def _dates(sentence: Sentence, *, yearless: bool = False) -> list[WrittenDate]:
    found = find_dates(sentence.folded, yearless=yearless)
    return [date for date in found if not sentence.is_opaque(date.start, date.end)]


def _what_happened(sentence: Sentence, date: WrittenDate, dates: list[WrittenDate]) -> str:
    """The event whose word stands nearest to a date, in its clause or over its column."""
    start, end = sentence.clause(date.start)
    start = max([start, date.start - 2 * _REACH, *(d.end for d in dates if d.end <= date.start)])
    end = min(
        [max(end, date.end), date.end + _REACH, *(d.start for d in dates if d.start >= date.end)]
    )
    near = [
        (max(date.start - word.end(), word.start() - date.end), event)
        for event in cues.groups("events")
        for word in cues.pattern(f"events.{event}").finditer(sentence.folded, start, end)
    ]
    if near:
        companion = cues.occurs("dating.companions", sentence.folded[start:end])
        return min(near)[1] + " (its code or page)" * (companion and _rests_on_a_paper(sentence))
    header = sentence.node.block.column(sentence.column)
    label = header.folded if header else heads.label(sentence.folded)[0]
    for event in cues.groups("events"):
        if cues.occurs(f"events.{event}", label):
            return event
    beside_id = any(
        c.is_paper and 0 <= sentence.start + date.start - c.end < 4 for c in sentence.cites
    )
    return (
        "published"
        if (beside_id and not sentence.folded[date.end : date.end + 2].strip(" ").isalnum())
        or (_is_date_label(label) and (header or sentence.scope))
        else ""
    )


def _rests_on_a_paper(sentence: Sentence) -> bool:
    return not (sentence.scope and sentence.scope.refs and sentence.scope.refs[0].kind == "url")


def _event(
    sentence: Sentence, date: WrittenDate, what: str, attribution: Attribution
) -> Event | None:
    basis = attribution.basis(sentence, date.start)
    start, end = sentence.clause(date.start)
    words = sentence.folded[start : date.start] + " " + sentence.folded[date.end : end]
    if sentence.node.block.shape is Shape.ROW and len(words) < _REACH:
        words += " " + " ".join(
            text.folded[:60] for text in sentence.node.block.texts[:2] if text is not sentence.text
        )
    versions = {version.lstrip("v") for version in _VERSION.findall(words)}
    is_paper = (
        basis.subject
        and not basis.subject.startswith("http")
        and (not basis.refs or basis.refs[0].kind != "name")
    )
    things = (
        set()
        if is_paper
        else {
            w.lower()
            for w in names.WORD.findall(words)
            if not w.islower()
            and w[0].isalpha()
            and w.lower() not in cues.words("names.generic", "names.pronouns")
            and not cues.pattern(*(f"events.{e}" for e in cues.groups("events"))).fullmatch(w)
        }
    )
    if versions - {"1"} and not is_paper:
        subject = "version " + " ".join(sorted(versions))
    elif basis.subject and sentence.voice is not Role.PLAN:
        subject = basis.subject + "".join(f"v{version}" for version in sorted(versions - {"1"}))
    else:
        return None
    mention = sentence.mention(date.start, date.end)
    return Event(mention, sentence.shown, subject, what, date.readings[0], frozenset(things))
