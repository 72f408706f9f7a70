"""The set-ups that a job starts from, for a doubt or for an item that nobody doubts."""

from collections.abc import Sequence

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
from claimflow.measure.planning.doubts import DisputedPoint
from claimflow.measure.planning.scope import SetupScope, Values, merged
from claimflow.measure.results import Conditions
from claimflow.model import Risk

MOST_FACTORS = 3


def parts_of(claims: Sequence[Expectation]) -> list[list[Expectation]]:
    """The claims grouped into jobs by card, model and length. One that states none joins any."""
    jobs: list[tuple[Values, list[Expectation]]] = []
    for claim in sorted(claims, key=lambda claim: not claim.decidable):
        known = claim.conditions.known
        stated = {n: [known[n]] for n in ONE_TO_A_JOB if n in known and n not in claim.unstated}
        if claim.decidable:
            stated |= {"device": [known.get("device")]}
        fitting = (job for job in jobs if all(job[0].get(n, v) == v for n, v in stated.items()))
        if (job := next(fitting, None)) is None:
            jobs.append(job := ({}, []))
        job[0].update(stated)
        job[1].append(claim)
    order = {claim.claim_id: place for place, claim in enumerate(claims)}
    return [sorted(part, key=lambda claim: order[claim.claim_id]) for _, part in jobs]


def of_doubt(
    part: Sequence[Expectation], scope: SetupScope, point: DisputedPoint, risk: Risk
) -> Dispute:
    """The dispute for a doubt's claims.

    All arms share the settings that the text gives one value, or else a decidable claim's set-up.
    """
    factors = scope.lexicon.factors
    setups = setups_of([claim for claim in part if claim.decidable])
    varied = {
        name: list(dict.fromkeys([*levels, *(s.known[name] for s in setups if name in s.known)]))
        for name, levels in point.varied.items()
    }
    ours = (s for s in scope.parsed if set(s.values.get("engine", ())) <= set(point.engines))
    given = {name: values[0] for name, values in merged(ours).items() if len(values) == 1}
    given |= {n: s.known[n] for s in setups_of(part) for n in ONE_TO_A_JOB if n in s.known}
    for engine in [each for each in point.engines if all(s.engine != each for s in setups)]:
        shared = {
            name: value
            for name, value in given.items()
            if name in SHARED or (name in factors and factors[name].flags(engine, value))
            if name not in varied
        }
        setups.append(Conditions(engine=engine, device=scope.device, **shared))
    clear = [claim for claim in part if "metric" not in claim.unstated]
    metrics = sorted({claim.metric for claim in clear or part}) or scope.speeds or ["throughput"]
    return Dispute(part, metrics, setups, varied, scope.mentioned, risk, given.get("model"))


def of_item(part: Sequence[Expectation], scope: SetupScope) -> Dispute:
    """The dispute for undoubted claims: their set-ups, and the causes named. Raises NoJobError."""
    for claim in part:
        reasons.require_one_job_for(claim)
    factors, setups = scope.lexicon.factors, _arm_setups(part, scope)
    if not scope.named and len(set(setups)) == 1:
        reasons.require_a_known_cause(part)
    metrics = sorted({claim.metric for claim in part})
    only_hit_rates = metrics == ["cached_fraction"]
    if only_hit_rates:
        reasons.require_a_load_of_ours(scope, part)
    contrasted = [name for name in factors if len({s.known.get(name) for s in setups} - {None}) > 1]
    is_sure = any(name not in claim.unstated for name in contrasted for claim in part)
    is_settled = is_sure or all(claim.decidable for claim in part)
    causes = [name for name in scope.named if name in factors and name not in contrasted]
    # A hit rate needs the cache on.
    causes = [name for name in causes if name != "prefix_cache" or not only_hit_rates]
    varied = {
        name: factors[name].compared(factors[name].definite(scope.mentioned.get(name, [])))
        for name in causes[: 0 if is_settled else MOST_FACTORS]
        if factors[name].levels or name == "state_pool"
    }
    beside = [s for claim in part for s in scope.by_line.get(claim.line, []) if s.results]
    if any(s.systems for s in beside) or (scope.systems and not (varied or contrasted)):
        raise NoJobError("no job sets up its system")
    can_settle = varied or contrasted or any(claim.decidable for claim in part)
    risk: Risk = "medium" if can_settle else "low"
    return Dispute(part, metrics, setups, varied, scope.mentioned, risk)


def _arm_setups(claims: Sequence[Expectation], scope: SetupScope) -> list[Conditions]:
    """The claims' set-ups, less the counts of cards where reports only happen to differ in them."""
    setups = setups_of(claims)
    counts = {(c.line, s.gpus) for c in claims for s in without_guesses([c]) if s.gpus}
    is_compared = len(counts) > len({line for line, _ in counts})
    is_point = is_compared or "gpus" in scope.topics or any(c.decidable for c in claims)
    if is_point or len({setup.gpus for setup in setups} - {None}) < 2:
        return setups
    return [setup.model_copy(update={"gpus": None}) for setup in setups]
