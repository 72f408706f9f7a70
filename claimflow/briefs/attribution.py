"""Which source a place in a brief rests on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from claimflow.briefs import cues
from claimflow.briefs.blocks import Shape
from claimflow.briefs.outline import Node
from claimflow.briefs.roles import Role
from claimflow.briefs.scopes import work
from claimflow.briefs.sentences import Sentence
from claimflow.briefs.speakers import find_speakers
from claimflow.briefs.works import Works, subject_of
from claimflow.model import Ref

_CLOSES_CLAUSE = re.compile(r"[\s)\]】]*(?:[,;。.!]|$)")
_FIRST_PERSON = cues.pattern("first_person")


class Basis(NamedTuple):
    """The work that a place is about, and the sources that it may rest on, the likeliest first."""

    subject: str
    refs: list[Ref]


NO_BASIS = Basis("", [])


@dataclass(frozen=True, slots=True)
class Marker:
    """A source, cited or named in a sentence.

    A `baseline` is only compared against. A `trailing` citation follows what it supports.
    """

    start: int
    kind: Literal["cited", "named", "speaker"]
    basis: Basis
    baseline: bool = False
    trailing: bool = False


class Attribution:
    def __init__(self, sentences: list[Sentence], works: Works) -> None:
        self._works = works
        self.markers = {sentence: self._find_markers(sentence) for sentence in sentences}
        self._first: dict[Node, Marker] = {}
        self._earlier: dict[Sentence, Marker] = {}
        latest: dict[Node, Marker] = {}
        for sentence in sentences:
            if sentence.node in latest:
                self._earlier[sentence] = latest[sentence.node]
            for marker in self.markers[sentence]:
                if not marker.baseline and (marker.kind == "speaker" or not _is_code(marker.basis)):
                    self._first.setdefault(sentence.node, marker)
                    latest[sentence.node] = marker

    def basis(self, sentence: Sentence, offset: int) -> Basis:
        scope = sentence.scope
        own = Basis(subject_of(scope), scope.refs) if scope else NO_BASIS
        marker, in_clause = self._nearest(sentence, offset)
        if sentence.section is Role.DOUBTS:
            return self._in_doubt(sentence, offset, marker, in_clause)
        if scope and (scope.node is not sentence.node or scope.node.is_head):
            return _within_item(own, marker, in_clause)
        if sentence.section is Role.REFERENCES and not in_clause:
            return own
        marker = marker or self._around(sentence)
        if not marker or marker.basis.subject == own.subject:
            return own
        if (
            scope
            and marker.kind != "cited"
            and marker.basis.refs[:1] not in ([ref] for ref in own.refs)
        ):
            leads = (
                marker.kind == "named"
                and in_clause
                and sentence.node.block.shape is not Shape.ROW
                and marker is not self._first.get(sentence.node)
            )
            return _both(marker.basis, own) if leads else _both(own, marker.basis)
        return _both(own, marker.basis) if _is_code(marker.basis) else marker.basis

    def named_in_clause(self, sentence: Sentence, offset: int) -> str:
        """The work that the clause names, or else the one whose item it stands in."""
        marker, in_clause = self._nearest(sentence, offset)
        if marker and in_clause:
            return marker.basis.subject
        return subject_of(sentence.scope) if sentence.scope else ""

    def _in_doubt(
        self, sentence: Sentence, offset: int, marker: Marker | None, in_clause: bool
    ) -> Basis:
        """A doubt sets other people's figures beside a paper's, so nearness is not enough."""
        start, _ = sentence.clause(offset)
        if _FIRST_PERSON.search(sentence.folded, start, offset):
            return NO_BASIS
        if marker and (in_clause or marker.kind == "speaker"):
            return marker.basis
        around = marker or self._around(sentence)
        return Basis(around.basis.subject, []) if around else NO_BASIS

    def _nearest(self, sentence: Sentence, offset: int) -> tuple[Marker | None, bool]:
        markers = [marker for marker in self.markers[sentence] if not marker.baseline]
        if not markers:
            return None, False
        start, end = sentence.clause(offset)
        before = next((m for m in reversed(markers) if m.start <= offset), None)
        after = next((m for m in markers if m.start > offset), None)
        if after and after.trailing and (after.start < end or not before or before.trailing):
            return after, True
        if before and before.start >= start:
            return before, True
        if after and after.start < end and (not before or after.kind != "speaker"):
            return after, True
        return before or (after if after and after.kind == "cited" else None), False

    def _around(self, sentence: Sentence) -> Marker | None:
        """Outside the sentence: its column's header, the rest of its block, or what leads in."""
        node = sentence.node
        header = node.block.column(sentence.column)
        for start, _, subject in self._works.named_in(header.folded[:200] if header else ""):
            return Marker(start, "named", Basis(subject, self._works.refs[subject]))
        first = self._first.get(node)
        if node.block.shape is Shape.ROW or sentence not in self._earlier:
            if first and (first.kind == "cited" or node.block.shape is Shape.ROW):
                return first
        elif not (self._earlier[sentence].trailing and first is not self._earlier[sentence]):
            return self._earlier[sentence]
        holders = (holder for holder in node.ancestors() if holder.rank > 1)
        return (
            None
            if sentence.scope and sentence.section is not Role.DOUBTS
            else next(filter(None, map(self._first.get, holders)), None)
        )

    def _find_markers(self, sentence: Sentence) -> list[Marker]:
        markers = [*self._cited(sentence)]
        taken = set()
        for start, end, subject in self._works.named_in(sentence.folded):
            taken.update(range(start, end))
            # The citation right after a name says better which paper is meant.
            cited = any(0 <= cite.start - sentence.start - end < 12 for cite in sentence.cites)
            if not sentence.is_opaque(start, end) and not cited:
                basis = Basis(subject, self._works.refs[subject])
                markers.append(Marker(start, "named", basis, _is_baseline(sentence, start)))
        if not sentence.scope or not sentence.scope.refs or sentence.section is Role.DOUBTS:
            for start, end, name in find_speakers(sentence.folded):
                cited = any(
                    0 <= cite.start - sentence.start - start < end - start + 20
                    for cite in sentence.cites
                )
                if start not in taken and not sentence.is_opaque(start, end) and not cited:
                    markers.append(
                        Marker(start, "speaker", Basis(name, [Ref(kind="name", key=name)]))
                    )
        return sorted(markers, key=lambda marker: marker.start)

    def _cited(self, sentence: Sentence) -> Iterator[Marker]:
        previous = 0
        for cite in sentence.cites:
            start, end = cite.start - sentence.start, cite.end - sentence.start
            name = re.search(
                r"[A-Z][\w+.-]*\s*[(\[]?\s*(?i:arxiv\W{0,2})?$|$",
                sentence.folded[previous:start][-60:],
                re.ASCII,
            )
            opening = start - len(name[0]) if name else start
            figures = re.search(
                r"(?<![A-Za-z0-9.-])[0-9]|[倍半]", sentence.folded[previous:opening]
            )
            trailing = bool(figures and _CLOSES_CLAUSE.match(sentence.folded, end))
            basis = Basis(work(cite.ref), [cite.ref])
            baseline = (
                _is_baseline(sentence, opening)
                and len(sentence.cites)
                + bool(sentence.scope and sentence.scope.node is not sentence.node)
                > 1
                and cite.mention is not None
            )
            yield Marker(start if trailing else opening, "cited", basis, baseline, trailing)
            previous = max(previous, end)


def _within_item(own: Basis, marker: Marker | None, in_clause: bool) -> Basis:
    if not marker or marker.basis.subject == own.subject:
        return own
    if marker.kind == "speaker":
        return Basis(own.subject, marker.basis.refs)
    if marker.kind == "cited" and not _is_code(marker.basis):
        return _both(marker.basis, own) if in_clause or not own.refs else _both(own, marker.basis)
    return _both(own, marker.basis) if own.refs else own


def _both(first: Basis, second: Basis) -> Basis:
    return Basis(first.subject or second.subject, list(dict.fromkeys(first.refs + second.refs)))


def _is_code(basis: Basis) -> bool:
    return bool(re.match(r"https?://(?:github\.com|huggingface\.co)/[^/]+/[^/]+/?$", basis.subject))


def _is_baseline(sentence: Sentence, start: int) -> bool:
    before = sentence.folded[max(0, start - 24) : start]
    return bool(cues.ending("baselines").search(before.removesuffix("the ")))
