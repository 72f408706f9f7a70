"""Which source a place in a brief rests on."""

import re
from dataclasses import replace
from itertools import pairwise

from claimflow.briefs.attribution.aliases import Works
from claimflow.briefs.attribution.inline import Basis, Marker, find_markers
from claimflow.briefs.attribution.named_sources import verb_after
from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.nodes import Node, Role
from claimflow.briefs.structure.roles import heads_own_data
from claimflow.briefs.structure.sentences import Sentence
from claimflow.quantities.numerals import FIRST_DIGIT

_NO_BASIS = Basis("", [])
_MOST_ANTECEDENTS = 4
_OWNS = re.compile(r"\)?(?:'s | ?的 ?| ?\(|, which(?: [a-z]+){1,3} )")
"""What makes the figure after a baseline that work's own, as in `beats Aster's 2×`."""


class Attribution:
    """Finds the work and the sources that a place in any sentence of a brief rests on."""

    def __init__(self, sentences: list[Sentence], works: Works) -> None:
        self._works = works
        self.markers = {sentence: find_markers(sentence, works) for sentence in sentences}
        self._first: dict[Node, Marker] = {}
        self._earlier: dict[Sentence, Marker] = {}
        self._cited_in: dict[int, Basis] = {}
        """The first source that each text cites, by the text's identity."""
        latest: dict[Node, Marker] = {}
        for sentence in sentences:
            if sentence.node in latest:
                self._earlier[sentence] = latest[sentence.node]
            own = [m for m in self.markers[sentence] if not (m.baseline or m.basis.is_aside)]
            if not own:
                continue
            self._first.setdefault(sentence.node, own[0])
            # A later `it` or `the former` may mean any work that is named with the last one.
            works_before = self._works_before(sentence, own[-1].end)
            subject, refs = _with_those_before(own[-1].basis, works_before, sentence)
            most = max(_MOST_ANTECEDENTS, len(own[-1].basis.refs))
            latest[sentence.node] = replace(own[-1], basis=Basis(subject, refs[:most]))
            if cited := next((marker for marker in own if marker.kind == "cited"), None):
                self._cited_in.setdefault(id(sentence.text), cited.basis)

    def basis(self, sentence: Sentence, offset: int) -> Basis:
        """The work that a place is about, with any that its sentence names together with it."""
        found = self._likeliest(sentence, offset)
        if not found.refs or sentence.section is Role.DOUBTS:
            return found
        works = self._works_before(sentence, offset)
        if works and works[-1].baseline and _OWNS.fullmatch(sentence.folded, works[-1].end, offset):
            return works[-1].basis.before(found)
        return _with_those_before(found, works, sentence)

    def _works_before(self, sentence: Sentence, offset: int) -> list[Marker]:
        return [m for m in self.markers[sentence] if m.end <= offset and m.kind != "speaker"]

    def _likeliest(self, sentence: Sentence, offset: int) -> Basis:
        scope = sentence.scope
        own = Basis(scope.subject, scope.refs) if scope else _NO_BASIS
        marker, in_clause = self._nearest(sentence, offset)
        if sentence.section is Role.DOUBTS:
            return self._in_doubt(sentence, offset, marker, in_clause)
        if not marker and (column := self._cited_in.get(id(sentence.header))):
            cited = filter(None, map(self._cited_in.get, map(id, sentence.node.block.header)))
            heads = {basis.subject for basis in cited}
            return column.before(Basis("", [ref for ref in own.refs if ref.work not in heads]))
        if scope and (scope.node is not sentence.node or scope.node.is_head):
            is_subject = bool(marker and in_clause and _is_subject(marker, sentence, offset))
            return marker.basis if marker and is_subject else _within_item(own, marker, in_clause)
        # A list of sources runs unrelated things together.
        if sentence.section is Role.REFERENCES and not in_clause:
            return own
        marker = marker or self._around(sentence)
        if not marker and not scope and not _is_the_authors(sentence):
            return Basis(self._works.hinted_in(sentence.folded), [])
        if not marker or marker.basis.subject == own.subject:
            return own
        if not scope or any(ref in own.refs for ref in marker.basis.refs[:1]):
            return own.before(marker.basis) if marker.basis.is_aside else marker.basis
        # A block that cites one work and names another.
        leads = in_clause and sentence.node.block.shape is not Shape.ROW
        return (
            marker.basis.before(own)
            if leads and not self._opens(marker, sentence)
            else own.before(marker.basis)
        )

    def named_in_clause(self, sentence: Sentence, offset: int) -> str:
        """The work that the clause names, or else the one whose item it stands in."""
        marker, in_clause = self._nearest(sentence, offset)
        if marker and in_clause:
            return marker.basis.subject
        return sentence.scope.subject if sentence.scope else ""

    def title(self, basis: Basis) -> str:
        item = self._works.items.get(basis.subject)
        return item.title if item else ""

    def _opens(self, marker: Marker, sentence: Sentence) -> bool:
        return (
            marker is self._first.get(sentence.node)
            and len(sentence.node.all_cites) == 1
            and bool(sentence.cites)
        )

    def _in_doubt(
        self, sentence: Sentence, offset: int, marker: Marker | None, in_clause: bool
    ) -> Basis:
        """The basis of a place in a doubt, which takes sources only from its clause or a speaker.

        A doubt sets other people's figures beside a paper's, so nearness is not enough.
        """
        start, _ = sentence.clause(offset)
        if CUES.pattern("first_person").search(sentence.folded, start, offset):
            return _NO_BASIS
        if marker and (in_clause or marker.kind == "speaker"):
            return marker.basis
        around = marker or self._around(sentence)
        return Basis(around.basis.subject if around else self._works.hinted_in(sentence.folded), [])

    def _nearest(self, sentence: Sentence, offset: int) -> tuple[Marker | None, bool]:
        """The marker that governs a place, and whether it is in the same clause."""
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
        if before and ";" in sentence.folded[before.end : offset] and len(markers) > 1:
            return None, False  # an overview that has gone on to another work
        return before or (after if after and after.kind == "cited" else None), False

    def _around(self, sentence: Sentence) -> Marker | None:
        """A marker from around a sentence: its column's header, its block, or what leads in."""
        node = sentence.node
        header = sentence.header
        for start, end, subject in self._works.named_in(header.folded[:200] if header else ""):
            return Marker(start, end, "named", Basis(subject, self._works.refs[subject]))
        first = self._first.get(node)
        if first and node.block.shape is Shape.ROW:
            return first
        if (
            len({marker.basis.subject for marker in self.markers[sentence]}) > 1
            and not sentence.scope
        ):
            return None
        if earlier := self._earlier.get(sentence):
            return earlier
        if first and first.kind == "cited":
            return first
        if sentence.scope and sentence.section is not Role.DOUBTS:
            return None
        holders = (holder for holder in node.ancestors() if holder.rank > 1)
        return next(filter(None, map(self._first.get, holders)), None)


