"""Groups a brief's measurable claims by the doubt or the item that makes them, and plans each."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from claimflow.briefs import ParsedBrief
from claimflow.briefs.records import BriefFigure, BriefSentence
from claimflow.flags.products import load_products
from claimflow.flags.records import Comparison, FlagOccurrence
from claimflow.measure.factors import shipped_factors
from claimflow.measure.jobfile import load_factors
from claimflow.measure.plan import NOT_TOLD_APART, Expectation, Plan, Plans
from claimflow.measure.planning.claims import Context, expectation_of
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import COUNTS, NoJobError, design
from claimflow.measure.planning.disputes import dispute_in, parts_of, without_figures
from claimflow.measure.planning.reading import Lexicon
from claimflow.measure.planning.reasons import require_a_speed
from claimflow.measure.planning.scope import Scope
from claimflow.measure.planning.subjects import Subject, subject_of
from claimflow.model import Claim, ClaimKind
from claimflow.quantities import load_vocabulary
from claimflow.settings import Settings

MOST_GENERAL = 20
PAPERS = ("arxiv", "placeholder", "title")
_LENGTHS: dict[str, list[str]] = {"lengths": ["prompt_tokens", "output_tokens"]}


@dataclass(eq=False)
class Group:
    """`doubt` is a place among the flags."""

    doubt: int | None = None
    flag: FlagOccurrence | None = None
    sentences: list[BriefSentence] = field(default_factory=list)
    numbers: list[tuple[str, BriefFigure]] = field(default_factory=list)
    claims: dict[str, Expectation] = field(default_factory=dict)
    earlier: Context = field(default_factory=Context)
    no_job: str = ""


def plan_jobs(
    brief: ParsedBrief, claims: Sequence[Claim], flags: Sequence[FlagOccurrence], settings: Settings
) -> Plans:
    names_engine = bool(CUES.said("engine", "\n".join(brief.visible)))
    if not (names_engine or flags):
        return Plans()
    factors = load_factors(settings.home) if names_engine else shipped_factors()
    lexicon = Lexicon(
        load_vocabulary(settings.vocabulary), load_products(settings.products), factors
    )
    scopes = {
        group: Scope(
            group.sentences,
            lexicon,
            frozenset(number.mention.line for _, number in group.numbers if number.table),
            group.flag.doubt if group.flag else None,
        )
        for group in _groups(brief, claims, flags)
    }
    items = [group for group in scopes if not group.flag]
    for group in items:
        context = (text for _, number in group.numbers for text in number.context)
        if CUES.said("engine", "\n".join([scopes[group].plain, *context])):
            _read(group, scopes[group])
    subjects = {
        item: Subject(scopes[item], [*item.claims.values()]) for item in items if item.claims
    }
    is_alone = len(items) == len(subjects) == 1
    for doubt in [group for group in scopes if group.flag]:
        item = subject_of(scopes[doubt], subjects, is_alone=is_alone)
        scopes[doubt] = replace(scopes[doubt], about=scopes[item]) if item else scopes[doubt]
        _read_doubt(doubt, scopes[doubt], item, subjects[item].claims if item else [])
    _join_repeats([group for group in scopes if not group.no_job])
    ordered = sorted(scopes, key=lambda group: (group.doubt is None, -len(group.claims)))
    plans = [plan for group in ordered if not group.no_job for plan in _plans(group, scopes[group])]
    planned = {plan.doubt for plan in plans}
    notes = {
        group.doubt: f"No job: {group.no_job}."
        for group in ordered
        if group.doubt is not None and group.doubt not in planned
    }
    return Plans(jobs=plans, notes=notes)


def _groups(
    brief: ParsedBrief, claims: Sequence[Claim], flags: Sequence[FlagOccurrence]
) -> list[Group]:
    """Those that have a figure, and then the doubts."""
    by_line: dict[int, Group] = defaultdict(Group)
    for item in brief.items:
        by_line.update(dict.fromkeys(range(item.line, item.last_line + 1), Group()))
    of_items = set(by_line)
    doubts = [Group(place, flag) for place, flag in enumerate(flags)]
    holders: dict[int, list[Group]] = defaultdict(list)
    for group, flag in zip(doubts, flags, strict=True):
        for line in range(flag.doubt.line, flag.doubt.last_line + 1):
            holders[line].append(group)
    ids = {
        (mention.line, mention.start): claim.id
        for claim in claims
        if claim.kind is ClaimKind.NUMBER
        for mention in claim.mentions
    }
    for sentence in brief.sentences:
        for group in holders.get(sentence.line) or [by_line[sentence.line]]:
            group.sentences.append(sentence)
    for number in brief.numbers:
        line = number.mention.line
        if claim_id := ids.get((line, number.mention.start)):
            (holders.get(line) or [by_line[line]])[-1].numbers.append((claim_id, number))
    groups = [group for group in dict.fromkeys(by_line.values()) if group.numbers] + doubts
    general = [
        sentence
        for sentence in brief.sentences
        if sentence.line not in of_items and sentence.line not in holders
        if CUES.says("name.every_run", sentence.text)
    ][:MOST_GENERAL]
    for group in groups:
        group.sentences += [sentence for sentence in general if sentence not in group.sentences]
    return groups


def _read_doubt(
    doubt: Group, scope: Scope, item: Group | None, claims: Sequence[Expectation]
) -> None:
    """It takes over the claims that it is about. What it adds to their set-up blocks them."""
    assert doubt.flag is not None
    if item:
        engines = {claim.conditions.engine for claim in claims}
        doubt.earlier = replace(item.earlier, engine=engines.pop() if len(engines) == 1 else None)
    _read(doubt, scope)
    try:
        require_a_speed(scope, doubt.flag, list(doubt.claims.values()))
    except NoJobError as reason:
        doubt.no_job = str(reason)
        return
    adopted = {}
    for claim in claims:
        more = {"unknown": claim.unknown + scope.unknown, "beyond": claim.beyond + scope.beyond}
        update = {name: list(dict.fromkeys(words)) for name, words in more.items()}
        adopted[claim.claim_id] = claim.model_copy(update=update)
    doubt.claims = adopted | {key: own for key, own in doubt.claims.items() if key not in adopted}
    if item:
        item.claims = {}


def _read(group: Group, scope: Scope) -> None:
    flag, earlier = group.flag, group.earlier
    earlier.metric = scope.speeds[0] if len(scope.speeds) == 1 else earlier.metric
    for claim_id, number in group.numbers:
        claim = expectation_of(number, claim_id, scope, earlier)
        # A paper's figure is of its own system, unless it names an engine and all the conditions.
        of_paper = not flag and any(ref.kind in PAPERS for ref in number.refs[:1])
        if claim is None or (of_paper and (claim.unstated or claim.beyond)):
            continue
        if of_paper and not CUES.said("engine", number.sentence):
            continue
        if flag and flag.comparison:
            claim = _as_compared(claim, flag.comparison)
        known = group.claims.get(claim_id)
        if known is None or len(claim.unstated) < len(known.unstated):
            group.claims[claim_id] = claim


def _as_compared(claim: Expectation, comparison: Comparison) -> Expectation:
    """One source does not borrow the conditions that another states in the same sentence."""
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
            "unstated": claim.unstated or lacking * (claim.metric not in COUNTS),
            "unknown": [words for words in claim.unknown if words not in sources],
        }
    )


def _join_repeats(groups: Sequence[Group]) -> None:
    """A figure that is repeated joins its doubt, or else the item that gives it in full."""
    owners: dict[object, Group] = {}
    for group in sorted(groups, key=lambda group: (group.doubt is None, -len(group.claims))):
        figures = {key: _figure(claim) for key, claim in group.claims.items()}
        found = [owners[key] for pair in figures.items() for key in pair if key in owners]
        doubt = next((owner for owner in found if owner.flag), None)
        for claim_id, claim in list(group.claims.items()):
            repeated = None if claim.decidable else owners.get(figures[claim_id])
            owner = owners.get(claim_id) or doubt or repeated or group
            if owner is not group and group.doubt is None:
                kept = owner.claims.setdefault(claim_id, group.claims.pop(claim_id))
                if len(claim.unstated) < len(kept.unstated):
                    owner.claims[claim_id] = claim
            owners.setdefault(claim_id, owner)
            owners.setdefault(figures[claim_id], owner)


def _figure(claim: Expectation) -> object:
    return claim.conditions.engine, claim.metric, claim.low, claim.high


def _plans(group: Group, scope: Scope) -> list[Plan]:
    """Where a part gets none, the group keeps the reason."""
    flag, whole = group.flag, scope.whole
    disputed = range(flag.doubt.line, flag.doubt.last_line + 1) if flag else ()
    claims = _told_apart(list(group.claims.values()), disputed)
    plans = []
    with _noting_why_not(group):
        parts = parts_of(claims, whole)
        if flag and not parts:
            plans.append(design(without_figures(claims, whole, flag), scope.lexicon.factors))
        for part in parts:
            with _noting_why_not(group):
                plans.append(design(dispute_in(part, whole, flag), scope.lexicon.factors))
    return [plan.model_copy(update={"doubt": group.doubt}) for plan in plans]


@contextmanager
def _noting_why_not(group: Group) -> Iterator[None]:
    try:
        yield
    except NoJobError as reason:
        group.no_job = str(reason)
    except ValidationError:
        group.no_job = "no engine accepts the conditions that it gives"


def _told_apart(claims: Sequence[Expectation], disputed: Container[int]) -> list[Expectation]:
    """Two figures that one source gives for one setup differ in something that was not read.

    On the `disputed` lines of a doubt, they may as well be of two sources.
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
