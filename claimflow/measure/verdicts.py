"""What a measurement says about a claim.

It decides only a claim that states its conditions, only under them, and only beyond the noise.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from claimflow.conditions import condition_name
from claimflow.measure import wording
from claimflow.measure.factors import Factor
from claimflow.measure.job import SLO_LIMITS
from claimflow.measure.matching import differences
from claimflow.measure.outcomes import PlainOutcome, more_restarts, outcome, too_noisy
from claimflow.measure.plan import Expectation
from claimflow.measure.results import LATENCIES, METRICS, Conditions, Estimate, Series
from claimflow.measure.statistics import are_enough, ratio, requests_needed
from claimflow.model import Evidence, Record, Status, Verdict
from claimflow.rules import Rule
from claimflow.wording import listed

Bearing = Literal["supports", "contradicts", "inconclusive", "other_conditions"]

# Two machines of one description differ, so a speed has a band that supports it, and a wider one
# outside which it is contradicted. A count has neither.
SPEED_MARGINS = (0.10, 0.25)
MARGINS = {"streams": (0.0, 0.0), "cached_fraction": (0.05, 0.15)}
# An engine chooses these by itself, so two arms may differ in them and still be a pair.
RESOLVED = {"slots", "state_pool"}
OF_THE_ENGINE = {"engine_version", "state_dtype"}
MOST_WORDS = 4
STATUSES = {"supports": Status.SUPPORTED, "contradicts": Status.CONTRADICTED}
RULES = {"supports": Rule.MEASUREMENT_AGREES, "contradicts": Rule.MEASUREMENT_DIFFERS}


class MeasurementResult(Record):
    """What one job says of one claim: a row of `measured_claims`."""

    bearing: Bearing
    reason: str
    quote: str
    arm: str
    # These are null in a row that an earlier release stored, until its job is weighed again.
    metric: str | None = None
    statistic: str | None = None
    unit: str | None = None
    claimed: float | None = None
    measured: float | None = None
    low: float | None = None
    high: float | None = None
    restarts: int | None = None
    outcome: PlainOutcome | None = None
    more_restarts: int | None = None
    conditions: dict[str, Any] | None = None
    baseline_arm: str | None = None

    def verdict(self, job_id: str) -> Verdict | None:
        if self.bearing not in STATUSES:
            return None
        return Verdict(
            status=STATUSES[self.bearing],
            rule=RULES[self.bearing],
            reason=self.reason,
            decided_by=f"measurement:{job_id}",
            evidence=[Evidence(source=f"job:{job_id}", locator=self.arm, quote=self.quote)],
        )


@dataclass(frozen=True)
class _Candidate:
    """A series, the figures that the claim may mean, and the stated conditions that it fails."""

    series: Series
    figures: list[Estimate]
    unmet: list[str]
    baseline: Series | None = None


def weigh(
    claim: Expectation, measured: Sequence[Series], factors: Mapping[str, Factor] | None = None
) -> MeasurementResult | None:
    """What the measured series say of a claim, or None if none gives its metric or its ratio."""
    candidates = [
        found for series in measured if (found := _candidate(claim, series, measured, factors))
    ]
    if not candidates:
        return None
    nearest = min(
        candidates, key=lambda c: ("engine" in c.unmet, len(c.unmet), -c.series.load.size)
    )
    if obstacle := _obstacle(claim, nearest):
        return _result(claim, nearest, nearest.figures[0], "other_conditions", obstacle)
    bearings = [(c, *_bearing(claim, c)) for c in candidates if not c.unmet]
    decided = [entry for entry in bearings if entry[2] != "inconclusive"]
    if len({bearing for _, _, bearing in decided}) > 1 or (
        decided and len(decided) < len(bearings) and claim.metric != "streams"
    ):
        reason = "the result depends on a setting that the claim does not state"
        return _result(claim, nearest, nearest.figures[0], "inconclusive", reason)
    candidate, figure, bearing = (decided or bearings)[0]
    return _result(claim, candidate, figure, bearing, _remark(claim, candidate, bearing))


def _meanings(claim: Expectation) -> list[tuple[str, str | None]]:
    if claim.metric in LATENCIES and claim.statistic is None:
        return [(claim.metric, "median"), (claim.metric, "mean")]
    if claim.metric == "throughput" and not claim.is_of_output:
        return [("throughput", None), ("total_throughput", None)]
    return [(claim.metric, claim.statistic)]


def unmet_conditions(
    claim: Expectation, stated: Conditions, run: Conditions, factors: Mapping[str, Factor] | None
) -> list[str]:
    """The names of the conditions in which a run differs from what the claim states.

    Goodput changes with the SLO, so a claim of goodput must state all of the run's limits.
    """
    limits = SLO_LIMITS.values() if claim.metric == "goodput" else ()
    unstated = [name for name in limits if name in run.known and name not in stated.known]
    return differences(stated, run, factors) + unstated


def _candidate(
    claim: Expectation,
    series: Series,
    measured: Sequence[Series],
    factors: Mapping[str, Factor] | None,
) -> _Candidate | None:
    figures = [found for meaning in _meanings(claim) if (found := series.figure(*meaning))]
    unmet = unmet_conditions(claim, claim.conditions, series.conditions, factors)
    if (wanted := claim.baseline) is None:
        return _Candidate(series, figures, unmet) if figures else None
    # A gain is measured only between two arms that differ in what the claim compares, and no more.
    varied = claim.varied
    free = varied | RESOLVED | (OF_THE_ENGINE if "engine" in varied else set())
    pairs = [
        (other, differences(wanted, other.conditions, factors))
        for other in measured
        if other is not series
        and set(differences(series.conditions, other.conditions, factors)) <= free
    ]
    # "On" names no method or size, so any of them shows the gain, though none decides the claim.
    stated, run = claim.conditions.known, series.conditions.known
    exact = {name for name in varied if not (stated.get(name) is True and run.get(name))}
    pairs = [pair for pair in pairs if exact.isdisjoint(unmet) and varied.isdisjoint(pair[1])]
    if not pairs:
        return None
    baseline, more = min(
        pairs,
        key=lambda pair: (len(pair[1]), len(differences(series.conditions, pair[0].conditions))),
    )
    both = [(figure, baseline.figure(figure.metric, figure.statistic)) for figure in figures]
    ratios = [found for a, b in both if b and (found := ratio(a, b))]
    return (
        _Candidate(series, ratios, list(dict.fromkeys(unmet + more)), baseline) if ratios else None
    )


def _obstacle(claim: Expectation, nearest: _Candidate) -> str | None:
    series = nearest.series
    if nearest.figures[0].low is None:
        return "a single imported run has no interval"
    if claim.conditions.device == "gpu" and series.conditions.device == "cpu":
        return "a CPU run does not judge a claim about a GPU"
    if nearest.unmet:
        return f"the run differs in {listed(map(condition_name, nearest.unmet))}"
    return why_undecidable(claim) or short_tail(claim, series.requests_a_run)


def short_tail(claim: Expectation, requests: int) -> str | None:
    """Why a run has too few requests for the claim's percentile, or None if it has enough."""
    if are_enough(requests, claim.statistic):
        return None
    needed = requests_needed(claim.statistic)
    return f"a {claim.statistic} needs {needed} requests in each run, and there are {requests}"


