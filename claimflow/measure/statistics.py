"""From timed requests to figures, and from restarts to intervals.

Requests of one run are not independent: restarts of one configuration give within-run intervals
that do not overlap. So each restart yields one value, and only those values make an interval.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import fmean, median, quantiles, stdev

from claimflow.measure.job import SLO_LIMITS
from claimflow.measure.results import PERCENTILES, Estimate, Series

# Student's t at 97.5%, by degrees of freedom. Between two entries the wider one is used.
T_QUANTILES = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571, 6: 2.447, 7: 2.365, 8: 2.306}
T_QUANTILES |= {9: 2.262, 12: 2.179, 15: 2.131, 20: 2.086, 29: 2.045}

# A percentile with fewer requests of a run beyond it is little more than the slowest request.
LEAST_IN_TAIL = 3

Summary = dict[tuple[str, str], float]


@dataclass(frozen=True, slots=True)
class Timing:
    """The timing of one request, in seconds. Tokens are counted from usage, not from chunks."""

    sent: float
    first_text: float
    last_text: float
    chunks: int
    prompt_tokens: int
    output_tokens: int
    cached_tokens: int | None
    gaps: Sequence[float] = ()
    """Between one chunk of tokens and the next."""

    @property
    def token_seconds(self) -> float:
        return (self.last_text - self.first_text) / max(self.output_tokens - 1, 1)

    def milliseconds(self, metric: str) -> float:
        waits = {"ttft": self.first_text - self.sent, "latency": self.last_text - self.sent}
        return 1000 * waits.get(metric, self.token_seconds)

    def meets(self, slo: Mapping[str, float]) -> bool:
        return all(self.milliseconds(m) <= slo.get(key, math.inf) for m, key in SLO_LIMITS.items())


def summarise(timings: Sequence[Timing], slo: Mapping[str, float] | None = None) -> Summary:
    """The value of each (metric, statistic) in one run."""
    seconds = max(t.last_text for t in timings) - min(t.sent for t in timings)
    prompt = sum(t.prompt_tokens for t in timings)
    output = sum(t.output_tokens for t in timings)
    streamed = [t for t in timings if t.chunks > 1]
    summary = {
        **distribution("ttft", [t.milliseconds("ttft") for t in timings]),
        **distribution("tpot", [t.milliseconds("tpot") for t in streamed]),
        **distribution("itl", [1000 * gap for t in timings for gap in t.gaps]),
        **distribution("latency", [t.milliseconds("latency") for t in timings]),
        ("throughput", "mean"): output / seconds,
        ("total_throughput", "mean"): (prompt + output) / seconds,
        ("request_rate", "mean"): len(timings) / seconds,
    }
    if slo:
        summary["goodput", "mean"] = sum(t.meets(slo) for t in timings) / seconds
    if prompt and any(t.cached_tokens is not None for t in timings):
        summary["cached_fraction", "mean"] = sum(t.cached_tokens or 0 for t in timings) / prompt
    if streamed:
        summary["streams", "peak"] = streams_at_once(streamed)
    return summary


def distribution(metric: str, values: Sequence[float]) -> Summary:
    if not values:
        return {}
    percentiles = {(metric, name): percentile(values, rank) for name, rank in PERCENTILES.items()}
    return percentiles | {(metric, "mean"): fmean(values)}


def percentile(values: Sequence[float], rank: int) -> float:
    """The percentile of a rank from 1 to 99. Unlike `quantiles` before 3.13, it takes one value."""
    return quantiles(values, n=100, method="inclusive")[rank - 1] if len(values) > 1 else values[0]


def requests_needed(statistic: str | None) -> int:
    """How many requests each run must time for this statistic to mean anything."""
    rank = PERCENTILES.get(statistic or "", 0)
    return math.ceil(100 * LEAST_IN_TAIL / (100 - rank)) if rank > 50 else 1


def are_enough(requests: int, statistic: str | None) -> bool:
    return max(requests, 1) >= requests_needed(statistic)


def streams_at_once(timings: Sequence[Timing]) -> int:
    """The most first-to-last-token spans that overlap.

    When a slot changes hands, the client may read the new stream before the end of the old one,
    so each span gives up a part of one token's time at both ends.
    """
    margin = median(t.token_seconds for t in timings) / 3
    spans = [(t.first_text + margin, t.last_text - margin) for t in timings]
    edges = [edge for start, end in spans if start < end for edge in ((start, 1), (end, -1))]
    return max(accumulate(step for _, step in sorted(edges)), default=1)


def interval(samples: Sequence[float], count: int | None = None) -> tuple[float, float, float]:
    """The mean of two or more samples and its 95% interval, as if there were `count` of them."""
    count = count or len(samples)
    quantile = T_QUANTILES[max(df for df in T_QUANTILES if df < count)]
    mean, half = fmean(samples), quantile * stdev(samples) / math.sqrt(count)
    return mean, mean - half, mean + half


def _estimate(metric: str, statistic: str, samples: list[float]) -> Estimate:
    ends: dict[str, float] = {}
    if len(samples) > 1:
        _, low, high = interval(samples)
        ends = {"low": max(low, 0), "high": min(high, 1) if metric == "cached_fraction" else high}
    return Estimate(
        metric=metric, statistic=statistic, value=fmean(samples), samples=samples, **ends
    )


def across_restarts(summaries: Sequence[Summary]) -> list[Estimate]:
    common = (key for key in summaries[0] if all(key in summary for summary in summaries))
    return [_estimate(*key, [summary[key] for summary in summaries]) for key in common]


def pooled(parts: Sequence[Series]) -> Series:
    """The restarts of one arm under one load as one series, described as the last one is."""
    summaries = [
        {(figure.metric, figure.statistic): figure.samples[n] for figure in part.figures}
        for part in parts
        for n in range(part.restarts)
    ]
    requests = sum(part.requests or 0 for part in parts) or None
    return parts[-1].model_copy(
        update={"figures": across_restarts(summaries), "requests": requests}
    )


def ratio(figure: Estimate, baseline: Estimate) -> Estimate | None:
    """The ratio of a figure to its baseline, paired by restart, since a round shares its drift."""
    pairs = list(zip(figure.samples, baseline.samples, strict=False))
    if len(pairs) < 2 or not all(a > 0 and b > 0 for a, b in pairs):
        return None
    value, low, high = map(math.exp, interval([math.log(a / b) for a, b in pairs]))
    changes = {"value": value, "low": low, "high": high, "samples": [a / b for a, b in pairs]}
    return figure.model_copy(update=changes)
