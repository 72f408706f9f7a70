"""Sources that give different values: do they agree, conflict, or measure different things?"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from claimflow.conditions import condition_name, has_variants
from claimflow.flags.conditions import (
    CONDITIONS,
    are_alike,
    said_to_be_equal,
    suspected_in,
)
from claimflow.flags.figures import UNNAMED, read_figures
from claimflow.flags.parsed_flag import FlagContext, ParsedFlag
from claimflow.flags.records import Assessment, Comparison, Condition, Reported
from claimflow.model import Evidence, Grid
from claimflow.names import squash
from claimflow.quantities.arithmetic import RUN_TO_RUN
from claimflow.wording import listed, ratio_text

UNSTATED = "not stated"

_QUALITY_CONDITIONS: tuple[Condition, ...] = ("model", "engine_version")

ReportedPair = tuple[Reported, Reported]


def assess(flag: ParsedFlag, context: FlagContext) -> Assessment:
    figures = read_figures(flag)
    pairs = [(a, b) for a, b in combinations(figures, 2) if _rival(a, b)]
    if not pairs:
        return Assessment(
            outcome="no figures to compare",
            finding="The brief does not give two sources' values for the same thing.",
            next_step="Add each source's value, with its model, GPU, versions and load.",
            table=_table(figures) if figures else None,
            thin=True,
        )
    comparison = _compare(flag, figures, pairs)
    widest = max(pairs, key=_spread)
    outcome = _outcome(comparison, pairs)
    ratios = list(_ratios(figures))
    sentences = [_headline(outcome, comparison, widest), _within_sources(ratios)]
    if outcome != "conflict":
        sentences += _about_conditions(comparison)
    return Assessment(
        outcome=outcome,
        finding=" ".join(filter(None, sentences)),
        next_step=_next_step(outcome, comparison),
        evidence=[_computation(*pair) for pair in ratios or [_ordered(widest)]],
        table=_table(figures),
        facts=sorted({outcome, *(fact for figure in figures for fact in _facts(figure))}),
        comparison=comparison,
        thin=flag.carry is not None and any(f.source.startswith(UNNAMED) for f in figures),
    )


def _rival(one: Reported, other: Reported) -> bool:
    return one.source != other.source and one.subject == other.subject and _commensurate(one, other)


def _commensurate(one: Reported, other: Reported) -> bool:
    return (one.metric, one.dimension) == (
        other.metric,
        other.dimension,
    ) and one.value * other.value > 0


def _ordered(pair: ReportedPair) -> ReportedPair:
    return pair if pair[0].value >= pair[1].value else (pair[1], pair[0])


def _spread(pair: ReportedPair) -> float:
    larger, smaller = _ordered(pair)
    return larger.value / smaller.value


def _agrees(one: Reported, other: Reported) -> bool:
    """Whether two values agree within rounding, or run-to-run noise unless they are scores.

    A range or a bound agrees with a value that it holds.
    """
    if one.ends and other.ends:
        return all(map(partial(math.isclose, rel_tol=RUN_TO_RUN), one.ends, other.ends))
    if ends := one.ends or other.ends:
        return ends[0] <= (other if one.ends else one).value <= ends[1]
    noise = RUN_TO_RUN * min(one.value, other.value) * (one.dimension not in ("percent", "number"))
    return abs(one.value - other.value) <= max(noise, one.rounding, other.rounding)


def _compare(flag: ParsedFlag, figures: list[Reported], pairs: list[ReportedPair]) -> Comparison:
    metric = pairs[0][0].metric
    is_quality = metric in flag.vocabulary.metric_table and flag.vocabulary.related(
        metric, "quality"
    )
    suspected = suspected_in(flag.problem)
    alike = said_to_be_equal(flag.problem) - set(suspected)
    missing: list[Condition] = []
    differing: list[Condition] = []
    for condition in _QUALITY_CONDITIONS if is_quality else CONDITIONS:
        values = [(_value(a, condition), _value(b, condition)) for a, b in pairs]
        if any(
            a and b and not are_alike(condition, a, b, for_speed=not is_quality) for a, b in values
        ):
            differing.append(condition)
        elif not all(a and b for a, b in values):
            missing += [] if condition in alike else [condition]
    return Comparison(
        metric=metric,
        subjects=list(dict.fromkeys(figure.subject for figure in figures if figure.subject)),
        figures=figures,
        missing=missing,
        differing=differing,
        suspected=suspected,
    )


def _value(figure: Reported, condition: Condition) -> str:
    gpu = figure.conditions.get("gpu")
    if condition == "gpu_variant" and gpu and not has_variants(gpu):
        return "–"
    return figure.conditions.get(condition, "")


def _outcome(comparison: Comparison, pairs: Sequence[ReportedPair]) -> str:
    if all(_agrees(*pair) for pair in pairs) and not comparison.differing:
        return "agree"
    return "not comparable" if comparison.missing or comparison.differing else "conflict"


def _headline(outcome: str, comparison: Comparison, widest: ReportedPair) -> str:
    one, other = widest
    metric = comparison.metric.replace("_", " ")
    what = " ".join(
        filter(None, (one.subject, metric.upper() if metric in ("ttft", "tpot") else metric))
    )
    values = (
        f"{what or 'the value'} is {one.text} ({one.source}) against {other.text} ({other.source})"
    )
    if outcome == "conflict":
        return f"Conflict: under the same stated conditions, {values}."
    return f"{'The sources agree' if outcome == 'agree' else 'Not comparable'}: {values}."


def _ratios(figures: Sequence[Reported]) -> Iterator[ReportedPair]:
    """Each source's figures for the first two subjects, the larger at the first source on top."""
    order: tuple[str, str] | None = None
    for one, other in combinations(figures, 2):
        if (
            one.source == other.source
            and one.subject != other.subject
            and _commensurate(one, other)
        ):
            top, bottom = _ordered((one, other))
            order = order or (top.subject, bottom.subject)
            if set(order) == {one.subject, other.subject} and one.metric == figures[0].metric:
                yield (top, bottom) if top.subject == order[0] else (bottom, top)


