"""The date of the brief itself."""

import datetime as dt
from collections.abc import Iterator
from pathlib import PurePath

from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.dates import WrittenDate, dates_in_name
from claimflow.briefs.records import DatedEvent, Inconsistency
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.sentences import Sentence
from claimflow.rules import Rule

OPENING_SENTENCES = 12
_LONGEST_TITLE = 120
_REACH = 12

Dated = tuple[Sentence, WrittenDate]


def own_dates(sentences: list[Sentence]) -> list[Dated]:
    """Where a brief gives its own date, the surest place first."""
    fields = [s for s in sentences[:200] if s.node.block.shape is Shape.FIELD]
    opening = sentences[len(fields) : len(fields) + OPENING_SENTENCES]
    opening = [s for s in opening if not s.scope or s.scope.node.rank <= 1]
    title = [
        s for s in opening if s.node is opening[0].node and len(s.text.folded) < _LONGEST_TITLE
    ]
    labelled = [s for s in opening + fields if _is_labelled(s)]
    mastheads = [s for s in opening if s.node.is_head or not s.section]
    return [
        (sentence, date)
        for sentence in dict.fromkeys(title + labelled + mastheads + fields)
        for date in [date for date in sentence.dates if date.is_plain][:1]
        if date.readings[0].year or sentence in title
    ]


def brief_date(dated: list[Dated], path: str) -> dt.date | None:
    """The brief's date. Other places and the file name settle a missing year or two readings."""
    written = [date.readings for _, date in dated]
    written += [date.readings for date in dates_in_name(PurePath(path).stem)]
    whole = [days[0] for days in written if len(days) == 1 and days[0].year]
    agreeing = (
        other for days in written for day in days for other in whole if other.agrees_with(day)
    )
    return next((day.as_date() for day in agreeing), None)


def datelines(dated: list[Dated]) -> Iterator[DatedEvent]:
    """An event for the title's date and for each `Date:` line, since they should agree."""
    for sentence, date in dated:
        in_body = sentence.node.block.shape is not Shape.FIELD and not sentence.scope
        if (
            in_body
            and len(date.readings) == 1
            and (sentence is dated[0][0] or _is_labelled(sentence))
        ):
            mention = sentence.mention(date.start, date.end)
            yield DatedEvent(mention, sentence.shown, "This brief", "dated", date.readings[0])


def date_inconsistencies(dated: list[Dated], date: dt.date | None) -> Iterator[Inconsistency]:
    if not dated:
        return
    sentence, written = dated[0]
    mention = sentence.mention(written.start, written.end)
    if not date and len(written.readings) > 1:
        either = " or ".join(map(str, written.readings))
        reason = f"The brief's date may be {either}; write it year first."
        yield Inconsistency(Rule.DATE_AMBIGUOUS, "date", reason, [(mention, sentence.shown)])
    if not date or date != written.readings[0].as_date():
        return
    for weekday in set(CUES.table("weekdays")) - {str(date.weekday())}:
        start, end = max(0, written.start - _REACH), written.end + _REACH
        if named := CUES.pattern(f"weekdays.{weekday}").search(sentence.folded, start, end):
            reason = f"{date.isoformat()} is a {date:%A}, not {named[0]}."
            places = [
                (place, sentence.shown) for place in (sentence.mention(*named.span()), mention)
            ]
            yield Inconsistency(Rule.WEEKDAY_DIFFERS, "weekday", reason, places)


def is_date_label(label: str) -> bool:
    return bool(CUES.pattern("date_labels").fullmatch(label))


def _is_labelled(sentence: Sentence) -> bool:
    own = sentence.node.label if not sentence.start else headings.label(sentence.folded)[0]
    return is_date_label(own)
