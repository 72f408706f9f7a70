"""Groups a brief's measurable claims by the doubt or the item that makes them, a job to a group."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from claimflow.briefs import ParsedBrief
from claimflow.conditions import CONDITION_CUES
from claimflow.flags.records import Comparison, FlagOccurrence
from claimflow.measure.plan import Expectation, Plan, Plans
from claimflow.measure.planning.claims import LONGEST_SENTENCE, Scope, expectation_of
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import SHARED, design
from claimflow.model import Claim, ClaimKind, FlagKind, Risk
from claimflow.quantities import Vocabulary, load_vocabulary
from claimflow.records import Assertion
from claimflow.settings import Settings

NO_FIGURE = "it gives no speed, cache or concurrency figure of vLLM, SGLang or llama.cpp"
REASONS = {
    FlagKind.VERSION_ADVICE: "releases and their notes settle which version to use",
    FlagKind.CONFLICTING_MEASUREMENTS: NO_FIGURE,
    FlagKind.SINGLE_SOURCE: f"{NO_FIGURE}, so only a second source can settle it",
    FlagKind.MATURITY: "a benchmark cannot show how far a feature is proven in production",
    FlagKind.METHOD_OR_ARTIFACT: "the paper and its code settle a doubt about method",
    FlagKind.OTHER: NO_FIGURE,
}
PAPERS = ("arxiv", "placeholder", "title")
CACHE_MOVES = ("ttft", "latency", "throughput", "request_rate", "cached_fraction")


@dataclass(eq=False)
class Group:
    scope: Scope
    doubt: int | None = None
    sighting: FlagOccurrence | None = None
    claims: dict[str, Expectation] = field(default_factory=dict)


def plan_jobs(
    extraction: ParsedBrief,
    claims: Sequence[Claim],
    sightings: Sequence[FlagOccurrence],
    settings: Settings,
) -> Plans:
    text = "\n".join(extraction.brief.lines)
    groups: list[Group] = []
    if set(CUES.said("engine", text)) - {"other"}:
        groups = _groups(extraction, claims, sightings, load_vocabulary(settings.vocabulary))
    plans = [plan for group in _without_repeats(groups) for plan in _plans(group)]
    planned = {plan.doubt for plan in plans}
    notes = {
        place: f"No job: {REASONS[sighting.kind]}."
        for place, sighting in enumerate(sightings)
        if place not in planned
    }
    return Plans(jobs=plans, notes=notes)


def _groups(
    extraction: ParsedBrief,
    claims: Sequence[Claim],
    sightings: Sequence[FlagOccurrence],
    vocabulary: Vocabulary,
) -> list[Group]:
    lines = extraction.brief.lines
    by_line: dict[int, Group] = {}
    for item in extraction.items:
        group = Group(Scope("\n".join(lines[item.line - 1 : item.last_line]), vocabulary))
        by_line |= dict.fromkeys(range(item.line, item.last_line + 1), group)
    for place, sighting in enumerate(sightings):
        doubt = sighting.doubt
        metric = sighting.comparison.metric if sighting.comparison else None
        group = Group(Scope(doubt.text, vocabulary, metric), place, sighting)
        by_line |= dict.fromkeys(range(doubt.line, doubt.last_line + 1), group)
    ids = {
        (mention.line, mention.start): claim.id
        for claim in claims
        if claim.kind is ClaimKind.NUMBER
        for mention in claim.mentions
    }
    for number in extraction.numbers:
        line = number.mention.line
        if line not in by_line:
            by_line[line] = Group(Scope(lines[line - 1], vocabulary))
        if claim_id := ids.get((line, number.mention.start)):
            _add(by_line[line], number.assertion, claim_id)
    return [group for group in dict.fromkeys(by_line.values()) if group.claims]


def _add(group: Group, number: Assertion, claim_id: str) -> None:
    sighting = group.sighting
    if sighting and sighting.kind is FlagKind.VERSION_ADVICE:
        return
    # A paper's figure is of its own system, unless it names an engine and all the conditions.
    of_paper = not sighting and any(ref.kind in PAPERS for ref in number.refs[:1])
    if of_paper and not CUES.said("engine", number.sentence[:LONGEST_SENTENCE]):
        return
    claim = expectation_of(number, claim_id, group.scope)
    if claim is None or (of_paper and not claim.decidable):
        return
    if sighting and sighting.comparison:
        claim = _as_compared(claim, sighting.comparison)
    known = group.claims.get(claim_id)
    if known is None or len(claim.unstated) < len(known.unstated):
        group.claims[claim_id] = claim


def _as_compared(claim: Expectation, comparison: Comparison) -> Expectation:
    """One source does not borrow the conditions that another states in the same sentence."""
    same = (f for f in comparison.figures if f.line == claim.line and claim.text in f.text)
    figure = next(same, None)
    lacking = [name for name in comparison.missing if not figure or name not in figure.conditions]
    unstated = claim.unstated or (
        lacking if claim.metric in CACHE_MOVES or claim.metric == "tpot" else []
    )
    return claim.model_copy(
        update={"source": figure.source if figure else "", "unstated": unstated}
    )


def _without_repeats(groups: Sequence[Group]) -> Iterator[Group]:
    """A figure that a summary repeats joins the doubt or the item that gives it in full."""
    owners: dict[object, Group] = {}
    ordered = sorted(groups, key=lambda group: (group.doubt is None, -len(group.claims)))
    for group in ordered:
        for claim_id, claim in list(group.claims.items()):
            figure = (claim.conditions.engine, claim.metric, claim.low, claim.high)
            repeated = None if claim.decidable else owners.get(figure)
            owner = owners.get(claim_id) or repeated or group
            if owner is not group and group.doubt is None:
                kept = owner.claims.setdefault(claim_id, group.claims.pop(claim_id))
                if claim.decidable and not kept.decidable:
                    owner.claims[claim_id] = claim
            owners.setdefault(claim_id, owner)
            owners.setdefault(figure, owner)
    return (group for group in ordered if group.claims)


def _plans(group: Group) -> Iterator[Plan]:
    gpus = group.scope.whole.gpus
    gpu_hint = gpus.pop() if len(gpus) == 1 else None
    for claims in _partition(_told_apart(list(group.claims.values()))):
        factors = _factors(group, claims)
        risk: Risk = "medium" if factors or any(claim.decidable for claim in claims) else "low"
        if group.sighting:
            risk = group.sighting.risk or "medium"
        # Conditions that no engine accepts, such as a million slots, make no job.
        with suppress(ValueError):
            plan = design(claims, factors, gpu_hint, risk)
            yield plan.model_copy(update={"doubt": group.doubt})


def _told_apart(claims: Sequence[Expectation]) -> list[Expectation]:
    """Two figures that one source gives for one setup differ in something that was not read."""

    def setup(claim: Expectation) -> object:
        return claim.source, claim.metric, claim.statistic, claim.conditions, claim.baseline

    values = defaultdict(set)
    for claim in claims:
        values[setup(claim)].add(claim.value)
    unclear = {"unstated": ["what sets it apart from the figure beside it"]}
    return [
        claim.model_copy(update=unclear)
        if claim.decidable and len(values[setup(claim)]) > 1
        else claim
        for claim in claims
    ]


def _partition(claims: Sequence[Expectation]) -> list[list[Expectation]]:
    """Claims that can be decided under different setups each need a job; the others share one.

    llama.cpp loads other model files than the GPU engines, so it has jobs of its own.
    """
    parts = defaultdict(list)
    for claim in claims:
        loads_gguf = {c.engine == "llama.cpp" for c in (claim.conditions, claim.baseline) if c}
        if len(loads_gguf) == 1:
            setup = claim.decidable and tuple(claim.conditions.known.get(name) for name in SHARED)
            parts[loads_gguf.pop(), setup].append(claim)
    return list(parts.values())


def _factors(group: Group, claims: Sequence[Expectation]) -> list[str]:
    """What the brief names as a cause, and what a conflict leaves open that an arm can switch."""
    if all(claim.decidable for claim in claims):
        return []
    text = group.scope.whole.plain
    cache_is_named = CONDITION_CUES.says("name.prefix_cache", text)
    settings = {claim.conditions.prefix_cache for claim in claims}
    in_conflict = group.sighting and group.sighting.kind is FlagKind.CONFLICTING_MEASUREMENTS
    cache_is_open = None in settings or len(settings) > 1
    cache_matters = any(claim.metric in CACHE_MOVES for claim in claims)
    cache = cache_is_open and (cache_is_named or (in_conflict and cache_matters))
    state = ["state_dtype", "state_pool"] if CUES.says("name.state_cache", text) else []
    return ["prefix_cache", *state] if cache else state
