"""Why no job can test a dispute. Each function raises NoJobError with the reason, or passes."""

from collections.abc import Sequence

from claimflow.flags.records import FlagOccurrence
from claimflow.measure import wording
from claimflow.measure.plan import A_CHANGE, NOT_TOLD_APART, Expectation
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import ONE_TO_A_JOB, NoJobError, setups_of
from claimflow.measure.planning.reading import version_of
from claimflow.measure.planning.scope import Scope
from claimflow.measure.results import Conditions
from claimflow.measure.verdicts import MOST_WORDS
from claimflow.model import FlagKind
from claimflow.wording import listed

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


def require_a_speed(scope: Scope, flag: FlagOccurrence, claims: Sequence[Expectation]) -> None:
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


def require_our_engines(scope: Scope, claims: Sequence[Expectation]) -> None:
    """A job with one side of a comparison would settle nothing."""
    named = CUES.pattern("engine.other").search(scope.plain)
    if named or any(setup.engine == "other" for setup in setups_of(claims)):
        raise NoJobError(
            f"it is about {named[0] if named else 'another system'}, and a planned job starts only "
            f"{OURS}; a job file can load a running server as an endpoint"
        )


def require_a_known_cause(claims: Sequence[Expectation], setups: Sequence[Conditions]) -> None:
    """Two figures of one source differ in something. If we read no difference, no arm has it."""
    unexplained = [c for c in claims if A_CHANGE in c.beyond or NOT_TOLD_APART in c.unstated]
    if unexplained and len(set(setups)) == 1:
        words = [f"“{each}”" for each in unexplained[0].unknown[:MOST_WORDS]]
        among = f"; it says {listed(words)}" if words else ""
        raise NoJobError(f"claimflow knows no factor in which its figures differ{among}")


def require_one_job_for(gain: Expectation) -> None:
    """Both sides of a gain must be arms of one job."""
    if shared := sorted(gain.varied.intersection(ONE_TO_A_JOB)):
        raise NoJobError(
            f"its two sides differ in {wording.condition_name(shared[0])}, which the arms of a "
            "planned job share; write a job file for each"
        )
    if len({setup.engine == "llama.cpp" for setup in setups_of([gain])}) > 1:
        raise NoJobError(
            "llama.cpp loads other model files than vLLM and SGLang; in a job file, each arm can "
            "have its own"
        )


def require_a_stock_system(claims: Sequence[Expectation], scope: Scope, *, has_point: bool) -> None:
    """For a job that has a point of its own, what is named away from the figures is no bar."""
    beside = [r for claim in claims for r in scope.by_line.get(claim.line, []) if r.results]
    own = list(dict.fromkeys(name for reading in beside for name in reading.systems))
    if systems := own if has_point else scope.systems:
        raise NoJobError(f"it involves {listed(systems)}, which no job sets up")


def require_a_question(claims: Sequence[Expectation], scope: Scope, kind: FlagKind) -> None:
    """Without a figure of our engines, a doubt must at least name one of them, and a speed."""
    engines, metrics = scope.engines, scope.speeds
    has_versions = any(scope.mentioned.get(version_of(engine), [])[1:] for engine in engines)
    if kind in NOT_ABOUT_SPEED and not claims and not (metrics and (has_versions or scope.topics)):
        raise NoJobError(NOT_ABOUT_SPEED[kind])
    if not (metrics or claims):
        _refuse_unmeasured(_other_metrics(scope), scope)
    require_our_engines(scope, claims)
    require_a_stock_system([], scope, has_point=False)
    if claims and not engines:
        raise NoJobError(f"it does not say that its figures are of {OURS}")
    if not (engines and metrics):
        lack = f"it gives no speed, cache or concurrency figure of {OURS}"
        alone = ", so only a second source can settle it" * (kind is FlagKind.SINGLE_SOURCE)
        raise NoJobError(NOT_ABOUT_SPEED.get(kind, lack + alone))