def why_undecidable(claim: Expectation) -> str | None:
    reasons = {
        "does not state {}": list(map(condition_name, claim.unstated)),
        "involves {}, which no job reproduces": claim.beyond,
        "says {}, which may qualify it": [f"“{words}”" for words in claim.unknown[:MOST_WORDS]],
    }
    said = [reason.format(listed(names)) for reason, names in reasons.items() if names]
    return f"the claim {'; it '.join(said)}" if said else None


def _band(claim: Expectation, margin: float) -> tuple[float, float]:
    low = 0 if claim.bound == "at_most" else claim.low * (1 - margin)
    return low, math.inf if claim.bound == "at_least" else claim.high * (1 + margin)


def bands(claim: Expectation) -> tuple[tuple[float, float], tuple[float, float]]:
    """The band within which an interval supports a claim, and that outside which it contradicts."""
    near, far = MARGINS.get(claim.metric, SPEED_MARGINS)
    supporting, tolerated = _band(claim, near), _band(claim, far)
    if claim.baseline is not None:
        # "10% faster" is not borne out by an engine that is no faster.
        halfway, (low, high) = (1 + claim.value) / 2, supporting
        supporting = (max(low, halfway), high) if claim.value > 1 else (low, min(high, halfway))
    return supporting, (0, math.inf) if claim.bound == "best_case" else tolerated


