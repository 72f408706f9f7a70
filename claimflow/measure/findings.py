"""What a job's arms explain about a doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from claimflow.measure import wording
from claimflow.measure.job import Job
from claimflow.measure.plan import Expectation
from claimflow.measure.results import METRICS, Estimate, Series
from claimflow.measure.statistics import ratio
from claimflow.model import Evidence
from claimflow.wording import listed

MOST_COMPARISONS = 4
SMALL_GAP = 1.1


@dataclass(frozen=True)
class Effect:
    """Two arms that differ in one factor. `change` is the larger figure over the smaller."""

    factor: str
    engine: str
    comparison: str
    change: Estimate

    @property
    def is_real(self) -> bool:
        return (self.change.low or 0) > 1


def explain(
    job_id: str, job: Job, measured: Sequence[Series], claims: Sequence[Expectation]
) -> tuple[str, list[Evidence]]:
    """The finding and its evidence, at the highest concurrency that was measured."""
    metric, statistic = (claims[0].metric, claims[0].statistic) if claims else ("ttft", None)
    busiest = max(series.conditions.concurrency or 0 for series in measured)
    figures = [
        (series, figure)
        for series in measured
        if series.conditions.concurrency == busiest and (figure := series.figure(metric, statistic))
    ]
    if not figures:
        return f"Job {job_id} ran, but the engine did not report {METRICS[metric].title}.", []
    effects = list(_effects(job, figures))
    conditions = figures[0][0].conditions
    amounts = "; ".join(f"{series.arm}: {wording.amount(figure)}" for series, figure in figures)
    where = conditions.gpu or (conditions.device and "the CPU") or "an endpoint"
    sentences = [
        f"Job {job_id} measured {wording.title(figures[0][1])} with {conditions.model} on "
        f"{where} at concurrency {busiest}: {amounts}.",
        *_by_factor(effects),
        *_gaps([claim for claim in claims if claim.metric == metric], effects),
    ]
    if claims and not any(claim.decidable for claim in claims):
        sentences.append("The run's conditions are assumed, so no source's verdict changes.")
    evidence = [
        Evidence(
            source=f"job:{job_id}",
            locator=series.arm,
            quote=wording.measured(figure, series.conditions),
        )
        for series, figure in figures
    ]
    return " ".join(sentences), evidence


def _effects(job: Job, figures: list[tuple[Series, Estimate]]) -> Iterator[Effect]:
    arms = {arm.label: arm.model_dump(exclude={"name"}) for arm in job.arms}
    for pair in combinations(figures, 2):
        (small, lesser), (large, greater) = sorted(pair, key=lambda entry: entry[1].value)
        factors = [
            name for name, value in arms[small.arm].items() if arms[large.arm][name] != value
        ]
        if len(factors) != 1 or not (change := ratio(greater, lesser)):
            continue
        amount = wording.amount(change, is_ratio=True)
        comparison = f"{large.arm} is {amount} {small.arm}"
        yield Effect(factors[0], arms[small.arm]["engine"], comparison, change)


def _by_factor(effects: Sequence[Effect]) -> Iterator[str]:
    for factor in dict.fromkeys(effect.factor for effect in effects):
        name = wording.condition_name(factor)
        real = [e.comparison for e in effects if e.factor == factor and e.is_real]
        if real:
            yield f"The {name} matters: {'; '.join(real[:MOST_COMPARISONS])}."
        else:
            yield f"The {name} shows no effect beyond the noise."


def _gaps(claims: Sequence[Expectation], effects: Sequence[Effect]) -> Iterator[str]:
    """For each engine on which the sources differ, whether one factor is enough to explain it."""
    for engine in dict.fromkeys(claim.conditions.engine for claim in claims):
        values = [c.value for c in claims if c.conditions.engine == engine and not c.baseline]
        own = [e for e in effects if e.engine == engine and e.factor != "engine"]
        if own and values and min(values) > 0 and (gap := max(values) / min(values)) > SMALL_GAP:
            differ = f"The brief's figures for {wording.engine_name(engine)} differ by {gap:.2f}×"
            yield f"{differ}; {_account(gap, own)}."


def _account(gap: float, effects: Sequence[Effect]) -> str:
    def names(some: Sequence[Effect]) -> str:
        return listed(dict.fromkeys(wording.condition_name(e.factor) for e in some))

    large_enough = [effect for effect in effects if (effect.change.high or 0) >= gap]
    if real := [effect for effect in large_enough if effect.is_real]:
        return f"the {names(real)} could account for that"
    if large_enough:
        return f"the runs are too noisy to tell whether the {names(large_enough)} accounts for that"
    return f"the {names(effects)} did not account for that here"
