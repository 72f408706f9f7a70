"""Figures and conditions as a sentence gives them."""

from collections.abc import Collection, Sequence

from claimflow.conditions import condition_name
from claimflow.measure.factors import spelled
from claimflow.measure.job import Job, Load
from claimflow.measure.plan import Expectation
from claimflow.measure.results import LATENCIES, METRICS, Conditions, Estimate, Series
from claimflow.wording import number

ENGINE_NAMES = {"vllm": "vLLM", "sglang": "SGLang"}
# An interval that reaches further than this from its figure is called noisy.
NOISY = 0.25
HEADINGS = {
    "ttft": "TTFT ms",
    "tpot": "TPOT ms",
    "itl": "ITL ms",
    "throughput": "tokens/s",
    "goodput": "goodput /s",
    "cached_fraction": "cached",
    "streams": "streams",
}
ASKED_FOR = {"latency": "latency ms", "total_throughput": "all tokens/s", "request_rate": "req/s"}
"""The headings of the figures that are shown only where a claim is about them."""


def engine_name(engine: str | None) -> str:
    return ENGINE_NAMES.get(engine or "", engine or "an unknown engine")


def model_options(job: Job) -> str:
    """The `--set` options by which an approval must name models, each after a space."""
    return "".join(f" --set {name}=REPOSITORY_OR_PATH" for name in job.missing_models)


def load(level: Load) -> str:
    if not level.size:
        return ""
    return f"{level.size:g} requests/s" if level.arrival_rate else f"concurrency {level.size:g}"


def span(low: float, high: float) -> str:
    return f"{number(low)}–{number(high)}" if number(low) != number(high) else number(low)


def unit(metric: str, *, is_ratio: bool = False) -> str:
    """The unit of a metric or a ratio, with the space before it if it takes one."""
    if is_ratio:
        return "×"
    return "" if metric == "cached_fraction" else f" {METRICS[metric].unit}"


def title(figure: Estimate) -> str:
    name = METRICS[figure.metric].title
    return f"{figure.statistic} {name}" if figure.metric in LATENCIES else name


def amount(figure: Estimate, *, is_ratio: bool = False) -> str:
    value = number(figure.value) + unit(figure.metric, is_ratio=is_ratio)
    if figure.low is None or figure.high is None:
        return value
    if figure.low == figure.high:
        return f"{value} (in each of {len(figure.samples)} runs)"
    return f"{value} (95% interval {span(figure.low, figure.high)})"


def setting(conditions: Conditions) -> str:
    known = conditions.known.items()
    return ", ".join(f"{condition_name(name)} {spelled(value)}" for name, value in known)


def measured(figure: Estimate, conditions: Conditions, *, is_ratio: bool = False) -> str:
    return f"{title(figure)}: {amount(figure, is_ratio=is_ratio)}; {setting(conditions)}"


def headings(claimed: Collection[str]) -> dict[str, str]:
    """The metrics to show with their headings: the main ones, and those that are claimed."""
    return HEADINGS | {metric: name for metric, name in ASKED_FOR.items() if metric in claimed}


def summary(measured: Sequence[Series], claimed: Collection[str] = ()) -> list[dict[str, str]]:
    """A table with a row for each series, and a column for each figure to show that any has."""
    shown = {m: name for m, name in headings(claimed).items() if any(s.figure(m) for s in measured)}
    return [
        {"arm": series.arm, "load": ", ".join(filter(None, [load(series.load), failures(series)]))}
        | {name: _cell(series.figure(metric)) for metric, name in shown.items()}
        for series in measured
    ]


def failures(series: Series) -> str:
    """How many requests of an imported run failed, if any did."""
    return f"{series.failed_requests:,} requests failed" if series.failed_requests else ""


def _cell(figure: Estimate | None) -> str:
    if figure is None:
        return ""
    low, high = figure.ends
    if low == high:
        return number(figure.value)
    noise = ", noisy" if high > (1 + NOISY) * figure.value else ""
    return f"{number(figure.value)} ({span(low, high)}{noise})"


def asserted(claim: Expectation) -> str:
    subject = engine_name(claim.conditions.engine)
    source = f" ({claim.source})" if claim.source else ""
    return f"{subject}, {METRICS[claim.metric].title}: {claim.text}{source}"
