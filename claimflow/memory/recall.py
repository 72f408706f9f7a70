"""Setting a brief beside the earlier ones: where its figures come from, and which have changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure
from claimflow.checks.internal.places import at_line
from claimflow.memory.likeness import ClaimComparer, Likeness, are_of_two_systems, gives
from claimflow.memory.records import MOST_ALIKE, MOST_ORIGINS, ClaimSignature, EarlierFigure, Ruling
from claimflow.memory.rulings import closest
from claimflow.memory.signatures import SignatureMaker
from claimflow.model import ClaimKind, Evidence, Mention, Status, Verdict
from claimflow.quantities.miscopies import is_miscopied
from claimflow.records import CheckResult
from claimflow.rules import Rule

StatusOf = Callable[[EarlierFigure], Status | None]
_Ranked = tuple[int, EarlierFigure]
_MARGIN = 2
"""An earlier figure with the same value excuses a drift, unless it is so many points less alike."""


class BriefHistory:
    """One brief, and what other documents and people have said of its claims."""

    def __init__(
        self,
        brief: ParsedBrief,
        maker: SignatureMaker,
        comparer: ClaimComparer,
        rulings: Sequence[Ruling],
    ) -> None:
        self._comparer, self._rulings = comparer, rulings
        self._wrong = [ruling for ruling in rulings if ruling.status is Status.CONTRADICTED]
        self._accepted = {r.signatures[0].sentence for r in rulings if r.status is Status.SUPPORTED}
        self.figures = {number.mention: maker.of_figure(number) for number in brief.numbers}
        self._maker, self._others = (
            maker,
            {one: maker.of_figure(one) for one in brief.other_figures},
        )
        # Prose that cites nothing is no claim, until it repeats what was ruled wrong.
        ruled = [r for r in self._wrong if r.signatures[0].kind is ClaimKind.STATEMENT]
        repeats = [
            one
            for one in brief.unsourced_prose
            if ruled and closest([maker.of_statement(one)], ruled, comparer)
        ]
        self._look_alikes = set(self._find_look_alikes(brief.numbers))
        numbers = [
            replace(n, work=" ".join([":", *self.figures[n.mention].subject]))
            if n.mention in self._look_alikes
            else n
            for n in brief.numbers
        ]
        self.brief = replace(brief, numbers=numbers, statements=[*brief.statements, *repeats])
        self._earlier: dict[Mention, list[EarlierFigure]] = {}

    def _find_look_alikes(self, numbers: Sequence[BriefFigure]) -> Iterator[Mention]:
        """The mentions of the figures that only look like repeats of another in the brief.

        The two are about different systems, or only one is surely what was ruled wrong.
        """
        first: dict[tuple[str, ...], ClaimSignature] = {}
        for number in sorted(numbers, key=lambda number: number.restatement):
            ours = self.figures[number.mention]
            original = first.setdefault((number.work, *number.quantity.key), ours)
            is_other = (number.restatement or not number.work) and are_of_two_systems(
                ours, original
            )
            if is_other or (
                original is not ours and self._is_ruled(ours) != self._is_ruled(original)
            ):
                yield number.mention

    def _is_ruled(self, signature: ClaimSignature) -> bool:
        found = closest([signature], self._wrong, self._comparer)
        return bool(found and found[0] > Likeness.LIKELY)

    def signatures(self, brief: ParsedBrief) -> dict[Mention, ClaimSignature]:
        """The signatures of the numbers and statements of `brief`, as the notes have left it."""
        statements = {one.mention: self._maker.of_statement(one) for one in brief.statements}
        return statements | self.figures

    @property
    def wanted(self) -> list[ClaimSignature]:
        """The figures whose history is to be looked up."""
        return [*self.figures.values(), *self._others.values()]

    def set_beside(self, earlier: Iterable[EarlierFigure]) -> "BriefHistory":
        """Recall each figure's history from `earlier`, which is oldest first, and return self."""
        by_key: defaultdict[str, list[_Ranked]] = defaultdict(list)
        by_value: defaultdict[tuple[str, float | None], list[_Ranked]] = defaultdict(list)
        for rank, figure in enumerate(earlier):
            for key in () if figure.signature.is_retraction else figure.signature.keys:
                by_key[key].append((rank, figure))
                by_value[key, figure.signature.amount].append((rank, figure))

        def recalled(ours: ClaimSignature) -> list[EarlierFigure]:
            """The figures under a signature's keys: the first with its value, and the latest."""
            filed: dict[int, EarlierFigure] = {}
            for key in ours.lookups:
                filed.update(by_value[key, ours.amount][:MOST_ORIGINS])
                filed.update(by_key[key][-2 * MOST_ALIKE :])
            return [filed[rank] for rank in sorted(filed)]

        numbers = list(self.brief.numbers)
        for number, ours in self._others.items():
            drifts = (self._drift(ours, one) for one in recalled(ours))
            if closest([ours], self._wrong, self._comparer) or any(drifts):
                numbers.append(number)
                self.figures[number.mention] = ours
        self._earlier = {mention: recalled(ours) for mention, ours in self.figures.items()}
        self.brief = replace(self.brief, numbers=list(map(self._sourced, numbers)))
        return self

    def _sourced(self, number: BriefFigure) -> BriefFigure:
        """The number with a source from a person or, if it has none, from an earlier brief."""
        ours = self.figures[number.mention]
        attached = closest([ours], (r for r in self._rulings if r.source), self._comparer)
        if attached and attached[0] > Likeness.LIKELY and (ref := attached[1].source):
            return replace(number, refs=[ref], via=f"source given by {attached[1].author}")
        is_look_alike = number.mention in self._look_alikes
        if (_has_source(ours) and not is_look_alike) or number.may_be_own:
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
            if not earlier or ours.is_retraction or not _is_a_result(ours):
                continue
            suspects = earlier
            if result.verdict.status is Status.SUPPORTED:
                # Its own source gives it, so only a slip of the pen is worth a look.
                earlier = [f for f in earlier if f.signature.work != ours.work or not ours.work]
                suspects = [f for f in earlier if _is_slip(ours, f.signature)]
            if not (doubts := {f: doubt for f in suspects if (doubt := self._drift(ours, f))}):
                continue
            alike = [f for f in earlier if f in doubts or gives(ours, f.signature)]
            standing = list(self._standing(alike, status_of))
            likeliest = max(
                filter(doubts.get, reversed(standing)), key=doubts.__getitem__, default=None
            )
            if not likeliest:
                continue
            least = (self._comparer.sameness(ours, likeliest.signature) or 0) - _MARGIN
            equal = (
                self._comparer.sameness(ours, f.signature) for f in standing if f not in doubts
            )
            if all(points is None or points < least for points in equal):
                yield _drift(result, ours, likeliest, doubts[likeliest])

    def _drift(self, ours: ClaimSignature, figure: EarlierFigure) -> float:
        return self._comparer.drift(ours, figure.signature) if _is_a_result(figure.signature) else 0

    def _standing(
        self, earlier: Sequence[EarlierFigure], status_of: StatusOf
    ) -> Iterator[EarlierFigure]:
        """The earlier figures that are not wrong, and have not drifted unless vouched for."""
        kept: list[EarlierFigure] = []
        for figure in earlier:
            theirs, status = figure.signature, status_of(figure)
            if status is Status.CONTRADICTED or closest([theirs], self._wrong, self._comparer):
                continue
            is_accepted = theirs.sentence in self._accepted
            is_vouched = status is Status.SUPPORTED or theirs.is_update or is_accepted
            has_drifted = (old.brief != figure.brief and self._drift(theirs, old) for old in kept)
            if is_vouched or not any(has_drifted):
                kept.append(figure)
                yield figure


def _has_source(signature: ClaimSignature) -> bool:
    return bool(signature.notes) or any(ref.kind != "name" for ref in signature.refs)


def _is_a_result(signature: ClaimSignature) -> bool:
    assert signature.value
    return not (signature.value.is_commonplace or signature.value.spelled)


def _is_slip(one: ClaimSignature, other: ClaimSignature) -> bool:
    assert one.value and other.value
    return is_miscopied(one.value, other.value)


def _drift(
    result: CheckResult, ours: ClaimSignature, figure: EarlierFigure, doubt: float
) -> CheckResult:
    theirs = figure.signature
    assert ours.value and theirs.value
    verdict = Verdict(
        status=Status.NEEDS_REVIEW,
        rule=Rule.FIGURE_DRIFTED,
        reason=f"{figure.place} gave {theirs.value.plain} for this, not {ours.value.plain}.",
        doubt=round(doubt, 2),
        evidence=[
            Evidence(
                source=figure.brief.path, locator=f"line {theirs.line}", quote=theirs.sentence
            ),
            at_line(ours.line, ours.sentence),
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
