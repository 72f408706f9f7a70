"""An interval in plain words, and how many more restarts a noisy one needs."""

import math
from collections.abc import Callable
from typing import Literal

from claimflow.measure.results import Estimate
from claimflow.measure.statistics import interval
from claimflow.wording import plural

PlainOutcome = Literal["replicated", "smaller", "larger", "reversed", "too noisy"]

MOST_RESTARTS = 100
LEAST_RESTARTS = 3  # of one approval


def outcome(
    ends: tuple[float, float], claimed: float, band: tuple[float, float], *, is_ratio: bool
) -> PlainOutcome:
    """How a measured interval compares with a claimed value. Within `band`, it replicates it.

    For a ratio, `smaller` and `larger` speak of the gain.
    """
    low, high = ends
    is_cut = is_ratio and claimed < 1
    if is_ratio and (low > 1 if is_cut else high < 1) and claimed != 1:
        return "reversed"
    if band[0] <= low and high <= band[1]:
        return "replicated"
    if high < claimed:
        return "larger" if is_cut else "smaller"
    if low > claimed:
        return "smaller" if is_cut else "larger"
    return "too noisy"


def more_restarts(
    figure: Estimate, settles: Callable[[tuple[float, float]], bool], *, is_ratio: bool
) -> int | None:
    """How many more restarts of the same scatter would satisfy `settles`. None if too many."""
    samples = list(map(math.log, figure.samples)) if is_ratio else figure.samples
    for more in range(LEAST_RESTARTS, MOST_RESTARTS + 1):
        _, low, high = interval(samples, len(samples) + more)
        if settles((math.exp(low), math.exp(high)) if is_ratio else (low, high)):
            return more
    return None


def too_noisy(more: int | None) -> str:
    if more is None:
        return f"too noisy, and {MOST_RESTARTS} more restarts would not settle it"
    return f"too noisy, and needs about {plural(more, 'more restart')}"
