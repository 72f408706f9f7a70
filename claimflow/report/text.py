"""The report as a compiler would print it: what is wrong first, with file and line."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from rich.cells import cell_len, set_cell_size
from rich.style import Style

from claimflow.model import Claim, Evidence, Flag, Grade, Grid, QueueEntry
from claimflow.report import labels
from claimflow.report.content import ReportContent
from claimflow.report.escape import terminal
from claimflow.report.phrases import (
    MOST_QUOTES,
    also_on,
    cited,
    claim_details,
    excerpt,
    flag_details,
    flag_facts,
    shown_evidence,
    varying_columns,
)
from claimflow.report.triage import Triage
from claimflow.wording import plural

_INDENT = " " * 12
_COLOURS = {Grade.WRONG: "red", Grade.DOUBTFUL: "yellow", Grade.CONFIRMED: "green"}


def render(content: ReportContent, *, colour: bool = False) -> str:
    briefs = content.report.briefs
    # A flag that several of these briefs carry is printed with the latest.
    by_date = sorted(briefs, key=lambda brief: str(brief.date or ""))
    last = {flag.id: brief for brief in by_date for flag in brief.flags}
    blocks: list[Iterator[str]] = []
    for triage in map(Triage, briefs):
        brief = triage.brief
        lines = partial(claim_lines, brief.path, others=brief.claims, colour=colour)
        for entry in brief.queue:
            if claim := triage.claims.get(entry.id):
                blocks.append(lines(claim, triage.echoes(claim)))
            else:
                blocks.append(entry_lines(brief.path, entry, triage.flags.get(entry.id)))
        blocks += map(lines, triage.decided)
        blocks += [flag_lines(brief.path, f) for f in triage.other_flags if last.get(f.id) is brief]
        blocks.append(_summary(triage))
    parts = ["\n".join(block) for block in blocks] or ["No brief to report on."]
    if rest := [f"{e.path}: not read: {e.reason}" for e in content.report.errors]:
        parts.append("\n".join(map(terminal, rest)))
    if rest := content.left_out():
        parts.append("\n  ".join(map(terminal, ["Not shown above:", *rest])))
    return "\n\n".join(parts)


def claim_lines(
    path: str,
    claim: Claim,
    echoes: Sequence[Claim] = (),
    others: Iterable[Claim] = (),
    *,
    colour: bool = False,
) -> Iterator[str]:
    first, found = claim.mentions[0], claim.finding or claim
    headline = terminal(labels.headline(claim))
    if colour:
        shade = _COLOURS.get(claim.grade or Grade.UNCHECKED, "magenta")
        headline = Style(color=shade, bold=True).render(headline)
    yield f"{terminal(path)}:{first.line}:{first.start + 1}: {headline}: {terminal(found.reason)}"
    yield _detail("brief", "{}«{}»{}".format(*excerpt(claim, others)))
    yield from _quotes(shown_evidence(claim))
    yield from (_detail(*detail) for detail in claim_details(claim, echoes))
    also = f", also on {lines}" if (lines := also_on(claim)) else ""
    yield _detail("claim", f"{claim.id} ({claim.kind}, {claim.rule}){also}")


def entry_lines(path: str, entry: QueueEntry, flag: Flag | None) -> Iterator[str]:
    """The lines for an entry of the queue that is no claim: a flag, a job or an unreadable file."""
    if flag and entry.line is None:
        yield terminal(f"{path}: dropped: omits a doubt that nobody has closed: {flag.title}")
        yield _detail("last in", f"{flag.brief}:{flag.line}, as {flag.label}")
        yield _detail("next", flag.next_step)
        yield _detail("flag", flag.id)
    elif flag:
        yield from flag_lines(path, flag)
    elif entry.subject == "job":
        place = ":".join(map(str, filter(None, (path, entry.line))))
        yield terminal(f"{place}: job to approve: {entry.text}")
        yield _detail("next", f"claimflow jobs show {entry.id}")
    else:
        yield terminal(f"{path}: not read: {entry.reason}")


def flag_lines(path: str, flag: Flag) -> Iterator[str]:
    yield terminal(f"{path}:{flag.line}: flag {flag.label} ({flag_facts(flag)}): {flag.title}")
    yield _detail("finding", flag.finding)
    if flag.table:
        yield from _grid(flag.table)
    yield from _quotes(flag.evidence)
    for name, text in flag_details(flag):
        yield _detail(name, text)
    yield _detail("flag", flag.id)


def _quotes(evidence: list[Evidence]) -> Iterator[str]:
    return (_detail("evidence", cited(one)) for one in evidence[:MOST_QUOTES])


def _grid(grid: Grid) -> Iterator[str]:
    varying, alike = varying_columns(grid)
    rows = [[terminal(cell) for cell in row] for row in (varying.columns, *varying.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield (_INDENT + "  ".join(map(set_cell_size, row, widths))).rstrip()
    yield from (_INDENT + terminal(line) for line in alike)


def _summary(triage: Triage) -> Iterator[str]:
    brief = triage.brief
    counts = f"{plural(len(brief.claims), 'claim')}, {plural(len(brief.flags), 'flag')}"
    yield terminal(f"{brief.path} ({brief.date or 'undated'}): {counts}")
    yield f"  queue: {labels.to_do(triage.actions)}"
    details = {Grade.CONFIRMED: triage.caveats, Grade.UNCHECKED: triage.unchecked}
    for tally in labels.tallies(triage.grades):
        yield f"  {tally}"
        yield from ("    " + terminal(str(group)) for group in details.get(tally.grade, ()))
    if brief.silenced:
        yield f"  {labels.silenced(brief.silenced)}"
    if brief.unread:
        yield f"  parts of the file that were not read: {terminal('; '.join(brief.unread))}"


def _detail(name: str, text: str) -> str:
    return f"  {name + ':':<10}{terminal(text)}"
