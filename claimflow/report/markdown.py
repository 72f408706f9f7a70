"""The report for a pull request, a living document or the Prefect UI."""

from collections.abc import Iterator
from pathlib import PurePath

from claimflow.model import Claim, Evidence, Flag, Report
from claimflow.report.escape import markdown as escape
from claimflow.report.escape import shorten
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


def render(report: Report) -> str:
    triages = [Triage.of(brief) for brief in report.briefs]
    blocks = ["# claimflow report"]
    if any(triage.flipped for triage in triages):
        blocks.append("## Changed since it was first checked")
        for triage in triages:
            name = PurePath(triage.brief.path).name
            blocks += [_claim(claim, f"{name}, ") for claim in triage.flipped]
    for triage in triages:
        blocks += _brief(triage)
    if report.errors:
        blocks.append("## Files that could not be read")
        blocks.append("\n".join(f"- {escape(f'{e.path}: {e.reason}')}" for e in report.errors))
    return "\n\n".join(blocks)


def _brief(triage: Triage) -> Iterator[str]:
    brief = triage.brief
    yield f"## {escape(PurePath(brief.path).name)} ({brief.date or 'undated'})"
    yield f"**Checked:** {triage.checked}. **Not checked:** {escape(triage.not_checked)}."
    if triage.attention:
        yield "### To fix or decide"
        yield from map(_claim, triage.attention)
    for heading, flags in (("Flags", brief.flags), ("Dropped, not closed", brief.dropped_flags)):
        if flags:
            yield f"### {heading}"
            for flag in flags:
                yield from _flag(flag)
    groups = (("Supported, with a note", triage.caveats), ("Not checked", triage.unchecked))
    for heading, found in groups:
        if found:
            yield f"### {heading}"
            yield "\n".join(
                "- " + escape(f"{one.figures}, {one.lines}: {one.heading}") for one in found
            )


def _claim(claim: Claim, where: str = "") -> str:
    lines = [
        f"- **{escape(headline(claim))}**, {escape(where)}{list_lines(claim.mentions)}: "
        f"{escape(claim.reason)} `{claim.id}`",
        f"  - Brief: {escape('{}«{}»{}'.format(*excerpt(claim)))}",
        *(f"  - {_quote(evidence)}" for evidence in shown_evidence(claim)[:MOST_QUOTES]),
        *(f"  - Note: {escape(note)}" for note in claim.notes),
    ]
    return "\n".join(lines)


def _flag(flag: Flag) -> Iterator[str]:
    yield f"#### {escape(f'{flag.label} {flag.title}')}"
    yield f"Line {flag.line}; {escape(flag_facts(flag))}. `{flag.id}`"
    yield f"**Finding:** {escape(flag.finding)}"
    if flag.table:
        rows = [list(map(escape, row)) for row in (flag.table.columns, *flag.table.rows)]
        rows.insert(1, ["---"] * len(flag.table.columns))
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    details = [f"{name.capitalize()}: {escape(text)}" for name, text in flag_details(flag)]
    yield "\n".join(f"- {line}" for line in (*map(_quote, flag.evidence[:MOST_QUOTES]), *details))


def _quote(evidence: Evidence) -> str:
    quote = shorten(readable(evidence.quote), QUOTE_WIDTH)
    return escape(f"Evidence: “{quote}” ({evidence.source}, {evidence.locator})")