def _within_sources(ratios: Sequence[ReportedPair]) -> str:
    if len(ratios) < 2:
        return ""
    each = listed(
        f"{ratio_text(top.value, bottom.value)} at {top.source}" for top, bottom in ratios
    )
    reverses = len({top.value > bottom.value for top, bottom in ratios}) > 1
    top, bottom = ratios[0]
    return (
        f"{top.subject}/{bottom.subject} is {each}{', so the order reverses' if reverses else ''}."
    )


def _about_conditions(comparison: Comparison) -> Iterator[str]:
    if comparison.differing:
        yield f"They differ in {listed(_difference(comparison, c) for c in comparison.differing)}."
    if comparison.missing:
        missing = ", ".join(map(condition_name, comparison.missing))
        yield f"Unstated by one source or more: {missing}."


def _difference(comparison: Comparison, condition: Condition) -> str:
    values = dict.fromkeys(figure.conditions.get(condition) for figure in comparison.figures)
    return f"{condition_name(condition)} ({' vs '.join(filter(None, values))})"


def _next_step(outcome: str, comparison: Comparison) -> str:
    if outcome == "agree":
        return "Close the doubt, and quote the figure with its conditions."
    if outcome == "conflict":
        return "Re-measure under the stated conditions; until then, quote both values."
    unknown = [c for c in comparison.suspected if c in comparison.missing] or comparison.missing
    if not unknown:
        return "Quote each value with its conditions, or re-measure under one set of them."
    return (
        f"Get each source's {listed(map(condition_name, unknown))}, or re-measure under one set of "
        "conditions. Until then, do not compare values across sources."
    )


def _computation(top: Reported, bottom: Reported) -> Evidence:
    where = top.source if top.source == bottom.source else f"{top.source} against {bottom.source}"
    return Evidence(
        source="computation",
        locator=f"{where}, line {top.line}",
        quote=f"{top.text} / {bottom.text} = {ratio_text(top.value, bottom.value)}",
    )


def _facts(figure: Reported) -> Iterator[str]:
    yield f"value {figure.value:g} {figure.dimension}"
    yield from (f"{name} {squash(value)}" for name, value in figure.conditions.items())


def _table(figures: Sequence[Reported]) -> Grid:
    return Grid(
        columns=["source", "subject", "metric", "value", *(condition_name(c) for c in CONDITIONS)],
        rows=[
            [f.source, f.subject, f.metric, f.text, *(_value(f, c) or UNSTATED for c in CONDITIONS)]
            for f in figures
        ],
        values=[figure.value for figure in figures],
    )