def _bearing(claim: Expectation, candidate: _Candidate) -> tuple[Estimate, Bearing]:
    """Whether a candidate supports or contradicts the claim, with the figure that shows it.

    Where the claim may mean several figures, one is enough to support it; all must contradict it.
    """
    (least, most), (floor, ceiling) = bands(claim)
    ends = [(figure, *figure.ends) for figure in candidate.figures]
    floor -= _block_share(claim, candidate.series)
    saturated = _saturates_clients(claim, candidate)
    for figure, low, high in ends:
        if least <= low and high <= most and (not saturated or claim.bound == "at_least"):
            return figure, "supports"
    if all(low > ceiling or (high < floor and not saturated) for _, low, high in ends):
        return candidate.figures[0], "contradicts"
    return candidate.figures[0], "inconclusive"


def _block_share(claim: Expectation, series: Series) -> float:
    """How much of a prompt a cache of whole blocks may miss. The block's size is not claimed."""
    if claim.metric != "cached_fraction" or not (prompt := series.conditions.prompt_tokens):
        return 0
    shared, block = series.conditions.shared_prefix_tokens or 0, series.settings.get("block_tokens")
    return shared % int(block or 1) / prompt


def _saturates_clients(claim: Expectation, candidate: _Candidate) -> bool:
    """Whether every client was decoding at once, so that the cap on streams may be higher."""
    clients = candidate.series.conditions.concurrency or 0
    is_cap = claim.metric == "streams" and claim.conditions.concurrency is None
    return is_cap and max(candidate.figures[0].samples) >= clients


def _remark(claim: Expectation, candidate: _Candidate, bearing: Bearing) -> str:
    if bearing != "inconclusive":
        verb = "agrees with" if bearing == "supports" else "contradicts"
        return f"this {verb} “{claim.text}”"
    if _saturates_clients(claim, candidate):
        return "there were too few clients to reach a cap"
    return f"this neither bears out “{claim.text}” nor rules it out"


def _result(
    claim: Expectation, candidate: _Candidate, figure: Estimate, bearing: Bearing, remark: str
) -> MeasurementResult:
    is_ratio, series = claim.baseline is not None, candidate.series

    def plainly(ends: tuple[float, float]) -> PlainOutcome:
        return outcome(ends, claim.value, bands(claim)[0], is_ratio=is_ratio)

    # A gain may carry over to other conditions; a level does not.
    is_comparable = is_ratio or bearing != "other_conditions"
    is_sound = not (
        _saturates_clients(claim, candidate) or short_tail(claim, series.requests_a_run)
    )
    plain = plainly(figure.ends) if is_comparable and is_sound else None
    more, said = None, ""
    if plain == "too noisy":
        more = more_restarts(figure, lambda ends: plainly(ends) != plain, is_ratio=is_ratio)
        said = f" The result is {too_noisy(more)}."
    elif plain and is_ratio:
        said = f" Under our conditions the gain is {plain}."
    amount = wording.amount(figure, is_ratio=is_ratio)
    where = "other conditions" if bearing == "other_conditions" else "the claim's conditions"
    return MeasurementResult(
        bearing=bearing,
        reason=f"A measurement under {where} gave {amount}; {remark}.{said}",
        quote=wording.measured(figure, series.conditions, is_ratio=is_ratio),
        arm=series.arm,
        metric=figure.metric,
        statistic=figure.statistic,
        unit="ratio" if is_ratio else METRICS[figure.metric].unit,
        claimed=claim.value,
        measured=figure.value,
        low=figure.low,
        high=figure.high,
        restarts=len(figure.samples),
        outcome=plain,
        more_restarts=more,
        conditions=series.conditions.known,
        baseline_arm=candidate.baseline.arm if candidate.baseline else None,
    )