def _with_those_before(found: Basis, works: list[Marker], sentence: Sentence) -> Basis:
    """The basis, then the works that are named before the last one with no figure between."""
    for later, marker in pairwise(reversed(works)):
        has_a_figure = FIRST_DIGIT.search(sentence.folded, marker.end, later.start)
        if has_a_figure or marker.trailing or marker.baseline:
            break
        found = found.before(marker.basis)
    return found


def _is_the_authors(sentence: Sentence) -> bool:
    headings = (holder.words for holder in sentence.node.ancestors())
    own_section = any(map(heads_own_data, headings))
    is_cell = sentence.node.block.shape is Shape.ROW and not sentence.section
    return own_section or is_cell or CUES.says("first_person", sentence.folded)


def _is_subject(marker: Marker, sentence: Sentence, offset: int) -> bool:
    """Whether a work opens the clause of a figure, or has the figure in brackets behind it."""
    is_other = sentence.scope is not None and marker.basis.subject != sentence.scope.subject
    if marker.kind != "named" or not is_other or not marker.basis.refs or marker.start > offset:
        return False
    if sentence.node.block.shape is Shape.ROW:
        return False
    between = sentence.folded[marker.end : offset].lstrip()
    reports = bool(verb_after(between, 0))
    opens = reports or not (sentence.folded[: marker.start].strip() or between[:1] in "-+")
    return opens or (between.startswith("(") and ")" not in between)


def _within_item(own: Basis, marker: Marker | None, in_clause: bool) -> Basis:
    if not marker or marker.basis.subject == own.subject:
        return own
    if marker.kind == "speaker":
        return Basis(own.subject, marker.basis.refs)
    if marker.kind == "cited" and not marker.basis.is_aside and (in_clause or not own.refs):
        return marker.basis.before(own)
    return marker.basis if in_clause and not own.refs else own.before(marker.basis)
