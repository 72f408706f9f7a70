"""The report as a compiler would print it: what is wrong first, with file and line."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size
from rich.style import Style

from claimflow.model import Claim, Evidence, Flag, Grid, Report, Status
from claimflow.report.escape import shorten, terminal
from claimflow.report.phrases import (
    MOST_QUOTES,
    QUOTE_WIDTH,
    excerpt,
    flag_details,
    flag_facts,
    headline,
    list_lines,
    readable,
    shown_evidence,
)
from claimflow.report.triage import Triage
from claimflow.wording import plural

_INDENT = " " * 12
_COLOURS = {Status.CONTRADICTED: "red", Status.NEEDS_REVIEW: "yellow", Status.SUPPORTED: "green"}


def render(report: Report, *, colour: bool = False) -> str:
    triages = [Triage.of(brief) for brief in report.briefs]
    # A flag that several of these briefs carry is printed with the latest.
    by_date = sorted(report.briefs, key=lambda brief: str(brief.date or ""))
    last = {flag.id: brief for brief in by_date for flag in brief.flags}
    blocks: list[Iterator[str]] = [
        claim_lines(triage.brief.path, claim, colour=colour)
        for triage in triages
        for claim in triage.flipped
    ]
    for triage in triages:
        brief = triage.brief
        blocks += [claim_lines(brief.path, claim, colour=colour) for claim in triage.attention]
        blocks += [flag_lines(brief.path, f) for f in brief.flags if last[f.id] is brief]
        blocks += [_dropped(brief.path, flag) for flag in brief.dropped_flags]
        blocks.append(_summary(triage))
    return "\n\n".join("\n".join(block) for block in blocks) or "No brief to report on."


def claim_lines(path: str, claim: Claim, *, colour: bool = False) -> Iterator[str]:
    first = claim.mentions[0]
    status = terminal(headline(claim))
    if colour:
        status = Style(color=_COLOURS.get(claim.status, "magenta"), bold=True).render(status)
    yield f"{terminal(path)}:{first.line}:{first.start + 1}: {status}: {terminal(claim.reason)}"
    yield _detail("brief", "{}«{}»{}".format(*excerpt(claim)))
    yield from _quotes(shown_evidence(claim))
    for note in claim.notes:
        yield _detail("note", note)
    others = [mention for mention in claim.mentions if mention.line != first.line]
    also = f", also on {list_lines(others)}" if others else ""
    yield _detail("claim", f"{claim.id} ({claim.kind}, {claim.rule}){also}")


def flag_lines(path: str, flag: Flag) -> Iterator[str]:
    yield terminal(f"{path}:{flag.line}: flag {flag.label} ({flag_facts(flag)}): {flag.title}")
    yield _detail("finding", flag.finding)
    if flag.table:
        yield from _grid(flag.table)
    yield from _quotes(flag.evidence)
    for name, text in flag_details(flag):
        yield _detail(name, text)
    yield _detail("flag", flag.id)


def _dropped(path: str, flag: Flag) -> Iterator[str]:
    yield terminal(f"{path}: dropped: omits a doubt that nobody has closed: {flag.title}")
    yield _detail("last in", f"{flag.brief}:{flag.line}, as {flag.label}")
    yield _detail("next", flag.next_step)
    yield _detail("flag", flag.id)


def _quotes(evidence: list[Evidence]) -> Iterator[str]:
    for one in evidence[:MOST_QUOTES]:
        yield _detail(
            "evidence", f"{shorten(readable(one.quote), QUOTE_WIDTH)} ({one.source}, {one.locator})"
        )


def _grid(grid: Grid) -> Iterator[str]:
    """Columns that say the same in every row go below the table, so that it fits a terminal."""
    rows = [[terminal(cell) for cell in row] for row in (grid.columns, *grid.rows)]
    alike = [c for c in zip(*rows, strict=True) if len(c) > 2 and len(set(c[1:])) == 1]
    columns = [column for column in zip(*rows, strict=True) if column not in alike]
    widths = [max(map(cell_len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield (_INDENT + "  ".join(map(set_cell_size, row, widths))).rstrip()
    for value in dict.fromkeys(column[1] for column in alike):
        yield f"{_INDENT}{', '.join(c[0] for c in alike if c[1] == value)}: {value}"


def _summary(triage: Triage) -> Iterator[str]:
    brief = triage.brief
    counts = f"{plural(len(brief.claims), 'claim')}, {plural(len(brief.flags), 'flag')}"
    yield terminal(f"{brief.path} ({brief.date or 'undated'}): {counts}")
    yield f"  checked: {triage.checked}"
    for group in triage.caveats:
        yield "    " + terminal(f"note on {group.figures}, {group.lines}: {group.heading}")
    yield f"  not checked: {terminal(triage.not_checked)}"
    for group in triage.unchecked:
        yield "    " + terminal(f"{group.lines}: {group.heading}")


def _detail(name: str, text: str) -> str:
    return f"  {name + ':':<10}{terminal(text)}"
