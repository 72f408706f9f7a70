"""What a job's arms explain about a doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

from claimflow.conditions import condition_name
from claimflow.measure import wording
from claimflow.measure.given import disagreements
from claimflow.measure.job import Job
from claimflow.measure.outcomes import more_restarts, too_noisy
from claimflow.measure.plan import Expectation
from claimflow.measure.results import METRICS, Estimate, Series
from claimflow.measure.statistics import are_enough, ratio
from claimflow.model import Evidence
from claimflow.quantities.arithmetic import RUN_TO_RUN
from claimflow.wording import listed

MOST_COMPARISONS = 4
SMALL_GAP = 1.1
CHOOSE_THE_RELEASE = {"engine", "engine_version", "executable", "url"}


@dataclass(frozen=True)
class Effect:
    """Two arms that differ in one factor. `change` is the larger figure over the smaller."""

    factor: str
    engine: str
    larger: Series
    smaller: Series
    change: Estimate

    @property
    def is_real(self) -> bool:
        return self.change.ends[0] > 1

    @property
    def comparison(self) -> str:
        amount = wording.amount(self.change, is_ratio=True)
        return f"{self.larger.arm} is {amount} {self.smaller.arm}"

    @property
    def reading(self) -> str:
        if self.is_real:
            return "a real difference"
        if _is_settled(self.change.ends):
            return f"no difference of {SMALL_GAP - 1:.0%} or more"
        return too_noisy(more_restarts(self.change, _is_settled, is_ratio=True))


def _is_settled(ends: tuple[float, float]) -> bool:
    return ends[0] > 1 or ends[1] < SMALL_GAP


def effects(
    job: Job, measured: Sequence[Series], metric: str, statistic: str | None
) -> list[Effect]:
    """The ratios between two arms under one load that differ in one factor or are the only two."""
    arms = {arm.label: {"engine": arm.engine, **arm.knobs} for arm in job.arms}
    figures = [
        (series, figure)
        for series in measured
        if series.arm in arms
        and (figure := series.figure(metric, statistic))
        and are_enough(series.requests_a_run, statistic)
    ]
    found = []
    for pair in combinations(figures, 2):
        (small, lesser), (large, greater) = sorted(pair, key=lambda entry: entry[1].value)
        one, other = arms[small.arm], arms[large.arm]
        factors = [name for name in one | other if one.get(name) != other.get(name)]
        # Arms that were measured in different attempts may have met another card or release.
        releases = {small.conditions.engine_version, large.conditions.engine_version}
        is_fair = (small.load, small.conditions.gpu) == (large.load, large.conditions.gpu) and (
            len(releases) == 1 or not CHOOSE_THE_RELEASE.isdisjoint(factors)
        )
        is_pair = len(factors) == 1 or len(arms) == 2
        if is_fair and is_pair and (change := ratio(greater, lesser)):
            factor = factors[0] if len(factors) == 1 else "choice of arm"
            found.append(Effect(factor, one["engine"], large, small, change))
    return found


def explain(
    job_id: str, job: Job, measured: Sequence[Series], claims: Sequence[Expectation]
) -> tuple[str, list[Evidence]]:
    """The finding and its evidence, under the highest load that was measured."""
    metric, statistic = (claims[0].metric, claims[0].statistic) if claims else ("ttft", None)
    busiest = max((series.load for series in measured), key=lambda load: load.size)
    figures = [
        (series, figure)
        for series in measured
        if series.load == busiest and (figure := series.figure(metric, statistic))
    ]
    if not figures:
        return f"Job {job_id} ran, but the engine did not report {METRICS[metric].title}.", []
    found = effects(job, [series for series, _ in figures], metric, statistic)
    conditions = figures[0][0].conditions
    amounts = "; ".join(f"{series.arm}: {wording.amount(figure)}" for series, figure in figures)
    where = conditions.gpu or (conditions.device and "the CPU") or "an endpoint"
    sentences = [
        f"Job {job_id} measured {wording.title(figures[0][1])} with {conditions.model} on "
        f"{where} at {wording.load(busiest)}: {amounts}.",
        *_by_factor(found),
        *_gaps([claim for claim in claims if claim.metric == metric], found),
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


def _by_factor(found: Sequence[Effect]) -> Iterator[str]:
    for factor in dict.fromkeys(effect.factor for effect in found):
        name, own = condition_name(factor), [e for e in found if e.factor == factor]
        if real := [effect.comparison for effect in own if effect.is_real]:
            yield f"The {name} matters: {'; '.join(real[:MOST_COMPARISONS])}."
        else:
            widest = max(own, key=lambda effect: effect.change.ends[1])
            yield f"On the {name}, {widest.comparison}: {widest.reading}."


def _gaps(claims: Sequence[Expectation], found: Sequence[Effect]) -> Iterator[str]:
    """For each engine whose claimed figures differ, a sentence on whether a factor explains it."""
    for engine in dict.fromkeys(claim.conditions.engine for claim in claims):
        levels = [c for c in claims if c.conditions.engine == engine and not c.baseline]
        own = [e for e in found if e.engine == engine and e.factor != "engine"]
        factors = {effect.factor for effect in own}
        gaps = (
            one.value / other.value
            for one, other in permutations(levels, 2)
            if other.value > 0 and _are_comparable(one, other, factors)
        )
        if own and (gap := max(gaps, default=1)) > 1 + RUN_TO_RUN:
            differ = f"The brief's figures for {wording.engine_name(engine)} differ by {gap:.2f}×"
            yield f"{differ}; {_account(gap, own)}."


def _are_comparable(one: Expectation, other: Expectation, factors: set[str]) -> bool:
    """Whether two claims state nothing that sets their figures apart, but for these factors."""
    statistics = {one.statistic, other.statistic} - {None}
    apart = disagreements(one.conditions, other.conditions.known)
    return len(statistics) < 2 and factors.issuperset(apart)


def _account(gap: float, found: Sequence[Effect]) -> str:
    def names(some: Sequence[Effect]) -> str:
        return listed(dict.fromkeys(condition_name(e.factor) for e in some))

    large_enough = [effect for effect in found if effect.change.ends[1] >= gap]
    if real := [effect for effect in large_enough if effect.is_real]:
        return f"the {names(real)} could account for that"
    if large_enough:
        return f"the runs are too noisy to tell whether the {names(large_enough)} accounts for that"
    return f"the {names(found)} did not account for that here"
