"""What a measurement says about a claim.

It decides only a claim that states its conditions, only under them, and only beyond the noise.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from claimflow.measure import wording
from claimflow.measure.matching import differences
from claimflow.measure.plan import Expectation
from claimflow.measure.results import LATENCIES, Estimate, Series
from claimflow.measure.statistics import ratio
from claimflow.model import Evidence, Record, Status, Verdict
from claimflow.wording import listed, number

Bearing = Literal["supports", "contradicts", "inconclusive", "other_conditions"]

# Two machines of one description differ, so a speed has a band that supports it, and a wider one
# outside which it is contradicted. A count has neither.
SPEED_MARGINS = (0.10, 0.25)
MARGINS = {"streams": (0.0, 0.0), "cached_fraction": (0.05, 0.15)}
STATUSES = {"supports": Status.SUPPORTED, "contradicts": Status.CONTRADICTED}
RULES = {"supports": "measurement-agrees", "contradicts": "measurement-differs"}


class MeasurementResult(Record):
    bearing: Bearing
    reason: str
    quote: str
    arm: str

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


def weigh(claim: Expectation, measured: Sequence[Series]) -> MeasurementResult | None:
    """None if nothing that was measured is the claim's metric."""
    candidates = [found for series in measured if (found := _candidate(claim, series, measured))]
    if not candidates:
        return None
    nearest = min(candidates, key=lambda c: ("engine" in c.unmet, len(c.unmet)))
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
    return _result(claim, candidate, figure, bearing, _remark(claim, candidate, figure, bearing))


def _meanings(claim: Expectation) -> list[tuple[str, str | None]]:
    if claim.metric in LATENCIES and claim.statistic is None:
        return [(claim.metric, "median"), (claim.metric, "mean")]
    if claim.metric == "throughput":
        return [("throughput", None), ("total_throughput", None)]
    return [(claim.metric, claim.statistic)]


def _candidate(claim: Expectation, series: Series, measured: Sequence[Series]) -> _Candidate | None:
    figures = [found for meaning in _meanings(claim) if (found := series.figure(*meaning))]
    unmet = differences(claim.conditions, series.conditions)
    if (wanted := claim.baseline) is not None:
        others = [other for other in measured if other is not series]
        if not others:
            return None
        baseline = min(
            others,
            key=lambda other: (
                len(differences(wanted, other.conditions)),
                len(differences(series.conditions, other.conditions)),
            ),
        )
        unmet = list(dict.fromkeys(unmet + differences(wanted, baseline.conditions)))
        pairs = [(figure, baseline.figure(figure.metric, figure.statistic)) for figure in figures]
        figures = [found for a, b in pairs if b and (found := ratio(a, b))]
    return _Candidate(series, figures, unmet) if figures else None


def _obstacle(claim: Expectation, nearest: _Candidate) -> str | None:
    if nearest.figures[0].low is None:
        return "a single imported run has no interval"
    if claim.conditions.device == "gpu" and nearest.series.conditions.device == "cpu":
        return "a CPU run does not judge a claim about a GPU"
    if nearest.unmet:
        return f"the run differs in {listed(map(wording.condition_name, nearest.unmet))}"
    return why_undecidable(claim)


def why_undecidable(claim: Expectation) -> str | None:
    if claim.unstated:
        names = listed(map(wording.condition_name, claim.unstated))
        return f"the claim does not state {names}"
    if claim.beyond:
        return f"the claim involves {listed(claim.beyond)}, which no job reproduces"
    return None


def _band(claim: Expectation, margin: float) -> tuple[float, float]:
    low = 0 if claim.bound == "at_most" else claim.low * (1 - margin)
    return low, math.inf if claim.bound == "at_least" else claim.high * (1 + margin)


def bands(claim: Expectation) -> tuple[tuple[float, float], tuple[float, float]]:
    """An interval within the first supports the claim; one outside the second contradicts it."""
    near, far = MARGINS.get(claim.metric, SPEED_MARGINS)
    supporting, tolerated = _band(claim, near), _band(claim, far)
    if claim.baseline is not None:
        # "10% faster" is not borne out by an engine that is no faster.
        halfway, (low, high) = (1 + claim.value) / 2, supporting
        supporting = (max(low, halfway), high) if claim.value > 1 else (low, min(high, halfway))
    return supporting, (0, math.inf) if claim.bound == "best_case" else tolerated


def _bearing(claim: Expectation, candidate: _Candidate) -> tuple[Estimate, Bearing]:
    """Where the claim may mean several figures, one supports it and only all contradict it."""
    (least, most), (floor, ceiling) = bands(claim)
    ends = [(f, f.low or 0, f.high or 0) for f in candidate.figures]
    saturated = _saturates_clients(claim, candidate)
    for figure, low, high in ends:
        if least <= low and high <= most and (not saturated or claim.bound == "at_least"):
            return figure, "supports"
    if all(low > ceiling or (high < floor and not saturated) for _, low, high in ends):
        return candidate.figures[0], "contradicts"
    return candidate.figures[0], "inconclusive"


def _saturates_clients(claim: Expectation, candidate: _Candidate) -> bool:
    """With every client decoding, the count of streams is only a lower bound on the cap."""
    clients = candidate.series.conditions.concurrency or 0
    is_cap = claim.metric == "streams" and claim.conditions.concurrency is None
    return is_cap and max(candidate.figures[0].samples) >= clients


def _remark(claim: Expectation, candidate: _Candidate, figure: Estimate, bearing: Bearing) -> str:
    if bearing != "inconclusive":
        verb = "agrees with" if bearing == "supports" else "contradicts"
        return f"this {verb} “{claim.text}”"
    if _saturates_clients(claim, candidate):
        return "there were too few clients to reach a cap"
    return f"this neither bears out “{claim.text}” nor rules it out"


def _result(
    claim: Expectation, candidate: _Candidate, figure: Estimate, bearing: Bearing, remark: str
) -> MeasurementResult:
    is_ratio = claim.baseline is not None
    amount = wording.amount(figure, is_ratio=is_ratio)
    where = "other conditions" if bearing == "other_conditions" else "the claim's conditions"
    return MeasurementResult(
        bearing=bearing,
        reason=f"A measurement under {where} gave {amount}; {remark}.",
        quote=wording.measured(figure, candidate.series.conditions, is_ratio=is_ratio),
        arm=candidate.series.arm,
    )


def decision_rule(claim: Expectation) -> str:
    """Before anything is measured: which outcome would decide the claim."""
    if reason := why_undecidable(claim):
        return f"evidence only: {reason}"
    (least, most), (floor, ceiling) = bands(claim)
    unit = wording.unit(claim.metric, is_ratio=claim.baseline is not None)
    within = f"{number(least)} or more" if most == math.inf else wording.span(least, most)
    sides = [f"below {number(floor)}"] if floor else []
    sides += [f"above {number(ceiling)}"] if ceiling < math.inf else []
    against = f"contradicted {' or '.join(sides)}" if sides else "a best case is never contradicted"
    return f"supported by {within}{unit}; {against}"
