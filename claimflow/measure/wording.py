"""Figures and conditions as a sentence gives them."""

from claimflow.measure.job import spelled
from claimflow.measure.plan import Expectation
from claimflow.measure.results import LATENCIES, METRICS, Conditions, Estimate, Series
from claimflow.wording import number

ENGINE_NAMES = {"vllm": "vLLM", "sglang": "SGLang"}
CONDITION_NAMES = {"gpu": "GPU", "gpus": "GPU count", "gpu_variant": "GPU variant"}
HEADINGS = {
    "ttft": "TTFT ms",
    "tpot": "TPOT ms",
    "throughput": "tokens/s",
    "cached_fraction": "cached",
    "streams": "streams",
}


def engine_name(engine: str | None) -> str:
    return ENGINE_NAMES.get(engine or "", engine or "an unknown engine")


def condition_name(name: str) -> str:
    return CONDITION_NAMES.get(name, name.replace("_", " "))


def span(low: float, high: float) -> str:
    return f"{number(low)}–{number(high)}" if number(low) != number(high) else number(low)


def unit(metric: str, *, is_ratio: bool = False) -> str:
    """With the space before it, if it takes one."""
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


def summary(series: Series) -> dict[str, str]:
    """One row of a table of results."""
    row = {"arm": series.arm, "clients": str(series.conditions.concurrency or "")}
    for metric, heading in HEADINGS.items():
        figure = series.figure(metric)
        row[heading] = number(figure.value) if figure else ""
        if (
            figure
            and figure.low is not None
            and figure.high is not None
            and figure.low < figure.high
        ):
            row[heading] += f" ({span(figure.low, figure.high)})"
    return row


def asserted(claim: Expectation) -> str:
    subject = engine_name(claim.conditions.engine)
    source = f" ({claim.source})" if claim.source else ""
    return f"{subject}, {METRICS[claim.metric].title}: {claim.text}{source}"
