"""Small bar charts of figures with their conditions. Lengths are percentages, from zero."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from claimflow.conditions import condition_name
from claimflow.measure import wording
from claimflow.measure.factors import spelled
from claimflow.measure.results import METRICS, Series
from claimflow.model import Grid
from claimflow.report.phrases import varying_columns
from claimflow.wording import ratio_text

_FIGURE_COLUMNS = 4
"""How many columns of a table of figures precede the conditions: source, subject, metric, value."""


class Bar(NamedTuple):
    label: str
    text: str
    value: float
    low: float
    high: float
    conditions: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    groups: dict[str, list[Bar]]

    def length(self, value: float) -> float:
        """The length of a bar for this value, as a percentage of the chart's width."""
        bars = (bar for group in self.groups.values() for bar in group)
        extent = max(max(abs(bar.value), bar.high) for bar in bars)
        return round(100 * abs(value) / extent, 1) if extent else 0

    def ratio(self, group: str) -> str:
        """The ratio of a group's two bars in words, or "". All groups divide the same way round.

        Bars with intervals get none: their ratio has one too, which `jobs show` gives.
        """
        pairs = [bars for bars in self.groups.values() if len(bars) == 2]
        if any(bar.low < bar.high for bar in self.groups[group]):
            return ""
        bars = {bar.label: bar.value for bar in self.groups[group]}
        if not pairs or len(self.groups[group]) != 2 or min(bars.values()) <= 0:
            return ""
        top, bottom = (bar.label for bar in sorted(pairs[0], key=lambda bar: -bar.value))
        if top == bottom or bars.keys() != {top, bottom}:
            return ""
        return f"{top} is {ratio_text(bars[top], bars[bottom])}× {bottom}"


def reported(grid: Grid) -> tuple[list[Chart], list[str]]:
    """A chart for each metric that a flag's sources give, and the conditions that all share."""
    stated, alike = varying_columns(
        Grid(
            columns=grid.columns[_FIGURE_COLUMNS:],
            rows=[row[_FIGURE_COLUMNS:] for row in grid.rows],
        )
    )
    groups: dict[str, dict[str, list[Bar]]] = defaultdict(lambda: defaultdict(list))
    for row, own, value in zip(grid.rows, stated.rows, grid.values, strict=True):
        source, subject, metric, text = row[:_FIGURE_COLUMNS]
        conditions = "; ".join(map("{}: {}".format, stated.columns, own))
        groups[metric][source].append(Bar(subject, text, value, value, value, conditions))
    titles = {name: label.title for name, label in METRICS.items()}
    return [Chart(titles.get(m, m.replace("_", " ")), bars) for m, bars in groups.items()], alike


def measured(series: Sequence[Series], claimed: Collection[str]) -> Iterator[Chart]:
    """A chart for each metric to show, with a bar for each arm under each load."""
    for metric in wording.headings(claimed):
        groups, title = defaultdict(list), ""
        for one in series:
            if figure := one.figure(metric):
                title = wording.title(figure)
                load = wording.load(one.load)
                groups[load].append(
                    Bar(one.arm, wording.amount(figure), figure.value, *figure.ends)
                )
        if groups:
            yield Chart(title, groups)


def conditions(series: Sequence[Series]) -> dict[str, str]:
    """What the engines were found to run under, each with every value that occurred."""
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for one in series:
        for name, value in one.conditions.known.items():
            values[condition_name(name)][spelled(value)] = None
    return {name: ", ".join(found) for name, found in values.items()}
