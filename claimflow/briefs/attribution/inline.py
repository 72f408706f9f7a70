"""The sources that a sentence cites or names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from claimflow.briefs.attribution.aliases import Works
from claimflow.briefs.attribution.named_sources import find_credited, find_speakers
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.nodes import Role
from claimflow.briefs.structure.references import is_side_link
from claimflow.briefs.structure.sentences import Sentence
from claimflow.quantities.numerals import FIRST_DIGIT
from claimflow.records import Ref
from claimflow.text.spans import Spans

_NAME_BEFORE = re.compile(r"[A-Z][\w+.-]*+\s?[(\[]?\s?(?i:arxiv\W{0,2})?$|$", re.ASCII)
_A_FIGURE = re.compile(f"{FIRST_DIGIT.pattern}|[倍半]")
_CLOSES_CLAUSE = re.compile(r"[\s)\]】]*(?:[,;。.!]|$|and\b|while\b)")
_NAME_TO_CITATION = 12


class Basis(NamedTuple):
    """The work that a place is about, and the sources that it may rest on, the likeliest first."""

    subject: str
    refs: list[Ref]

    @property
    def is_aside(self) -> bool:
        return any(map(is_side_link, self.refs[:1]))

    def before(self, other: "Basis") -> "Basis":
        """This basis with another's sources added after its own."""
        return Basis(self.subject or other.subject, list(dict.fromkeys(self.refs + other.refs)))


@dataclass(frozen=True, slots=True)
class Marker:
    """A span of a sentence that cites or names a source.

    A `speaker` is a source without an address. A `baseline` is only compared against. A `trailing`
    citation follows what it supports.
    """

    start: int
    end: int
    kind: Literal["cited", "named", "speaker"]
    basis: Basis
    baseline: bool = False
    trailing: bool = False


def find_markers(sentence: Sentence, works: Works) -> list[Marker]:
    markers = list(_cited(sentence))
    # The citation right after a name says better which source is meant.
    cited = Spans(
        (c.start - sentence.start - _NAME_TO_CITATION, c.start - sentence.start + 1)
        for c in sentence.cites
        if c.mention
    )
    named = [span for span in works.named_in(sentence.folded) if not sentence.is_opaque(*span[:2])]
    for start, end, subject in named:
        if not cited.overlaps(end - 1, end) or not _is_cited_beside(markers, start, end):
            basis = Basis(subject, works.refs[subject])
            markers.append(Marker(start, end, "named", basis, _is_baseline(sentence, start)))
    in_item = bool(sentence.scope and sentence.scope.refs) and sentence.section is not Role.DOUBTS
    taken = Spans([*(span[:2] for span in named), *cited])
    for start, end, name in (find_credited if in_item else find_speakers)(sentence.folded):
        if not taken.overlaps(start, end) and not sentence.is_opaque(start, end):
            basis = Basis(name, [Ref(kind="name", key=name)])
            follows = sentence.folded[start - 1 : start] == "(" and in_item
            markers.append(Marker(start, end, "speaker", basis, trailing=follows))
    return sorted(markers, key=lambda marker: marker.start)


def _is_cited_beside(markers: list[Marker], start: int, end: int) -> bool:
    return any(
        m.kind == "cited"
        and not m.trailing
        and m.start <= end + _NAME_TO_CITATION
        and m.end > start
        for m in markers
    )


def _cited(sentence: Sentence) -> Iterator[Marker]:
    has_rival = len(sentence.cites) > 1 or bool(
        sentence.scope and sentence.scope.node is not sentence.node
    )
    previous = 0
    for cite in sentence.cites:
        start, end = cite.start - sentence.start, cite.end - sentence.start
        name = _NAME_BEFORE.search(sentence.folded[previous:start][-60:])
        opening = start - len(name[0] if name else "")
        after_a_figure = _A_FIGURE.search(sentence.folded[previous:opening])
        trailing = bool(after_a_figure and _CLOSES_CLAUSE.match(sentence.folded, end))
        baseline = has_rival and cite.mention is not None and _is_baseline(sentence, opening)
        basis = Basis(cite.ref.work, [cite.ref])
        yield Marker(start if trailing else opening, end, "cited", basis, baseline, trailing)
        previous = max(previous, end)


def _is_baseline(sentence: Sentence, start: int) -> bool:
    return CUES.precedes("baselines", sentence.folded[:start].removesuffix("the "))
