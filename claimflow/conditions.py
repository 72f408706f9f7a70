"""The conditions of a measurement that a folded text states: hardware, model, cache and load.

Flags compare them between sources, and job planning sets an engine up by them.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from claimflow.cues import FACTORS, Cues, any_of, package_data
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import LENGTH_TOLERANCE
from claimflow.quantities.quantity import FIGURES, RATES
from claimflow.text.spans import Spans, blanked

CONDITION_CUES = Cues("conditions")
ASSIGNS = CONDITION_CUES.pattern("link.assigns")

RANGES = {
    "arrival_rate": (0.01, 2000),
    "concurrency": (1, 2048),
    "gpus": (1, 16),
    "chunked_prefill": (128, 131072),
    "draft_tokens": (1, 32),
}
"""The settings that are counted, and the counts that are plausible."""
# Parts of a repository's or a file's name that do not make it another model for speed.
_PACKAGING = {"meta", "instruct", "chat", "it", "hf", "gguf", "base"}
_TITLES = {
    "metric": "which figure it is",
    "gpu": "GPU",
    "gpu_variant": "GPU variant",
    "lengths": "prompt/output length",
    "slo_ttft_ms": "TTFT limit in ms",
    "slo_tpot_ms": "TPOT limit in ms",
    "slo_latency_ms": "latency limit in ms",
}
_SIDES = (("after", "before", True), ("vague_after", "vague_before", False))


class Setting(NamedTuple):
    """A condition of a measurement, such as its GPU or its load, and where a text states it.

    A setting that is not `exact` can be compared between sources, but not given to an engine.
    """

    start: int
    end: int
    name: str
    values: tuple[int | float | str | bool, ...]
    """The two ends of a range, or else the single value."""
    exact: bool = True
    subject: str = ""
    """The product that a version is of."""


def settings_in(text: str, quantities: Sequence[Quantity]) -> list[Setting]:
    """The settings that a text states, in order. `quantities` are the text's own."""
    counts = [quantity for quantity in quantities if quantity.is_count and quantity.value]
    # The grammar says whether `4090` is a card or a figure.
    figures = Spans((quantity.start, quantity.end) for quantity in quantities)
    worded = (s for s in _worded(text) if s.name != "gpu" or not figures.overlaps(s.start, s.end))
    offered = {s.start: s for s in _offered_rates(text, quantities)}
    counted = (s for s in _counted(text, counts) if s.exact or s.start not in offered)
    found = [*counted, *worded, *offered.values()]
    return sorted(found, key=lambda setting: setting.start)


def limits_in(text: str, quantities: Sequence[Quantity]) -> list[Quantity]:
    """The times that are the limits of an SLO, and no results."""
    # In "TTFT under 1 s at 8 req/s" the latency is claimed, and in "8 req/s with…" the rate.
    rates = (each for each in quantities if each.dimension in RATES)
    claims_rate = any(not CONDITION_CUES.precedes("load.at", text, each.start) for each in rates)
    if not (claims_rate or CONDITION_CUES.says("load.slo", text)):
        return []
    between = CONDITION_CUES.pattern("load.between")
    return [
        each
        for each in quantities
        if each.dimension == "time"
        if "at_most" in each.qualifiers
        or CONDITION_CUES.precedes("load.slo", text, each.start, between)
        or CONDITION_CUES.pattern("load.limit").match(text[each.end :].lstrip())
    ]


def condition_name(name: str) -> str:
    """What a report calls a setting."""
    factor = package_data(FACTORS).get(name, {})
    return str(factor.get("title") or _TITLES.get(name, name.replace("_", " ")))


def has_variants(gpu: str) -> bool:
    """Whether a GPU is sold in forms, such as SXM and PCIe, whose speeds differ."""
    return CONDITION_CUES.pattern("name.with_variants").fullmatch(gpu) is not None


def is_plausible(name: str, count: float) -> bool:
    least, most = RANGES.get(name, (0, math.inf))
    return least <= count <= most and (count % 1 == 0 or name == "arrival_rate")


def model_name(path: str) -> str:
    """A model's name without its owner or its folders."""
    return re.split(r"[/\\]", path.rstrip("/"))[-1]


def model_key(name: str) -> str:
    """The same for any two names that are of one model as far as its speed goes."""
    words = re.findall(r"[a-z]+|\d+(?:\.\d+)?", model_name(name).lower())
    return " ".join(sorted(word for word in words if word not in _PACKAGING))


def same_model(one: str, other: str) -> bool:
    return model_key(one) == model_key(other)


def same_length(stated: float, actual: float) -> bool:
    return abs(actual - stated) <= LENGTH_TOLERANCE * stated


