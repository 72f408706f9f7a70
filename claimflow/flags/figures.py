"""Reading a doubt as a table of source, subject, value and conditions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from claimflow.conditions import Setting
from claimflow.flags.conditions import CONDITIONS, stated_in
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.records import Condition, Reported
from claimflow.flags.reporters import FoundName, names_in, same_name
from claimflow.names import squash
from claimflow.quantities import Quantity
from claimflow.quantities.arithmetic import could_be, stands_for
from claimflow.quantities.quantity import BOUNDS, UNITLESS
from claimflow.quantities.units import METRIC_OF
from claimflow.text.sentences import ASIDE, CLAUSE_END, pieces, statement_starts, statements
from claimflow.text.spans import blanked

UNNAMED = "unnamed source"

_SIDE_END = re.compile(rf"{CLAUSE_END.pattern}|:| (?:or|vs\.?|versus|against) ")
"""Where the words of one side of a comparison end."""
_SOURCE_FOLLOWS = re.compile(
    r"\s*(?:\(\s*(?:据|来自|per )?|(?:,? according to|per|from|in|at|by) (?:the )?)"
)
_SUBJECT_FOLLOWS = re.compile(r"\s*(?:\w+ )?(?:for|on|with) ")


@dataclass
class _SourceFigures:
    """One source's figures, and the stretch of text that is about it."""

    source: str
    start: int
    figures: list[tuple[str, Quantity]] = field(default_factory=list)


def read_figures(flag: ParsedFlag) -> list[Reported]:
    text = flag.problem
    names = names_in(flag)
    stated = stated_in(flag)
    quantities = _comparable(flag.figures, text)
    metrics = flag.vocabulary.metrics(text)
    quantities = [replace(q, metrics=(_metric(q, metrics, flag),)) for q in quantities]
    reports = _reports(text, quantities, names)
    owners = _owners(text, reports, names)
    return [
        Reported(
            source=report.source or f"{UNNAMED} {number}",
            subject=subject,
            metric=quantity.metric or "",
            value=quantity.value,
            dimension=quantity.dimension,
            rounding=quantity.value - stands_for(quantity, quantity.value)[0],
            ends=could_be(quantity) if quantity.is_range or quantity.qualifiers & BOUNDS else None,
            text=quantity.text,
            line=flag.doubt.line_at[quantity.start],
            conditions=_conditions(text, stated, owners, report, subject),
        )
        for number, report in enumerate(reports, 1)
        for subject, quantity in report.figures
    ]


def _metric(quantity: Quantity, named: Sequence[str], flag: ParsedFlag) -> str:
    """A quantity's metric: its own or else the doubt's first, as far as its unit allows that."""
    broad = METRIC_OF.get(quantity.dimension)
    candidates = filter(None, (quantity.metric, *named))
    fitting = (m for m in candidates if not broad or flag.vocabulary.distance(m, broad) is not None)
    narrow = sorted(fitting, key=lambda metric: metric == broad)
    return narrow[0] if narrow else broad or ""


def _comparable(quantities: list[Quantity], text: str) -> list[Quantity]:
    """The values that sources report, without the author's own `2× apart`."""
    dimensions = [quantity.dimension for quantity in quantities]
    repeated = [quantity for quantity in quantities if dimensions.count(quantity.dimension) > 1]
    absolute = [q for q in repeated if q.dimension not in UNITLESS]
    chosen = absolute or repeated or quantities
    heading = text.find("\n")
    below = [quantity for quantity in chosen if quantity.start > heading]
    return below if {q.value for q in below} >= {q.value for q in chosen} else chosen


def _reports(
    text: str, quantities: Sequence[Quantity], names: Sequence[FoundName]
) -> list[_SourceFigures]:
    sources = _sources(text, quantities, names)
    subjects = [n for n in names if n.role in ("product", "unknown") and n not in sources]
    trailing = {q: n for q in quantities if (n := _after(text, q, sources, _SOURCE_FOLLOWS))}
    trails = _sources_trail(quantities, sources, trailing)
    reports: list[_SourceFigures] = []
    for index, quantity in enumerate(quantities):
        previous_end = quantities[index - 1].end if index else 0
        if trails:
            source = next((trailing[q] for q in quantities[index:] if q in trailing), None)
        else:
            source = next((n for n in reversed(sources) if n.end <= quantity.start), None)
        name = source.text if source else ""
        after_previous = _after(text, quantities[index - 1], subjects, _SUBJECT_FOLLOWS)
        free = [each for each in subjects if each != after_previous or not index]
        subject = _subject(text, quantities[index:], previous_end, free, reports)
        report = next((r for r in reversed(reports) if same_name(r.source, name)), None)
        held = (
            [q for s, q in report.figures if s == subject and _alike(q, quantity)] if report else []
        )
        if any(q.value == quantity.value for q in held) and not _is_fresh(source, previous_end):
            continue
        if report is None or held:
            fresh = _is_fresh(source, previous_end) and not trails
            start = source.start if source and fresh else _opening(text, quantities, index)
            report = _SourceFigures(name if report is None or fresh else "", start)
            reports.append(report)
        report.figures.append((subject, quantity))
    return reports


