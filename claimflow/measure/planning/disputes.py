"""What is in dispute among the claims of one item or doubt, and so what a job should vary."""

from collections import defaultdict
from collections.abc import Sequence

from claimflow.flags.records import FlagOccurrence
from claimflow.measure.plan import Expectation
from claimflow.measure.planning import reasons
from claimflow.measure.planning.design import (
    ONE_TO_A_JOB,
    SHARED,
    Dispute,
    NoJobError,
    setups_of,
    without_guesses,
)
from claimflow.measure.planning.reading import version_of
from claimflow.measure.planning.scope import Scope, Values
from claimflow.measure.results import Conditions
from claimflow.model import FlagKind, Risk

MOST_FACTORS = 3
CACHE_MOVES = ("ttft", "latency", "throughput", "request_rate")


def parts_of(claims: Sequence[Expectation], scope: Scope) -> list[list[Expectation]]:
    """The claims about our engines, job by job. Raises NoJobError."""
    ours = [c for c in claims if all(s.engine not in (None, "other") for s in setups_of([c]))]
    if len(ours) == 1 < len(claims) and not (ours[0].decidable or ours[0].baseline):
        reasons.require_our_engines(scope, claims)
    return _partition(ours)


def dispute_in(part: Sequence[Expectation], scope: Scope, flag: FlagOccurrence | None) -> Dispute:
    """Raises NoJobError."""
    leading = _leading(part, scope)
    for claim in leading:
        reasons.require_one_job_for(claim)
    setups = _arm_setups(leading, scope)
    if not (scope.named or scope.systems):
        reasons.require_a_known_cause(leading, setups)
    if _only_hit_rates(leading) and "a data set" in scope.beyond:
        raise NoJobError("a hit rate is a property of its traffic, which no job replays")
    contrasted = _contrasted(setups, scope)
    to_vary = _open_factors(leading, contrasted, scope, flag)
    reasons.require_a_stock_system(
        leading, scope, has_point=bool(contrasted or (to_vary and not flag))
    )
    can_settle = to_vary or contrasted or any(claim.decidable for claim in part)
    risk: Risk = (flag.risk or "medium") if flag else "medium" if can_settle else "low"
    metrics = sorted({claim.metric for claim in leading})
    return Dispute(part, metrics, setups, to_vary, scope.mentioned, risk)


def _leading(claims: Sequence[Expectation], scope: Scope) -> list[Expectation]:
    """Those that the arms are made for. One that is unclear on a factor would add a stock arm."""
    factors = scope.lexicon.factors

    def is_unclear(claim: Expectation) -> bool:
        lacking = (factors.keys() & claim.unstated) - claim.conditions.known.keys()
        return any(factors[name].default is not None for name in lacking)

    leading = [claim for claim in claims if "engine" not in claim.unstated] or list(claims)
    return [claim for claim in leading if not is_unclear(claim)] or leading


def _arm_setups(claims: Sequence[Expectation], scope: Scope) -> list[Conditions]:
    """That two reports used different numbers of cards is no dispute about parallelism."""
    setups = setups_of(claims)
    counts = {(c.line, s.gpus) for c in claims for s in without_guesses([c]) if s.gpus}
    is_compared = len(counts) > len({line for line, _ in counts})
    is_point = is_compared or "gpus" in scope.topics or any(c.decidable for c in claims)
    if is_point or len({setup.gpus for setup in setups} - {None}) < 2:
        return setups
    return [setup.model_copy(update={"gpus": None}) for setup in setups]


def without_figures(claims: Sequence[Expectation], scope: Scope, flag: FlagOccurrence) -> Dispute:
    """A doubt that names an engine, a speed and a cause can be tested without a figure."""
    reasons.require_a_question(claims, scope, flag.kind)
    shared = {n: v[0] for n, v in scope.stated.items() if n in SHARED and len(v) == 1}
    setups = [
        Conditions(engine=engine, engine_version=version, device=scope.device, **shared)
        for engine in scope.engines
        for version in scope.mentioned.get(version_of(engine), [None])
    ]
    to_vary = _open_factors([], _contrasted(setups, scope), scope, flag)
    if len(setups) == 1 and not to_vary:
        raise NoJobError("what it sets against the engine is no factor that a job can vary")
    return Dispute([], scope.speeds, setups, to_vary, scope.mentioned, flag.risk or "medium")


