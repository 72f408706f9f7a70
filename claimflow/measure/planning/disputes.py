"""What is in dispute among the claims of one item or doubt, or why no job can test it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from claimflow.flags.records import FlagOccurrence
from claimflow.measure import wording
from claimflow.measure.plan import A_CHANGE, NOT_TOLD_APART, Expectation
from claimflow.measure.planning.cues import CUES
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
from claimflow.measure.verdicts import MOST_WORDS
from claimflow.model import FlagKind, Risk
from claimflow.wording import listed

MOST_FACTORS = 3
CACHE_MOVES = ("ttft", "latency", "throughput", "request_rate")
OURS = "vLLM, SGLang or llama.cpp"
NOT_ABOUT_SPEED = {
    FlagKind.VERSION_ADVICE: "releases and their notes settle which version to use",
    FlagKind.MATURITY: "a benchmark cannot show how far a feature is proven in production",
    FlagKind.METHOD_OR_ARTIFACT: "the paper and its code settle a doubt about method",
}
# These seldom name what is in dispute, and the figurative ones only beside a figure.
VAGUE = ("gap", "kv_cache")
FIGURATIVE = ("cost", "compute")
METRIC_OF = {
    "yuan": "cost",
    "benchmark": "quality",
    "energy": "energy",
    "power": "energy",
    "money": "cost",
}
UNMEASURED = {
    "quality": "accuracy or quality",
    "energy": "energy",
    "memory": "memory",
    "cost": "cost",
}


def disputes(
    claims: Sequence[Expectation], scope: Scope, flag: FlagOccurrence | None
) -> Iterator[Dispute]:
    """One for each job. Raises NoJobError if there is none."""
    ours = [c for c in claims if all(s.engine not in (None, "other") for s in setups_of([c]))]
    if flag:
        _require_a_speed(scope, flag, claims)
    scope = scope.whole
    if not ours:
        yield _without_figures(claims, scope, flag)
        return
    if len(ours) == 1 < len(claims) and not (ours[0].decidable or ours[0].baseline):
        _require_our_engines(scope, claims)
    for name in (name for claim in ours for name in claim.varied if name in ONE_TO_A_JOB):
        raise NoJobError(
            f"its two sides differ in {wording.condition_name(name)}, which the arms of a planned "
            "job share; write a job file for each"
        )
    for part in _partition(ours):
        leading = _leading(part, scope)
        setups = _arm_setups(leading, scope)
        contrasted = _contrasted(setups, scope)
        if not (scope.named or scope.systems):
            _require_a_known_cause(leading, setups)
        to_vary = _open_factors(leading, contrasted, scope, flag)
        if _only_hit_rates(leading) and "a data set" in scope.beyond:
            raise NoJobError("a hit rate is a property of its traffic, which no job replays")
        has_own_point = bool(contrasted or (to_vary and not flag))
        if systems := _systems(leading, scope, has_own_point=has_own_point):
            raise NoJobError(f"it involves {listed(systems)}, which no job sets up")
        is_decidable = any(claim.decidable for claim in part)
        risk: Risk = "medium" if to_vary or contrasted or is_decidable else "low"
        metrics = sorted({claim.metric for claim in leading})
        risk = (flag.risk or "medium") if flag else risk
        yield Dispute(part, metrics, setups, to_vary, scope.mentioned, risk)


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


def _require_a_speed(scope: Scope, flag: FlagOccurrence, claims: Sequence[Expectation]) -> None:
    """What the doubt's sources differ on, or else what its words are about, must be one."""
    vocabulary = scope.lexicon.vocabulary
    named = vocabulary.metrics(scope.plain)
    if CUES.says("doubt.grants", scope.plain):
        _refuse_unmeasured(_other_metrics(scope), scope)
        raise NoJobError("it grants the speed, and doubts something that no job measures")
    if scope.about and not any(vocabulary.related(metric, "speed") for metric in named):
        # Memory is a usual cause of a speed, and so is at home in a doubt about one.
        _refuse_unmeasured([m for m in _other_metrics(scope) if m != "memory"], scope)
    elif not scope.about and len(claims) <= 1:
        metrics = [flag.comparison.metric] if flag.comparison else []
        results = (q for r in scope.readings for q in r.results if not (claims or q.setting))
        metrics += [m for q in results for m in q.metrics]
        _refuse_unmeasured([metric for metric in metrics if metric in named], scope)


def _other_metrics(scope: Scope) -> list[str]:
    """By their names, by their units, or by the name of a test of quality."""
    vocabulary = scope.lexicon.vocabulary
    named = [metric for metric in vocabulary.metrics(scope.plain) if metric not in FIGURATIVE]
    units = [q.dimension for reading in scope.readings for q in reading.quantities]
    kinds = map(vocabulary.kind, vocabulary.terms(scope.plain))
    return named + [METRIC_OF[each] for each in (*kinds, *units) if each in METRIC_OF]


def _refuse_unmeasured(metrics: Sequence[str], scope: Scope) -> None:
    vocabulary = scope.lexicon.vocabulary
    for metric in metrics:
        for broad, title in UNMEASURED.items():
            is_metric = metric in vocabulary.metric_table.keys() - vocabulary.things - {*VAGUE}
            if is_metric and vocabulary.distance(metric, broad) is not None:
                raise NoJobError(f"it disputes {title}, and a job measures only speed and caching")


