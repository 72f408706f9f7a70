"""Which numbers of a brief are figures that a job can measure, and of which metric."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from claimflow.measure.plan import Bound
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.sentence import LIMITS, SetupSentence
from claimflow.measure.results import LATENCIES
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import factors

BOUNDS: dict[str, Bound] = {"at_least": "at_least", "at_most": "at_most", "up_to": "best_case"}
NAMED = ("ttft", "tpot", "throughput", "request_rate")


@dataclass(frozen=True)
class Measurable:
    """A figure that a job can measure. `low` to `high` is in the metric's unit, or a ratio."""

    metric: str
    low: float
    high: float
    bound: Bound = "about"
    is_ratio: bool = False
    is_vague: bool = False


def figure_of(
    quantity: Quantity, sentence: SetupSentence, said: list[str], usual: str | None
) -> Measurable | None:
    """A quantity as a figure that a job can measure, or None if it is no such figure.

    `said` are the metrics that the planning cues name for it, nearest first. `usual` is the metric
    of the figures before it.
    """
    low, high = quantity.interval
    bound = BOUNDS.get(quantity.qualifier or "", "about")
    if sentence.counts_streams(quantity):
        # "At most four" and "up to four" both say that the cap is four.
        return Measurable("streams", low, high, "at_least" if bound == "at_least" else "about")
    if CUES.says("name.not_a_request", sentence.plain[: quantity.start]):
        return None
    metric, is_vague = _metric(quantity, sentence, said, usual)
    is_level = quantity.sense != "change" or quantity.baseline_value is not None
    match quantity.dimension:
        case "time" if is_level and metric in LATENCIES:
            return Measurable(metric, 1000 * low, 1000 * high, bound, is_vague=is_vague)
        case "token_rate" if is_level:
            is_total = said[:1] == ["total_throughput"]
            return Measurable("total_throughput" if is_total else "throughput", low, high, bound)
        case "request_rate" if is_level:
            is_goodput = not LIMITS.isdisjoint(sentence.values) or "goodput" in (metric, *said)
            return Measurable("goodput" if is_goodput else "request_rate", low, high, bound)
        case "percent" if metric == "cached_fraction":
            is_share = is_level and quantity.value <= 100
            return Measurable(metric, max(low, 0) / 100, high / 100, bound) if is_share else None
        case "ratio" | "percent" if metric not in (None, "cached_fraction", "streams"):
            assert metric is not None
            ends = _ratios(quantity, lower_is_better=metric in LATENCIES)
            # Whether "at least" bounds the ratio from above or from below depends on the direction.
            bound = "about" if quantity.qualifier in (None, "about", "average") else "best_case"
            return Measurable(metric, min(ends), max(ends), bound, True, is_vague) if ends else None
    return None


def _metric(
    quantity: Quantity, sentence: SetupSentence, said: Sequence[str], usual: str | None
) -> tuple[str | None, bool]:
    metric = next((each for each in quantity.metrics if each in NAMED), quantity.metric)
    if metric in (None, "hit_rate", "kv_cache", "tokens") and "cached_fraction" in said:
        return ("cached_fraction" if quantity.dimension == "percent" else None), False
    if metric == "tpot":
        return next((each for each in said if each in ("itl", "tpot")), metric), False
    if metric in ("throughput", "request_rate"):
        return "goodput" if "goodput" in said else metric, False
    if metric == "ttft" or (metric == "latency" and "latency" in said):
        return metric, False
    if metric == "latency":
        is_called_so = CUES.says("name.any_latency", sentence.plain)
        return usual if usual in LATENCIES else "latency" if is_called_so else None, True
    if metric in ("speed", "performance"):
        return usual or "throughput", True
    # Words such as "concurrency" and "tokens" stand beside many a figure that is not of them.
    is_far = not any(other.metric for other in sentence.results)
    is_unsaid = metric in (None, "concurrency", "tokens", "slo")
    is_unsaid |= quantity.dimension == "time" and "statistic" in sentence.values
    return usual if is_unsaid else None, is_far


def _ratios(quantity: Quantity, *, lower_is_better: bool) -> list[float]:
    """The ends of the ratio that a factor or a percentage means. Empty if it gives none."""
    if min(quantity.interval) <= 0:
        return []
    falls = {"down": True, "up": False, "better": lower_is_better, "worse": not lower_is_better}
    is_cut = falls.get(quantity.direction or "")
    if quantity.dimension == "ratio":
        return [1 / end if is_cut and quantity.value > 1 else end for end in quantity.interval]
    if quantity.sense == "share":
        return [end / 100 for end in quantity.interval]
    if is_cut is None:
        return []
    # "30% faster" may mean 30% less time, or 30% more speed. "30% slower" is 30% more time.
    plain = quantity if is_cut else replace(quantity, direction="up")
    return [1 / f if is_cut else f for end in quantity.interval for f in factors(plain, end)]