def _partition(claims: Sequence[Expectation]) -> list[list[Expectation]]:
    """Claims on different cards, models or lengths each need a job. One that is silent joins one.

    llama.cpp loads other model files than the GPU engines, so it has jobs of its own.
    """
    parts: dict[bool, list[tuple[Values, list[Expectation]]]] = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: not claim.decidable):
        known = claim.conditions.known
        stated = {n: [known[n]] for n in ONE_TO_A_JOB if n in known and n not in claim.unstated}
        if claim.decidable:
            stated |= {"device": [known.get("device")]}
        jobs = parts[claim.conditions.engine == "llama.cpp"]
        fitting = (job for job in jobs if all(job[0].get(n, v) == v for n, v in stated.items()))
        if (job := next(fitting, None)) is None:
            jobs.append(job := ({}, []))
        job[0].update(stated)
        job[1].append(claim)
    order = {claim.claim_id: place for place, claim in enumerate(claims)}
    return [
        sorted(part, key=lambda c: order[c.claim_id]) for jobs in parts.values() for _, part in jobs
    ]


def _contrasted(
    setups: Sequence[Conditions], scope: Scope, *, by_default: bool = True
) -> list[str]:
    """The factors of which one engine is given two levels, be one of them only its default."""
    levels: dict[tuple[str, str | None], set[object]] = defaultdict(set)
    for known in (setup.known for setup in setups):
        for name, factor in scope.lexicon.factors.items():
            level = known.get(name, factor.default if by_default else None)
            levels[name, known.get("engine")] |= {level} - {None}
    return list(dict.fromkeys(name for (name, _), given in levels.items() if len(given) > 1))


def _open_factors(
    claims: Sequence[Expectation],
    contrasted: Sequence[str],
    scope: Scope,
    flag: FlagOccurrence | None,
) -> Values:
    """What the brief names as a cause, or leaves open, with the levels to compare."""
    factors, setups = scope.lexicon.factors, setups_of(claims)
    is_settled = bool(claims) and all(claim.decidable for claim in claims)
    wondered = [n for r in scope.readings if r.is_hedged for n in (*r.named, *r.values)]
    listed_twice = [n for n, levels in scope.mentioned.items() if len(levels) > 1]
    firm = _contrasted(without_guesses(claims), scope, by_default=False)
    is_open = set(firm).isdisjoint(contrasted)
    names = [*wondered, *(scope.named + listed_twice) * is_open] * (not is_settled)
    names = [n for n in names if n in factors and n not in contrasted]
    names = [n for n in names if n != "gpus" or n in scope.topics]
    names = [n for n in names if n in listed_twice or factors[n].levels or n == "state_pool"]
    # A hit rate needs the cache on.
    names = [n for n in names if n != "prefix_cache" or not _only_hit_rates(claims)]
    in_conflict = flag and flag.kind is FlagKind.CONFLICTING_MEASUREMENTS
    others = {(setup.engine, setup.concurrency, setup.arrival_rate) for setup in setups}
    is_one_setup = all(len(set(values) - {None}) <= 1 for values in zip(*others, strict=True))
    if flag and not (names or contrasted) and is_one_setup:
        names = [
            name
            for name, levels in scope.mentioned.items()
            if name in factors and factors[name].default not in (None, levels[0])
        ]
    own = [c for c in claims if flag and flag.doubt.line <= c.line <= flag.doubt.last_line]
    cache_matters = any(c.metric in CACHE_MOVES and not c.baseline for c in own)
    is_cache_open = any(setup.prefix_cache is None for setup in setups)
    if in_conflict and cache_matters and is_cache_open and not (names or contrasted):
        names = ["prefix_cache"]
    chosen = list(dict.fromkeys(names))[:MOST_FACTORS]
    return {name: _levels(name, scope) for name in factors if name in chosen}


def _only_hit_rates(claims: Sequence[Expectation]) -> bool:
    return {claim.metric for claim in claims} == {"cached_fraction"}


def _levels(name: str, scope: Scope) -> list[object]:
    """Those that the brief names, and a counterpart for one alone."""
    factor = scope.lexicon.factors[name]
    named = scope.mentioned.get(name, [])
    named = [level for level in named if level is not True] if len(named) > 2 else named
    if len(named) > 1:
        return sorted(named, key=lambda level: level is not True) if True in named else named
    if not named or named[0] in factor.levels or not factor.levels:
        return list(factor.levels)
    return [factor.counterpart(named[0]), named[0]]
