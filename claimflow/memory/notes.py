"""Local notes as sources: a figure against its note, and the note against what it cites."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure
from claimflow.checks.numbers.judge import judge
from claimflow.checks.numbers.verdicts import ALARMS, MIX_UPS, in_note
from claimflow.matching.matcher import Matcher, Model
from claimflow.matching.source import Source
from claimflow.model import ClaimKind, Evidence, Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.quantities.arithmetic import compare
from claimflow.quantities.numerals import find_digits, numerals_in
from claimflow.records import CheckResult, Document, Passage, Ref, SourceContent, Unavailable
from claimflow.rules import Rule

_PREFERENCE = (Status.SUPPORTED, Status.CONTRADICTED, Status.NEEDS_REVIEW, Status.NOT_FOUND)


@dataclass(frozen=True)
class Note:
    """A local note that a brief cites. It is parsed as a brief, so its figures have sources."""

    name: str
    parsed: ParsedBrief

    @cached_property
    def content(self) -> SourceContent:
        passages = [Passage(locator=f"line {s.line}", text=s.text) for s in self.parsed.sentences]
        source, digest = f"note:{self.name}", self.parsed.brief.digest
        return SourceContent(
            source=source, document=Document(source=source, digest=digest, passages=passages)
        )

    @cached_property
    def source(self) -> Source:
        assert self.content.document
        figures = [replace(f, locator=f"line {f.mention.line}") for f in self.parsed.numbers]
        tables = frozenset(figure.table for figure in figures)
        return Source(figures, self.content.document.passages, "", "", False, tables)

    def tells_apart(self, number: BriefFigure, cited: Verdict) -> bool:
        """Whether the note gives both the brief's value and the value that a source has instead.

        They are then two things to its author, such as an old price and a new one.
        """
        ours = [f.quantity for f in self.parsed.numbers]
        marked = (e.quote[slice(*e.marks[0])] if e.marks else e.quote for e in cited.evidence[:1])
        theirs = numerals_in(*(first[0] for text in marked for first in find_digits(text)[:1]))
        others = (q for q in ours if not compare(number.quantity, q))
        has_theirs = any(theirs & numerals_in(q.text) for q in others)
        return has_theirs and any(q.key == number.quantity.key for q in ours)

    def figure_at(self, evidence: Evidence) -> BriefFigure | None:
        return next(
            (
                figure
                for figure in self.parsed.numbers
                if (f"line {figure.mention.line}", figure.sentence)
                == (evidence.locator, evidence.quote)
                and (figure.quantity.start, figure.quantity.end) in evidence.marks[:1]
            ),
            None,
        )


@dataclass(frozen=True)
class _NoteFinding:
    note: Note
    verdict: Verdict
    figure: BriefFigure | None
    """The note's figure that the claim is about."""


