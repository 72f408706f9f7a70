"""Setting a brief beside the earlier ones: where its figures come from, and which have changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure
from claimflow.checks.internal.places import BRIEF
from claimflow.memory.likeness import Comparer, Likeness
from claimflow.memory.records import ClaimSignature, EarlierFigure, Ruling
from claimflow.memory.rulings import closest
from claimflow.memory.signatures import Signer
from claimflow.model import ClaimKind, Evidence, Mention, Status, Verdict
from claimflow.quantities.arithmetic import compare, is_miscopied, leaves_room, may_be_slip
from claimflow.records import CheckResult
from claimflow.rules import Rule

StatusOf = Callable[[EarlierFigure], Status | None]


class Recollection:
    """One brief, and what other documents and people have said of its claims."""

    def __init__(
        self, brief: ParsedBrief, signer: Signer, comparer: Comparer, rulings: Sequence[Ruling]
    ) -> None:
        self._comparer, self._rulings = comparer, rulings
        self._wrong = [ruling for ruling in rulings if ruling.status is Status.CONTRADICTED]
        self.figures = {number.mention: signer.of_figure(number) for number in brief.numbers}
        self._signer = signer
        # Prose that cites nothing is no claim, until it repeats what was ruled wrong.
        ruled = [r for r in self._wrong if r.signatures[0].kind is ClaimKind.STATEMENT]
        repeats = [
            one
            for one in brief.unsourced_prose
            if ruled and closest([signer.of_statement(one)], ruled, comparer)
        ]
        self.brief = replace(brief, statements=[*brief.statements, *repeats])
        self._earlier: dict[Mention, list[EarlierFigure]] = {}

    def signatures(self, brief: ParsedBrief) -> dict[Mention, ClaimSignature]:
        """Of the numbers and statements of the brief, as the notes have left it."""
        statements = {one.mention: self._signer.of_statement(one) for one in brief.statements}
        return statements | self.figures

    def set_beside(self, earlier: Iterable[EarlierFigure]) -> "Recollection":
        """`earlier` holds figures of earlier briefs, the oldest first."""
        by_name = defaultdict(list)
        for rank, figure in enumerate(earlier):
            for name in figure.signature.subject:
                by_name[name].append((rank, figure))
        for mention, ours in self.figures.items():
            named = dict(pair for name in ours.subject for pair in by_name.get(name, ()))
            self._earlier[mention] = [
                figure
                for _, figure in sorted(named.items())
                if not figure.signature.is_retraction
                if self._comparer.is_same_thing(ours, figure.signature)
                or self._comparer.repeats(ours, figure.signature) > Likeness.LIKELY
            ]
        self.brief = replace(self.brief, numbers=list(map(self._sourced, self.brief.numbers)))
        return self

    def _sourced(self, number: BriefFigure) -> BriefFigure:
        """With the source that a person attached or, if it has none, that an earlier brief gave."""
        ours = self.figures[number.mention]
        attached = closest([ours], (r for r in self._rulings if r.source), self._comparer)
        if attached and attached[0] > Likeness.LIKELY and (ref := attached[1].source):
            return replace(number, refs=[ref], via=f"source given by {attached[1].author}")
        if _has_source(ours) or number.may_be_own:
            return number
        for figure in self._earlier[number.mention]:
            theirs = figure.signature
            if _has_source(theirs) and self._comparer.repeats(ours, theirs) > Likeness.LIKELY:
                via = f"source taken from {figure.place}, which gives the same figure"
                return replace(number, refs=theirs.refs, notes=theirs.notes, via=via)
        return number

    def drifts(self, numbers: Iterable[CheckResult], status_of: StatusOf) -> Iterator[CheckResult]:
        """A claim for each figure that differs from what earlier briefs gave for the same thing."""
        for result in numbers:
            ours = self.figures[result.mentions[0]]
            earlier = self._earlier.get(result.mentions[0], [])
            if not earlier or ours.is_update or ours.is_retraction or not _is_a_result(ours):
                continue
            standing = list(self._standing(earlier, status_of))
            if any(_agree(ours, figure.signature) for figure in standing):
                continue
            is_confirmed = result.verdict.status is Status.SUPPORTED
            for figure in reversed(standing):
                theirs = figure.signature
                is_other_figure = is_confirmed and ours.work and ours.work == theirs.work
                if not is_other_figure and _may_have_drifted(ours, theirs):
                    yield _drift(result, ours, figure)
                    break

    def _standing(
        self, earlier: Sequence[EarlierFigure], status_of: StatusOf
    ) -> Iterator[EarlierFigure]:
        """Those that are neither wrong nor drifted themselves."""
        kept: list[ClaimSignature] = []
        for figure in earlier:
            theirs, status = figure.signature, status_of(figure)
            ruled = closest([theirs], self._wrong, self._comparer)
            if status is Status.CONTRADICTED or (ruled and ruled[0] > Likeness.LIKELY):
                continue
            is_vouched = status is Status.SUPPORTED or theirs.is_update or self._is_accepted(figure)
            if is_vouched or not any(
                self._comparer.is_same_thing(theirs, old) and _may_have_drifted(theirs, old)
                for old in kept
            ):
                kept.append(theirs)
                yield figure

    def _is_accepted(self, figure: EarlierFigure) -> bool:
        """Whether a person has dismissed the doubt that it had drifted."""
        return any(
            (ruling.status, ruling.signatures[0].sentence)
            == (Status.SUPPORTED, figure.signature.sentence)
            for ruling in self._rulings
        )


def _has_source(signature: ClaimSignature) -> bool:
    return bool(signature.notes) or any(ref.kind != "name" for ref in signature.refs)


def _is_a_result(signature: ClaimSignature) -> bool:
    assert signature.value
    return not (signature.value.is_commonplace or signature.value.spelled)


def _agree(one: ClaimSignature, other: ClaimSignature) -> bool:
    assert one.value and other.value
    pairs = ((one.value, other.value), (other.value, one.value))
    return any(compare(*pair) or leaves_room(*pair) for pair in pairs)


def _may_have_drifted(new: ClaimSignature, old: ClaimSignature) -> bool:
    """Under a condition that only one states, it takes the look of a slip of the pen."""
    assert new.value and old.value
    if _agree(new, old) or not _is_a_result(old):
        return False
    is_alike = new.conditions.keys() <= old.conditions.keys() and new.metrics[:1] == old.metrics[:1]
    is_near = may_be_slip(new.value.high, old.value.high)
    return is_miscopied(new.value, old.value) or (is_alike and is_near)


def _drift(result: CheckResult, ours: ClaimSignature, figure: EarlierFigure) -> CheckResult:
    theirs = figure.signature
    assert ours.value and theirs.value
    verdict = Verdict(
        status=Status.NEEDS_REVIEW,
        rule=Rule.FIGURE_DRIFTED,
        reason=f"{figure.place} gave {theirs.value.plain} for this, not {ours.value.plain}.",
        doubt=1 if is_miscopied(ours.value, theirs.value) else None,
        evidence=[
            Evidence(
                source=figure.brief.path, locator=f"line {theirs.line}", quote=theirs.sentence
            ),
            Evidence(source=BRIEF, locator=f"line {ours.line}", quote=ours.sentence),
        ],
    )
    return CheckResult(
        kind=ClaimKind.CONSISTENCY,
        key=f"{Rule.FIGURE_DRIFTED}|{result.key}",
        text=f"{ours.text} / {theirs.text}",
        mentions=result.mentions,
        sentence=ours.sentence,
        verdict=verdict,
    )
