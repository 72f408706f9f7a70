"""The days on which a brief says that things happened."""

from collections.abc import Iterator

from claimflow import names
from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.blocks import Shape
from claimflow.briefs.claims.brief_date import is_date_label
from claimflow.briefs.cues import CUES
from claimflow.briefs.dates import WrittenDate
from claimflow.briefs.records import DatedEvent
from claimflow.briefs.structure import headings
from claimflow.briefs.structure.sentences import Sentence
from claimflow.quantities.versions import version_numbers
from claimflow.text.spans import Span

_REACH = 32


def find_events(sentences: list[Sentence], attribution: Attribution) -> Iterator[DatedEvent]:
    for sentence in sentences:
        if sentence.node.block.shape is Shape.FIELD:
            continue
        dates = sentence.dates
        for date in dates:
            if len(date.readings) == 1:
                what = _said_beside(sentence, date, dates) or _implied(sentence, date)
                yield from _event(sentence, date, what, attribution)


def _said_beside(sentence: Sentence, date: WrittenDate, dates: list[WrittenDate]) -> str:
    """The event whose word stands nearest to a date."""
    start, end = _surroundings(sentence, date, dates)
    near = [
        (max(date.start - word.end(), word.start() - date.end), event)
        for event, word in CUES.found("events", sentence.folded, start, end)
    ]
    return min(near)[1] if near else ""


def _surroundings(sentence: Sentence, date: WrittenDate, dates: list[WrittenDate]) -> Span:
    start, end = sentence.clause(date.start)
    starts = [start, date.start - 2 * _REACH, *(d.end for d in dates if d.end <= date.start)]
    ends = [max(end, date.end), date.end + _REACH, *(d.start for d in dates if d.start >= date.end)]
    bracket = sentence.folded.find("(", date.end)
    return max(starts), min([*ends, bracket] if bracket >= 0 else ends)


def _implied(sentence: Sentence, date: WrittenDate) -> str:
    """The event that a bare date's column or label implies, or the id before it. Else empty."""
    header = sentence.header
    label = header.folded if header else headings.label(sentence.folded)[0]
    if events := CUES.said("events", label):
        return events[0]
    start = sentence.start + date.start
    after_id = any(cite.is_arxiv and 0 <= start - cite.end < 4 for cite in sentence.cites)
    stands_alone = not sentence.folded[date.end :].strip()[:1].isalnum()
    in_entry = bool(header or sentence.scope) and is_date_label(label)
    return "published" if in_entry or (after_id and stands_alone) else ""


def _event(
    sentence: Sentence, date: WrittenDate, what: str, attribution: Attribution
) -> Iterator[DatedEvent]:
    """The event at a date, if any. One of no known kind or work is known by its words alone."""
    basis = attribution.basis(sentence, date.start)
    words = _words_around(sentence, date)
    subject = basis.subject if basis.refs and basis.refs[0].kind != "name" else ""
    versions = _versions(words) - _versions(attribution.title(basis))
    things: set[str] = set()
    if subject and basis.refs[0].kind != "url":
        subject = f"the code of {subject}" if CUES.says("dating.companions", words) else subject
    else:
        things = {
            w.lower() for w in names.WORD.findall(words) if names.is_coined(w) or names.is_common(w)
        }
    if versions:
        subject = f"{'' if things else subject} version {' '.join(sorted(versions))}".strip()
    is_known = bool(subject and what)
    if is_known or (
        date.is_plain and sentence.node.block.shape is not Shape.ROW and not _is_heading(sentence)
    ):
        mention = sentence.mention(date.start, date.end)
        wording = names.content_words(words)
        yield DatedEvent(
            mention,
            sentence.shown,
            subject,
            what if is_known else "",
            date.readings[0],
            frozenset(things),
            wording,
        )


def _is_heading(sentence: Sentence) -> bool:
    return sentence.node.is_head and headings.is_title_like(sentence.node.block)


def _versions(words: str) -> set[str]:
    return {str(each.version) for each in version_numbers(words)} - {"1"}


def _words_around(sentence: Sentence, date: WrittenDate) -> str:
    words = sentence.rest_of_clause(date.start, date.end)
    cells = sentence.node.block.texts[:2] if len(words) < _REACH else []
    return " ".join([words, *(text.folded[:60] for text in cells if text is not sentence.text)])