class NoteChecker:
    """Judges a brief's figures against their notes, and leads on to the notes' own sources."""

    def __init__(
        self,
        brief: ParsedBrief,
        read: Callable[[str], Note | Unavailable | None],
        vocabulary: Vocabulary,
        model: Model,
    ) -> None:
        cited = dict.fromkeys([*brief.notes, *(path for n in brief.numbers for path in n.notes)])
        self._read = {path: read(path) for path in cited}
        self._notes = {path: note for path, note in self._read.items() if isinstance(note, Note)}
        self._matchers = {
            path: Matcher(
                [n for n in brief.numbers if path in n.notes], note.source, vocabulary, model
            )
            for path, note in self._notes.items()
        }
        self._findings = {n.mention: found for n in brief.numbers if (found := self._judge(n))}
        self._missing = {
            number.mention: [
                missing.reason
                for path in number.notes
                if isinstance(missing := self._read[path], Unavailable)
            ]
            for number in brief.numbers
        }
        on_notes = [
            one.model_copy(update={"refs": [Ref(kind="note", key=path)]})
            for one in brief.unsourced_prose
            for path in [path for path in one.notes if path in self._notes][:1]
        ]
        self.brief = replace(
            brief,
            numbers=list(map(self._followed, brief.numbers)),
            statements=list({one.mention: one for one in (*brief.statements, *on_notes)}.values()),
        )
        self._matchers.clear()

    @property
    def contents(self) -> dict[Ref, SourceContent]:
        return {Ref(kind="note", key=path): note.content for path, note in self._notes.items()}

    def _judge(self, number: BriefFigure) -> _NoteFinding | None:
        findings = []
        for path in filter(self._notes.__contains__, number.notes):
            note = self._notes[path]
            finding = judge(number, self._matchers[path])
            if finding.rule in MIX_UPS:
                # The matcher's thresholds for these are fitted on papers, not on terse notes.
                finding = replace(finding, status=Status.NEEDS_REVIEW)
            verdict = in_note(number, note.content, finding)
            figure = note.figure_at(verdict.evidence[0]) if verdict.evidence else None
            findings.append(_NoteFinding(note, verdict, figure))
        return min(findings, key=lambda f: _PREFERENCE.index(f.verdict.status), default=None)

    def _followed(self, number: BriefFigure) -> BriefFigure:
        found = self._findings.get(number.mention)
        if not found or any(ref.kind != "name" for ref in number.refs):
            return number
        items = found.note.parsed.items
        refs = found.figure.refs if found.figure else items[0].refs if len(items) == 1 else []
        refs = [ref for ref in refs if ref.is_readable]
        return replace(number, refs=refs or number.refs)

    def missing_notes(self) -> Iterator[CheckResult]:
        """A result for each cited path that cannot be read. A bare file name may be no note."""
        for path, places in self.brief.notes.items():
            if isinstance(found := self._read[path], Unavailable) and "/" in path:
                yield CheckResult(
                    kind=ClaimKind.CITATION,
                    key=f"note|{path}",
                    text=path,
                    mentions=[mention for mention, _ in places],
                    sentence=places[0][1],
                    verdict=Verdict(
                        status=Status.NOT_FOUND, rule=Rule.NOTE_MISSING, reason=f"{found.reason}."
                    ),
                )

    def combined(
        self, results: Mapping[BriefFigure, CheckResult]
    ) -> dict[BriefFigure, CheckResult]:
        """The `results` against papers and pages, each combined with the finding in its note."""
        combined = {}
        for number, result in results.items():
            verdict, source = result.verdict, result.source
            if found := self._findings.get(number.mention):
                verdict = _combined(number, verdict, found)
                if verdict.evidence and verdict.evidence[0].source == found.note.content.source:
                    source = found.note.content.source
            elif missing := self._missing.get(number.mention):
                is_all = verdict.status is Status.UNSOURCED
                verdict = (
                    verdict.model_copy(update={"reason": f"Not judged: {missing[0]}."})
                    if is_all
                    else verdict.with_notes(*missing)
                )
            combined[number] = result.model_copy(update={"verdict": verdict, "source": source})
        return combined


def _combined(number: BriefFigure, cited: Verdict, found: _NoteFinding) -> Verdict:
    """One verdict on a number, from the verdict of its cited source and that of its note.

    A paper or a page that speaks of the figure decides. The note shows where it changed.
    """
    noted, name = found.verdict, found.note.name
    is_copied = noted.status is Status.SUPPORTED
    is_silent = cited.status is Status.NOT_FOUND
    if cited.status is Status.SUPPORTED:
        differs = noted.status is Status.CONTRADICTED
        return cited.with_notes(f"the note {name} differs: {noted.reason}") if differs else cited
    is_disputed = cited.status in ALARMS and not found.note.tells_apart(number, cited)
    if is_disputed or (is_silent and is_copied and not cited.provisional):
        if is_copied:
            step = f"The brief copies the note {name} rightly: the figure changed in that note."
        elif noted.status in ALARMS and found.figure:
            theirs = found.figure.quantity
            step = f"The note {name} has {theirs.plain}: the figure changed from note to brief."
            if compare(number.quantity, theirs):
                step = f"The note {name} has these digits: the wording changed from note to brief."
        else:
            step = f"The note {name} does not give it."
        # The note's doubt and the paper's are two signs of one error.
        decides = noted if noted.status is Status.CONTRADICTED != cited.status else cited
        evidence = dict.fromkeys([*decides.evidence, *cited.evidence, *noted.evidence])
        return decides.model_copy(
            update={"reason": f"{decides.reason} {step}", "evidence": list(evidence)}
        )
    if noted.status is Status.NOT_FOUND and is_silent:
        return cited.with_notes(f"the note {name} does not give it either")
    unread = [] if cited.status is Status.UNSOURCED else [cited.reason]
    noted = noted.with_notes(*unread, *filter(None, [number.via]))
    noted = noted.model_copy(update={"provisional": cited.provisional})
    return noted.with_notes("only a note confirms it") if is_copied else noted
