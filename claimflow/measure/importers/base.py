"""What the importers share."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from claimflow.measure.results import Estimate, Series

Json = dict[str, Any]


class Importer(NamedTuple):
    """A reader of one tool's files. `read` turns JSON values into each run's data and series."""

    tool: str
    recognises: Callable[[Json], bool]
    read: Callable[[list[Json]], list[tuple[Any, Series]]]


def figures(values: Mapping[tuple[str, str], Any]) -> list[Estimate]:
    """The finite values as estimates with no interval: one made within a run is too narrow."""
    return [
        Estimate(metric=metric, statistic=statistic, value=value)
        for (metric, statistic), value in values.items()
        if value is not None and math.isfinite(value)
    ]


def agreed(parts: Sequence[Json]) -> Json:
    """What several servers, or several phases, of one run have in common."""
    first = parts[0] if parts else {}
    return {key: value for key, value in first.items() if all(p.get(key) == value for p in parts)}


def load(concurrency: int | None, rate: Any) -> Json:
    """A run's load: its arrival rate if finite (concurrency is then a cap), or its concurrency."""
    if rate == "trace":  # SGLang replayed recorded arrivals
        return {}
    if rate is not None and math.isfinite(float(rate)):
        return {"arrival_rate": float(rate)}
    return {"concurrency": concurrency}


def scaled(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


def whole(value: float | None) -> int | None:
    return None if value is None else round(value)


def require_successes(count: float | None) -> None:
    if not count:
        raise ValueError("no request in it succeeded")
