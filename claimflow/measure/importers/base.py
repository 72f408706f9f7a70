"""What the importers share."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from claimflow.measure.results import Estimate, Series

Json = dict[str, Any]


class Importer(NamedTuple):
    """`read` gets a file's JSON values, and gives each run with the data that it came from."""

    tool: str
    recognises: Callable[[Json], bool]
    read: Callable[[list[Json]], list[tuple[Any, Series]]]


def figures(values: Mapping[tuple[str, str], Any]) -> list[Estimate]:
    """A single run gets no interval: one made within a run is too narrow to compare."""
    return [
        Estimate(metric=metric, statistic=statistic, value=value)
        for (metric, statistic), value in values.items()
        if value is not None and math.isfinite(value)
    ]


def scaled(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


def whole(value: float | None) -> int | None:
    return None if value is None else round(value)


def require_successes(count: float | None) -> None:
    if not count:
        raise ValueError("no request in it succeeded")