def _require_our_engines(scope: Scope, claims: Sequence[Expectation]) -> None:
    """A job with one side of a comparison would settle nothing."""
    named = CUES.pattern("engine.other").search(scope.plain)
    if named or any(setup.engine == "other" for setup in setups_of(claims)):
        raise NoJobError(
            f"it is about {named[0] if named else 'another system'}, and a planned job starts only "
            f"{OURS}; a job file can load a running server as an endpoint"
        )


def _require_a_known_cause(claims: Sequence[Expectation], setups: Sequence[Conditions]) -> None:
    """Two figures of one source differ in something. If we read no difference, no arm has it."""
    unexplained = [c for c in claims if A_CHANGE in c.beyond or NOT_TOLD_APART in c.unstated]
    if unexplained and len(set(setups)) == 1:
        words = [f"“{each}”" for each in unexplained[0].unknown[:MOST_WORDS]]
        among = f"; it says {listed(words)}" if words else ""
        raise NoJobError(f"claimflow knows no factor in which its figures differ{among}")


def _without_figures(
    claims: Sequence[Expectation], scope: Scope, flag: FlagOccurrence | None
) -> Dispute:
    """A doubt that names an engine, a speed and a cause can be tested without a figure."""
    engines = [each for each in scope.mentioned.get("engine", []) if each != "other"]
    metrics = scope.speeds
    kind = flag.kind if flag else FlagKind.OTHER
    has_versions = any(scope.mentioned.get(version_of(engine), [])[1:] for engine in engines)
    if kind in NOT_ABOUT_SPEED and not claims and not (metrics and (has_versions or scope.topics)):
        raise NoJobError(NOT_ABOUT_SPEED[kind])
    if not (metrics or claims):
        _refuse_unmeasured(_other_metrics(scope), scope)
    _require_our_engines(scope, claims)
    if scope.systems:
        raise NoJobError(f"it involves {listed(scope.systems)}, which no job sets up")
    if claims and not engines:
        raise NoJobError(f"it does not say that its figures are of {OURS}")
    if not (engines and metrics and flag):
        lack = f"it gives no speed, cache or concurrency figure of {OURS}"
        alone = ", so only a second source can settle it" * (kind is FlagKind.SINGLE_SOURCE)
        raise NoJobError(NOT_ABOUT_SPEED.get(kind, lack + alone))
    shared = {n: v[0] for n, v in scope.stated.items() if n in SHARED and len(v) == 1}
    setups = [
        Conditions(engine=engine, engine_version=version, device=scope.device, **shared)
        for engine in engines
        for version in scope.mentioned.get(version_of(engine), [None])
    ]
    to_vary = _open_factors([], _contrasted(setups, scope), scope, flag)
    if len(setups) == 1 and not to_vary:
        raise NoJobError("what it sets against the engine is no factor that a job can vary")
    return Dispute([], metrics, setups, to_vary, scope.mentioned, flag.risk or "medium")


def _partition(claims: Sequence[Expectation]) -> list[list[Expectation]]:
    """Claims on different cards, models or lengths each need a job. One that is silent joins one.

    llama.cpp loads other model files than the GPU engines, so it has jobs of its own.
    """
    parts: dict[bool, list[tuple[Values, list[Expectation]]]] = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: not claim.decidable):
        loads_gguf = {setup.engine == "llama.cpp" for setup in setups_of([claim])}
        if len(loads_gguf) > 1:
            raise NoJobError(
                "llama.cpp loads other model files than vLLM and SGLang; in a job file, each arm "
                "can have its own"
            )
        known = claim.conditions.known
        stated = {n: [known[n]] for n in ONE_TO_A_JOB if n in known and n not in claim.unstated}
        if claim.decidable:
            stated |= {"device": [known.get("device")]}
        jobs = parts[loads_gguf.pop()]
        fitting = (job for job in jobs if all(job[0].get(n, v) == v for n, v in stated.items()))
        if (job := next(fitting, None)) is None:
            jobs.append(job := ({}, []))
        job[0].update(stated)
        job[1].append(claim)
    return [sorted(part, key=claims.index) for jobs in parts.values() for _, part in jobs]


def _contrasted(
    setups: Sequence[Conditions], scope: Scope, *, by_default: bool = True
) -> list[str]:
    """The factors of which one engine is given two levels, be one of them only its default."""
    levels: dict[tuple[str, str | None], set[object]] = defaultdict(set)
    for setup in setups:
        for name, factor in scope.lexicon.factors.items():
            level = setup.known.get(name, factor.default if by_default else None)
            levels[name, setup.engine] |= {level} - {None}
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


def _systems(claims: Sequence[Expectation], scope: Scope, *, has_own_point: bool) -> list[str]:
    """What no job can start. Named away from the figures, it may only block their verdicts."""
    beside = [r for claim in claims for r in scope.by_line.get(claim.line, []) if r.results]
    own = list(dict.fromkeys(name for reading in beside for name in reading.systems))
    return own if has_own_point else scope.systems
