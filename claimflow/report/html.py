"""The morning report: one page that needs no script and no other file."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from claimflow.model import BriefResult, Claim, Flag, FlagState, Mention, Report, Status
from claimflow.records import Brief
from claimflow.report import phrases, plots
from claimflow.report.escape import printable
from claimflow.report.triage import SEVERITY, Triage, is_folded
from claimflow.wording import plural


@dataclass(frozen=True)
class Background:
    """What the warehouse knows beyond the report's own briefs."""

    texts: Mapping[str, Brief]
    flags: Sequence[Flag]
    measurements: Sequence[Mapping[str, Any]]
    statuses_by_day: Mapping[dt.date, Mapping[Status, int]]


@dataclass(frozen=True)
class Stretch:
    """Part of a line, with the claims that cover it, the worst first."""

    text: str
    claims: list[Claim]


def shade(claim: Claim) -> str:
    return "prose" if is_folded(claim) else claim.status.value


def _badness(claim: Claim) -> float:
    """Unread prose is worse than a supported number in it, and milder than any finding."""
    return SEVERITY[Status.SUPPORTED] - 0.5 if is_folded(claim) else SEVERITY[claim.status]


def coloured(text: Brief, result: BriefResult) -> Iterator[list[Stretch]]:
    by_line = defaultdict(list)
    for claim in result.claims:
        for mention in claim.mentions:
            by_line[mention.line].append((mention, claim))
    for number, line in enumerate(text.lines, 1):
        yield list(_stretches(line, by_line[number]))


def _stretches(line: str, marks: list[tuple[Mention, Claim]]) -> Iterator[Stretch]:
    starting = defaultdict(list)
    for mention, claim in marks:
        starting[mention.start].append((mention, claim))
    covering: list[tuple[Mention, Claim]] = []
    for start, end in pairwise(sorted({0, len(line), *starting, *(m.end for m, _ in marks)})):
        covering = [mark for mark in covering + starting[start] if mark[0].end > start]
        yield Stretch(line[start:end], sorted((claim for _, claim in covering), key=_badness))


def _address(source: str) -> str | None:
    if source.startswith("arxiv:"):
        return "https://arxiv.org/abs/" + source.removeprefix("arxiv:")
    return source if source.startswith(("http://", "https://")) else None


def _finalize(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def render(report: Report, background: Background) -> str:
    environment = Environment(
        loader=PackageLoader("claimflow.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(shade=shade, address=_address, name=lambda p: PurePath(p).name)
    environment.globals.update(phrases=phrases, plural=plural, coloured=coloured, Status=Status)
    dropped = {flag.id: flag for brief in report.briefs for flag in brief.dropped_flags}
    open_flags = [flag for flag in background.flags if flag.state is FlagState.OPEN]
    shown = {flag.id for brief in report.briefs for flag in brief.flags}
    open_flags.sort(key=lambda f: (not f.previous_finding, f.id not in shown, -(f.age_days or 0)))
    return environment.get_template("report.html.j2").render(
        triages=[Triage.of(brief) for brief in report.briefs],
        errors=report.errors,
        texts=background.texts,
        flags=[*dropped.values(), *open_flags],
        bars=plots.bars(background.statuses_by_day),
        comparisons=plots.comparisons(background.measurements),
    )
