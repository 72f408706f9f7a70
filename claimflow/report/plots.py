"""The geometry of the report's two plots. Positions are percentages of the plot's extent."""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from claimflow.model import Status
from claimflow.wording import number


@dataclass(frozen=True)
class Bar:
    day: dt.date
    parts: list[tuple[Status, int, float]]
    """Each status with its count and height, from the bottom up."""

    @property
    def total(self) -> int:
        return sum(count for _, count, _ in self.parts)


@dataclass(frozen=True)
class Interval:
    arm: str
    label: str
    low: float
    value: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """One metric of one job, over its arms, on an axis that starts at zero."""

    title: str
    intervals: list[Interval]


def bars(statuses_by_day: Mapping[dt.date, Mapping[Status, int]]) -> list[Bar]:
    tallest = max((sum(counts.values()) for counts in statuses_by_day.values()), default=1)
    return [
        Bar(day, [(s, counts[s], 100 * counts[s] / tallest) for s in Status if s in counts])
        for day, counts in statuses_by_day.items()
    ]


def comparisons(measurements: Sequence[Mapping[str, Any]]) -> dict[str, list[Comparison]]:
    """By job."""
    groups: dict[tuple[str, str, str], list[Mapping[str, Any]]] = defaultdict(list)
    for row in measurements:
        groups[row["job"] or "imported", row["metric"], row["unit"]].append(row)
    by_job = defaultdict(list)
    for (job, metric, unit), rows in groups.items():
        extent = max(max(row["value"], row["high"] or 0) for row in rows) or 1
        by_job[job].append(Comparison(f"{metric} ({unit})", [_interval(r, extent) for r in rows]))
    return dict(by_job)


def _interval(row: Mapping[str, Any], extent: float) -> Interval:
    value, low, high = row["value"], row["low"], row["high"]
    label = number(value)
    if low is None or high is None:
        low = high = value
    else:
        label += f" [{number(low)}, {number(high)}]"
    return Interval(row["arm"], label, *(max(0, 100 * x / extent) for x in (low, value, high)))