def switch_at(text: str, start: int, end: int) -> bool | None:
    """True if the words around a name turn it on, False if they turn it off, and else None."""
    for state in ("off", "on"):
        is_led = CONDITION_CUES.precedes(f"switch.{state}_before", text, start)
        if is_led or CONDITION_CUES.follows(f"switch.{state}_after", text, end):
            return state == "on"
    return None


def _counted(text: str, counts: Sequence[Quantity]) -> Iterator[Setting]:
    paired: dict[int, tuple[str, bool]] = {}
    for first, second in pairwise(counts):
        if _are_lengths(text, first, second):
            paired[first.start] = "prompt_tokens", True
            paired[second.start] = "output_tokens", True
    for count in counts:
        meant = meanings(text, count.start, count.end)
        fitting = (one for one in meant if one[1] or is_plausible(one[0], count.value))
        if found := paired.get(count.start) or next(fitting, None):
            name, exact = found
            values = tuple(dict.fromkeys((round(count.value), round(count.high))))
            yield Setting(count.start, count.end, name, values, exact)


def _offered_rates(text: str, quantities: Sequence[Quantity]) -> Iterator[Setting]:
    """The rates at which requests are sent, and not those at which they are served."""
    has_rate = any(each.dimension == "request_rate" for each in quantities)
    limits = limits_in(text, quantities) if has_rate else []
    for rate in (each for each in quantities if each.dimension in ("request_rate", "number")):
        is_offered = CONDITION_CUES.precedes("load.before", text, rate.start, ASSIGNS)
        if rate.dimension == "request_rate" and not is_offered:
            apart = (rate, *limits)
            has_result = any(q.dimension in FIGURES and q not in apart for q in quantities)
            is_at = has_result and CONDITION_CUES.precedes("load.at", text, rate.start)
            is_offered = is_at or CONDITION_CUES.follows("load.after", text, rate.end)
        if is_offered:
            yield Setting(rate.start, rate.end, "arrival_rate", (rate.value,))


def _are_lengths(text: str, first: Quantity, second: Quantity) -> bool:
    """Whether two counts are a prompt's and an output's length, as in `input/output 512/128`."""
    between = text[first.end : second.start].strip(" -")
    if between == "/":
        return CONDITION_CUES.precedes("pair.label", text, first.start, ASSIGNS)
    has_input = CONDITION_CUES.pattern("pair.input").fullmatch(between)
    return bool(has_input) and CONDITION_CUES.follows("pair.output", text, second.end)


def meanings(
    text: str, start: int, end: int, between: re.Pattern[str] = ASSIGNS
) -> Iterator[tuple[str, bool]]:
    """The names of the settings that a count may be, surest first, and whether each is exact."""
    for after, before, exact in _SIDES:
        for name in CONDITION_CUES.table(after):
            if CONDITION_CUES.follows(f"{after}.{name}", text, end):
                yield name, exact
        for name in CONDITION_CUES.table(before):
            if CONDITION_CUES.precedes(f"{before}.{name}", text, start, between):
                yield name, exact


@lru_cache(maxsize=256)
def _worded(text: str) -> tuple[Setting, ...]:
    """The settings that are names or switches. Cached, since each figure of a sentence asks."""
    return (*_named(text), *_prefix_cache(text))


def _named(text: str) -> Iterator[Setting]:
    formats = list(_found("name.quantization", text))
    for name, matches in (("model", _found("name.model", text)), ("quantization", formats)):
        yield from (Setting(*match.span(), name, (match[0],)) for match in matches)
    # W4A16 names no A16.
    for match in _found("name.gpu", blanked(text, (one.span() for one in formats))):
        yield Setting(*match.span(), "gpu", (re.sub(r"^RTX ?|^(?=\d)", "RTX ", match[0].upper()),))
    for name, table in {"gpus": "cards", "concurrency": "clients"}.items():
        for count, match in CONDITION_CUES.found(table, text):
            yield Setting(*match.span(), name, (int(count),))
    for match in any_of(r"TP\d\d?").finditer(text):
        yield Setting(*match.span(), "gpus", (int(match[0][2:]),))
    for variant, match in CONDITION_CUES.found("gpu_variant", text):
        yield Setting(*match.span(), "gpu_variant", (variant,))


def _prefix_cache(text: str) -> Iterator[Setting]:
    for cache in _found("name.prefix_cache", text):
        if (is_on := switch_at(text, *cache.span())) is not None:
            yield Setting(*cache.span(), "prefix_cache", (is_on,))
    for state in ("cold", "warm"):
        for match in _found(f"switch.{state}", text):
            yield Setting(*match.span(), "prefix_cache", (state == "warm",), exact=False)


def _found(name: str, text: str) -> Iterator[re.Match[str]]:
    return CONDITION_CUES.pattern(name).finditer(text)