def _opening(text: str, quantities: Sequence[Quantity], index: int) -> int:
    """Where the words about a figure begin, when no source is named before it.

    Words that trail the previous figure belong to that figure. What leads up to a sentence with
    several figures is said of them all.
    """
    figure, starts = quantities[index], statement_starts(text)
    if index:
        after = quantities[index - 1].end
        between = text[after : figure.start]
        gap = blanked(between, (aside.span() for aside in ASIDE.finditer(between)))
        cuts = [at for at in starts if after < at <= figure.start]
        cuts += [after + cut.end() for cut in _SIDE_END.finditer(gap)]
        return cuts[0] if cuts else after
    cuts = [at for at in starts if at <= figure.start]
    if len(quantities) > 1 and not any(figure.end < at <= quantities[1].start for at in starts):
        cuts += [cut.end() for cut in _SIDE_END.finditer(text, 0, figure.start)]
    return max(cuts, default=0)


def _is_fresh(source: FoundName | None, previous_end: int) -> bool:
    return source is not None and source.start >= previous_end


def _alike(one: Quantity, other: Quantity) -> bool:
    metrics = {one.metric, other.metric} - {None}
    return one.dimension == other.dimension and (len(metrics) < 2 or other.inherits_metric)


def _sources(
    text: str, quantities: Sequence[Quantity], names: Sequence[FoundName]
) -> list[FoundName]:
    """The sources: also a name before a product or in brackets after a figure, and `the vendor`."""
    sources: list[FoundName] = []
    for name, following in zip(names, [*names[1:], None], strict=False):
        gap = text[name.end : following.start] if following else "."
        leads = following and following.role != "source" and re.fullmatch(r"\s*[:的]?\s*", gap)
        bracketed = text[name.start - 1 : name.start] == "(" and any(
            0 <= name.start - quantity.end <= 2 for quantity in quantities
        )
        repeats = sum(other.text == name.text for other in names) > 1
        heads = leads and following and following.role != "condition" and not repeats
        if name.role == "source" or (name.role == "unknown" and (heads or bracketed)):
            sources.append(name)
    return sorted([*sources, *_parties(text, sources)])


def _parties(text: str, named: Sequence[FoundName]) -> Iterator[FoundName]:
    """The unnamed sources, such as `the vendor` or `our run`, of clauses that name no source."""
    parts = (
        (start + at, part) for start, one in statements(text) for at, part in pieces(one, _SIDE_END)
    )
    for start, clause in parts:
        party = CUES.pattern("source.party").search(clause) or CUES.pattern(
            "source.ourselves"
        ).search(clause)
        if party and not any(start <= name.start < start + len(clause) for name in named):
            yield FoundName(start + party.start(), start + party.end(), party[0], "source")


def _sources_trail(
    quantities: Sequence[Quantity],
    sources: Sequence[FoundName],
    trailing: dict[Quantity, FoundName],
) -> bool:
    """Whether the author writes `80 ms (Acme)` rather than `Acme measured 80 ms`."""
    return bool(trailing) and (quantities[-1] in trailing or len(trailing) >= len(sources))


def _after(
    text: str, quantity: Quantity, names: Sequence[FoundName], link: re.Pattern[str]
) -> FoundName | None:
    following = next((name for name in names if name.start >= quantity.end), None)
    return following if following and link.fullmatch(text, quantity.end, following.start) else None


def _subject(
    text: str,
    remaining: Sequence[Quantity],
    previous_end: int,
    names: Sequence[FoundName],
    reports: list[_SourceFigures],
) -> str:
    """The subject of the first of the remaining figures.

    It is the X of `80 ms for X`, else the name before the figure, else the subject in the same
    place of the first source's list.
    """
    quantity = remaining[0]
    trailing = [_after(text, each, names, _SUBJECT_FOLLOWS) for each in remaining[:2]]
    if trailing[0]:
        return trailing[0].text
    before = [name for name in names if previous_end <= name.start < quantity.start]
    known = {subject for report in reports for subject, _ in report.figures}
    surest = [name for name in before if name.role == "product" or name.text in known]
    if before:
        return (surest or before)[-1].text
    if not reports:
        return trailing[-1].text if trailing[-1] else ""
    order = [subject for subject, _ in reports[0].figures]
    return order[sum(len(report.figures) for report in reports) % len(order)]


def _owners(
    text: str, reports: Sequence[_SourceFigures], names: Sequence[FoundName]
) -> list[tuple[int, _SourceFigures]]:
    """The offsets at which the text turns to a source, in order, each with that source."""
    owners = [(report.start, report) for report in reports]
    owners += [
        (n.start, r) for n in names for r in reports if r.source and same_name(n.text, r.source)
    ]
    for word, report in zip(("former", "latter"), reports, strict=False):
        owners += [
            (match.start(), report) for match in CUES.pattern(f"setting.{word}").finditer(text)
        ]
    return sorted(owners, key=lambda owner: owner[0])


def _conditions(
    text: str,
    stated: Sequence[Setting],
    owners: Sequence[tuple[int, _SourceFigures]],
    report: _SourceFigures,
    subject: str,
) -> dict[Condition, str]:
    """A figure's conditions: its source's own, over those said of all sources or before any."""
    shared: dict[str, str] = {}
    own: dict[str, str] = {}
    starts = statement_starts(text)
    for each in stated:
        if each.subject and subject and squash(each.subject) != squash(subject):
            continue
        since, owner = next((o for o in reversed(owners) if o[0] <= each.start), (0, None))
        start = max([since, *(at for at in starts if at <= each.start)])
        if owner is None or CUES.says("setting.shared", text[start : each.start]):
            shared[each.name] = str(each.values[0])
        elif owner is report:
            own[each.name] = str(each.values[0])
    found = shared | own
    return {name: found[name] for name in CONDITIONS if name in found}
