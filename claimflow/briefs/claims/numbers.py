"""Which of a brief's quantities are claims, and about which source."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from claimflow import names
from claimflow.briefs.attribution.basis import Attribution
from claimflow.briefs.attribution.inline import Basis
from claimflow.briefs.attribution.notes import CitedNotes
from claimflow.briefs.claims.figures import FoundFigure
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefFigure, Count
from claimflow.briefs.structure.nodes import Role
from claimflow.briefs.structure.sentences import Sentence
from claimflow.text.folding import fold_text
from claimflow.text.spans import Span, Spans

_MOST_ORIGINALS = 20


class _SourcedFigure(NamedTuple):
    sentence: Sentence
    figure: BriefFigure
    basis: Basis

    @property
    def at_home(self) -> bool:
        """Whether the figure stands in the item that it is about."""
        sentence = self.sentence
        in_item = sentence.scope and sentence.scope.subject == self.basis.subject
        return bool(in_item) and not sentence.section and sentence.role is not Role.PLAN

    @property
    def is_named_only(self) -> bool:
        return bool(self.basis.refs) and self.basis.refs[0].kind == "name"


def find_numbers(
    found: list[FoundFigure], attribution: Attribution, notes: CitedNotes, counts: list[Count]
) -> Iterator[BriefFigure]:
    """The figures that are claims, each with the sources and notes that it may rest on."""
    own_counts = _own_counts(counts)
    sourced = [
        _sourced(entry, attribution) for entry in found if not _is_in_a_name(entry, attribution)
    ]
    originals: defaultdict[tuple[str, str], list[_SourcedFigure]] = defaultdict(list)
    for entry in sourced:
        same = originals[entry.figure.quantity.key]
        if (entry.at_home or entry.is_named_only) and len(same) < _MOST_ORIGINALS:
            same.append(entry)
    for entry in sourced:
        mention = entry.figure.mention
        if mention.line in own_counts and own_counts[mention.line].overlaps(
            mention.start, mention.end
        ):
            continue
        original = _original(entry, originals[entry.figure.quantity.key])
        if original or _is_claim(entry):
            sentence, figure, basis = entry
            basis = original.basis if original else basis
            own = (
                not basis.subject
                and not sentence.section
                and any(n.rank > 1 and n.is_head for n in sentence.node.ancestors())
            )
            restated = not (entry.at_home or own) or sentence.node.is_head
            yield replace(
                figure,
                refs=basis.refs,
                notes=notes.of((original or entry).sentence) or notes.of(sentence),
                topic=sentence.scope.title if sentence.scope else "",
                work=basis.subject,
                restatement=restated,
                wording=_wording(entry),
                may_be_own=sentence.role is Role.PLAN or _is_aside(entry),
            )


def _is_aside(sourced: _SourcedFigure) -> bool:
    sentence, at = sourced.sentence, sourced.figure.quantity.start
    cue = CUES.pattern("asides").search(sentence.folded, 0, sentence.clause(at)[1])
    if cue := cue or CUES.pattern("others_work").match(sentence.folded):
        return not CUES.pattern("the_source").search(sentence.folded, cue.end(), at)
    return any(
        CUES.says("asides", label) or CUES.pattern("aside_labels").match(label)
        for label in sentence.labels()
    )


def _is_in_a_name(found: FoundFigure, attribution: Attribution) -> bool:
    """Whether the digits belong to a work's name, as in an item headed `PikeServe 2.0`."""
    named = (marker for marker in attribution.markers[found.sentence] if marker.kind == "named")
    return any(
        m.start < found.figure.quantity.start and found.figure.quantity.end <= m.end for m in named
    )


def _sourced(found: FoundFigure, attribution: Attribution) -> _SourcedFigure:
    basis = attribution.basis(found.sentence, found.figure.quantity.start)
    # A plan's figures are the author's own, unless it recalls a result of a work by name.
    named = attribution.named_in_clause(found.sentence, found.figure.quantity.start)
    recalls = named and not found.sentence.scope and not found.figure.quantity.setting
    is_own = found.sentence.role is Role.PLAN and not recalls
    return _SourcedFigure(*found, basis._replace(refs=[]) if is_own else basis)


def _own_counts(counts: list[Count]) -> dict[int, Spans]:
    """The spans of the brief's counts of itself, by line.

    A count of a list, such as `three components:`, is left out: it is also a figure of the source.
    """
    spans: defaultdict[int, list[Span]] = defaultdict(list)
    for count in counts:
        if count.noun != "entries":
            spans[count.mention.line].append((count.mention.start, count.mention.end))
    return {line: Spans(found) for line, found in spans.items()}


def _is_claim(sourced: _SourcedFigure) -> bool:
    """Whether a figure is a claim. Away from an item, a small count or a span of days seldom is."""
    sentence, quantity = sourced.sentence, sourced.figure.quantity
    if sourced.at_home:
        return True
    is_count = quantity.is_count
    if sentence.role is Role.PLAN and not sourced.basis.refs:
        # In `4×Card`, the sign counts cards.
        counts_things = is_count or sentence.folded[quantity.end :][:1].isupper()
        is_telling = quantity.value >= 100 and quantity.digits > 1 and quantity.scale == 1
        return is_telling or not (quantity.setting or counts_things)
    in_a_listing = is_count and sentence.section is Role.REFERENCES
    if sourced.basis.refs and not in_a_listing and not (quantity.spelled and sourced.is_named_only):
        return not is_count or quantity.value >= 100 or bool(quantity.noun)
    if sentence.node.is_source_line or quantity.is_calendar:
        return False
    if quantity.dimension == "number":
        return not quantity.spelled and (quantity.value >= 100 or not is_count)
    return not (quantity.spelled and quantity.fraction) or bool(quantity.metrics)


def _original(sourced: _SourcedFigure, originals: list[_SourcedFigure]) -> _SourcedFigure | None:
    """The figure that this one repeats and takes its source from; itself if it has a source too."""
    if sourced.at_home:
        return None
    if same_work := next((o for o in originals if o.basis.subject == sourced.basis.subject), None):
        return sourced if sourced.basis.refs else same_work
    if sourced.basis.refs:
        return None
    originals = [other for other in originals if other.at_home] or originals
    fitting = {other.basis.subject: other for other in originals if _echoes(sourced, other)}
    return next(iter(fitting.values())) if len(fitting) == 1 else None


def _echoes(repeat: _SourcedFigure, original: _SourcedFigure) -> bool:
    ours, theirs = repeat.figure.quantity, original.figure.quantity
    if ours.metric and ours.metric == theirs.metric:
        return True
    start, end = repeat.sentence.clause(ours.start)
    scope = original.sentence.scope
    around = f"{original.sentence.folded} {fold_text(scope.title) if scope else ''}"
    shared = names.telling_words(repeat.sentence.folded[max(0, start - 40) : end])
    shared &= names.telling_words(around)
    if ours.dimension == "number" and ours.value < 1000 and ours.step >= 1:
        return len(shared) > 1 and ours.digits > 1
    return bool(shared) or ours.digits > 1


def _wording(sourced: _SourcedFigure) -> frozenset[str]:
    quantity = sourced.figure.quantity
    start, end = sourced.sentence.clause(quantity.start)
    is_large_count = quantity.dimension == "number" and quantity.value >= 100
    return names.content_words(sourced.sentence.folded[start:end] if is_large_count else "")
