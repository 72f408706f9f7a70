"""Groups a brief's measurable claims by the doubt or the item that makes them, and plans each."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure, BriefSentence
from claimflow.flags.products import load_products
from claimflow.flags.records import Comparison, FlagOccurrence
from claimflow.measure.jobfile import load_factors
from claimflow.measure.plan import NOT_TOLD_APART, Expectation, Plan, Plans
from claimflow.measure.planning.claims import EarlierClaims, expectation_of
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import COUNTS, NoJobError, design, setups_of
from claimflow.measure.planning.disputes import of_doubt, of_item, parts_of
from claimflow.measure.planning.doubts import DisputedPoint, point_of
from claimflow.measure.planning.scope import SetupScope, models_in
from claimflow.measure.planning.sentence import SetupVocabulary
from claimflow.measure.planning.subjects import passages, subject_of
from claimflow.model import Claim, ClaimKind
from claimflow.quantities import load_vocabulary
from claimflow.settings import Settings
from claimflow.text.folding import fold

MOST_GENERAL = 20
LINES_OF_A_MEMO = 20
"""All of so short a brief bears on its one doubt."""
_LENGTHS: dict[str, list[str]] = {"lengths": ["prompt_tokens", "output_tokens"]}


@dataclass(eq=False)
class ClaimGroup:
    """Claims that are planned together. Those of a doubt have a `point`."""

    scope: SetupScope
    claims: dict[str, Expectation]
    point: DisputedPoint | None = None


@dataclass
class BriefLines:
    """A brief's sentences and number claims, line by line."""

    lexicon: SetupVocabulary
    sentences: dict[int, list[BriefSentence]] = field(default_factory=lambda: defaultdict(list))
    numbers: dict[int, list[tuple[str, BriefFigure]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    general: list[BriefSentence] = field(default_factory=list)
    """What is said of all the brief's runs."""

    def scope(self, lines: Sequence[int], flag: FlagOccurrence | None = None) -> SetupScope:
        own = [sentence for line in lines for sentence in self.sentences[line]]
        numbers = [pair for line in lines for pair in self.numbers[line]]
        general = [sentence for sentence in self.general if sentence.line not in lines]
        return SetupScope(
            [*own, *general], self.lexicon, lines, numbers, flag.doubt if flag else None
        )

    def on_engines(self, passage: Sequence[int], *, is_item: bool) -> Iterator[SetupScope]:
        """The scopes of a passage that name an engine: a whole item, or else each line.

        A line comes with the passage's lines that have no figure, which may give its set-up.
        """
        scopes = [self.scope(passage)] if is_item else [self.scope([line]) for line in passage]
        beside = [s for each in scopes if not each.has_figures for s in each.sentences][
            -MOST_GENERAL:
        ]
        for scope in filter(_names_an_engine, scopes):
            more = [sentence for sentence in beside if sentence not in scope.sentences]
            yield replace(scope, sentences=[*scope.sentences, *more])


def plan_jobs(
    brief: ParsedBrief, claims: Sequence[Claim], flags: Sequence[FlagOccurrence], settings: Settings
) -> Plans:
    if not (flags or CUES.said("engine", "\n".join(brief.visible))):
        return Plans()
    doubted = [flag.doubt.lines for flag in flags]
    taken = {line for span in doubted for line in span}
    listed = taken.union(*(item.lines for item in brief.items))
    lines = _brief_lines(brief, claims, listed, settings)

    spans = [[line for line in span if line not in taken] for span in passages(brief)]
    subjects = [each for each in map(lines.scope, spans) if each.has_figures]
    is_memo = len(flags) == 1 and len(lines.sentences) <= LINES_OF_A_MEMO
    doubts: dict[int, ClaimGroup] = {}
    plans, notes = [], {}
    for place, (flag, span) in enumerate(zip(flags, doubted, strict=True)):
        scope = lines.scope(span, flag)
        try:
            scope = replace(scope, passage=subject_of(scope, subjects, brief))
            context = lines.scope(_memo_lines(scope, subjects, lines)) if is_memo else scope.whole
            doubts[place] = _group_of_doubt(scope, context, flag)
        except NoJobError as reason:
            notes[place] = f"No job: {reason}."
    scopes = (lines.on_engines(span, is_item=not listed.isdisjoint(span)) for span in spans)
    others = [ClaimGroup(scope, _claims_in(scope)) for found in scopes for scope in found]
    others.sort(key=lambda group: -len(group.claims))
    _join_repeats([*doubts.values(), *others])
    for place, group in doubts.items():
        try:
            plans += _plans_of_doubt(group, flags[place], place)
        except NoJobError as reason:
            notes[place] = f"No job: {reason}."
        except ValidationError:
            notes[place] = "No job: no engine accepts the conditions that it gives."
    plans += [plan for group in others for plan in _plans_of_item(group)]
    return Plans(jobs=plans, notes=notes)


def _brief_lines(
    brief: ParsedBrief, claims: Sequence[Claim], listed: Container[int], settings: Settings
) -> BriefLines:
    words = load_vocabulary(settings.vocabulary), load_products(settings.products)
    lines = BriefLines(SetupVocabulary(*words, load_factors(settings.home)))
    ids = {
        (mention.line, mention.start): claim.id
        for claim in claims
        if claim.kind is ClaimKind.NUMBER
        for mention in claim.mentions
    }
    for number in brief.numbers:
        if claim_id := ids.get((number.mention.line, number.mention.start)):
            lines.numbers[number.mention.line].append((claim_id, number))
    for sentence in brief.sentences:
        lines.sentences[sentence.line].append(sentence)
    unlisted = (sentence for sentence in brief.sentences if sentence.line not in listed)
    lines.general = [s for s in unlisted if CUES.says("name.every_run", fold(s.text))][
        :MOST_GENERAL
    ]
    return lines


def _memo_lines(doubt: SetupScope, subjects: Sequence[SetupScope], lines: BriefLines) -> list[int]:
    """All lines but those of passages that run another model on an engine."""
    ours = models_in(doubt.whole.plain)
    others = (s for s in subjects if ours and s.engines and models_in(s.plain))
    apart = (each.lines for each in others if ours.isdisjoint(models_in(each.plain)))
    return sorted(set(lines.sentences).difference(*apart))


def _names_an_engine(scope: SetupScope) -> bool:
    context = (text for _, number in scope.numbers for text in number.context)
    return bool(scope.numbers and CUES.said("engine", "\n".join([scope.plain, *context])))


def _group_of_doubt(scope: SetupScope, context: SetupScope, flag: FlagOccurrence) -> ClaimGroup:
    """A doubt's claims, with those of its passage. What the doubt adds to a set-up blocks them."""
    engines = scope.whole.engines
    earlier = EarlierClaims(engine=engines[0] if len(engines) == 1 else None)
    claims = {}
    for key, claim in (_claims_in(scope.passage, earlier) if scope.passage else {}).items():
        more = {"unknown": claim.unknown + scope.unknown, "beyond": claim.beyond + scope.beyond}
        claims[key] = claim.model_copy(update={n: list(dict.fromkeys(w)) for n, w in more.items()})
    for key, claim in _claims_in(scope, earlier).items():
        claims.setdefault(key, _as_compared(claim, flag.comparison) if flag.comparison else claim)
    point = point_of(scope, context, flag, _told_apart(list(claims.values()), scope.lines))
    offered = [("request_rate", rate) for rate in point.varied.get("arrival_rate", ())]
    claims = {key: c for key, c in claims.items() if (c.metric, c.value) not in offered}
    return ClaimGroup(
        scope, {key: c for key, c in claims.items() if _is_of(c, point.engines)}, point
    )


def _is_of(claim: Expectation, engines: Container[str | None]) -> bool:
    return all(setup.engine in engines for setup in setups_of([claim]))


def _claims_in(scope: SetupScope, earlier: EarlierClaims | None = None) -> dict[str, Expectation]:
    def is_of_a_paper(number: BriefFigure) -> bool:
        return not scope.doubt and any(ref.is_paper for ref in number.refs[:1])

    # A paper's figure is of its own system, unless it names an engine and all the conditions.
    numbers = [
        (claim_id, number)
        for claim_id, number in scope.numbers
        if not is_of_a_paper(number) or CUES.said("engine", number.sentence)
    ]
    if not numbers:
        return {}
    earlier = earlier or EarlierClaims()
    earlier.metric = scope.speeds[0] if len(scope.speeds) == 1 else earlier.metric
    claims: dict[str, Expectation] = {}
    for claim_id, number in numbers:
        claim = expectation_of(number, claim_id, scope, earlier)
        if claim is None or (is_of_a_paper(number) and (claim.unstated or claim.beyond)):
            continue
        known = claims.get(claim_id)
        if known is None or len(claim.unstated) < len(known.unstated):
            claims[claim_id] = claim
    return claims


def _as_compared(claim: Expectation, comparison: Comparison) -> Expectation:
    """The claim with its source named, and without conditions borrowed from another source."""
    same = (f for f in comparison.figures if f.line == claim.line and claim.text in f.text)
    figure = next(same, None)
    lacking = [
        each
        for name in comparison.missing
        if any(name in other.conditions for other in comparison.figures)
        and not (figure and name in figure.conditions)
        for each in _LENGTHS.get(name, [name])
    ]
    sources = {other.source for other in comparison.figures}
    return claim.model_copy(
        update={
            "source": figure.source if figure else "",
            "unstated": claim.unstated or ([] if claim.metric in COUNTS else lacking),
            "unknown": [words for words in claim.unknown if words not in sources],
        }
    )


def _join_repeats(groups: Sequence[ClaimGroup]) -> None:
    """Move a repeated claim, or an undecidable repeat of its figure, to its first group."""
    owners: dict[object, ClaimGroup] = {}
    for group in groups:
        for claim_id, claim in list(group.claims.items()):
            figure = claim.conditions.engine, claim.metric, claim.low, claim.high
            owner = owners.get(claim_id) or (not claim.decidable and owners.get(figure)) or group
            if owner is not group and not group.point:
                owner.claims.setdefault(claim_id, group.claims.pop(claim_id))
            owners.setdefault(claim_id, owner)
            owners.setdefault(figure, owner)


def _plans_of_doubt(group: ClaimGroup, flag: FlagOccurrence, place: int) -> list[Plan]:
    assert group.point is not None
    scope, risk = group.scope, flag.risk or "medium"
    parts = parts_of(_told_apart(list(group.claims.values()), scope.lines)) or [[]]
    disputes = (of_doubt(part, scope.whole, group.point, risk) for part in parts)
    return [design(d, scope.lexicon.factors).model_copy(update={"doubt": place}) for d in disputes]


def _plans_of_item(group: ClaimGroup) -> list[Plan]:
    """The plans for claims that nobody doubts. One side of a comparison alone gets none."""
    claims = _told_apart(list(group.claims.values()), ())
    ours = [claim for claim in claims if _is_of(claim, CUES.table("engine").keys() - {"other"})]
    is_one_side = len(ours) == 1 and not (ours[0].decidable or ours[0].baseline)
    if is_one_side and any(setup.engine == "other" for setup in setups_of(claims)):
        return []
    plans = []
    # llama.cpp loads other model files, and needs none for a count.
    for apart in (True, False):
        for part in parts_of([claim for claim in ours if _is_of(claim, ["llama.cpp"]) is apart]):
            with suppress(NoJobError, ValidationError):
                plans.append(design(of_item(part, group.scope), group.scope.lexicon.factors))
    return plans


def _told_apart(claims: Sequence[Expectation], disputed: Container[int]) -> list[Expectation]:
    """The claims, with those that give one source's set-up two values marked as undecidable.

    Such figures differ in something that was not read. On the `disputed` lines of a doubt, they
    may as well be of two sources.
    """

    def setup(claim: Expectation) -> object:
        return claim.source, claim.metric, claim.statistic, claim.conditions, claim.baseline

    values = defaultdict(set)
    for claim in claims:
        values[setup(claim)].add(claim.value)
    return [
        claim.model_copy(update={"unstated": [*claim.unstated, NOT_TOLD_APART]})
        if len(values[setup(claim)]) > 1 and not (claim.unstated and claim.line in disputed)
        else claim
        for claim in claims
    ]
