"""The report for a pull request, a living document or the Prefect UI."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import PurePath

from claimflow.model import BriefResult, Claim, Flag, Problem, QueueEntry
from claimflow.report import labels
from claimflow.report.content import ReportContent
from claimflow.report.escape import markdown as escape
from claimflow.report.phrases import (
    MOST_QUOTES,
    cited,
    claim_details,
    excerpt,
    flag_details,
    flag_facts,
    shown_evidence,
    varying_columns,
)
from claimflow.report.triage import Triage
from claimflow.wording import at_lines


def render(content: ReportContent) -> str:
    blocks = ["# claimflow report", *map(of_brief, content.report.briefs)]
    if content.report.errors:
        blocks.append(of_problems(content.report.errors))
    if rest := content.left_out():
        blocks += ["## Not shown above", bullets(rest)]
    return "\n\n".join(blocks)


def of_brief(brief: BriefResult) -> str:
    return "\n\n".join(_brief(Triage(brief)))


def of_problems(problems: Sequence[Problem]) -> str:
    listed = bullets(f"{problem.path}: {problem.reason}" for problem in problems)
    return f"## Files that could not be read\n\n{listed}"


def bullets(lines: Iterable[object]) -> str:
    return "\n".join(f"- {escape(str(line))}" for line in lines)


def table(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    cells = [map(escape, columns), ["---"] * len(columns), *(map(escape, row) for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _brief(triage: Triage) -> Iterator[str]:
    brief = triage.brief
    yield f"## {escape(triage.name)} ({brief.date or 'undated'})"
    yield f"**{labels.to_do(triage.actions).capitalize()}.**"
    yield bullets(labels.tallies(triage.grades))
    for action, entries in groupby(brief.queue, key=lambda entry: entry.action):
        yield f"### {labels.HEADINGS[action]}"
        yield from (_entry(entry, triage) for entry in entries)
    unread = [f"A part of the file that was not read: {part}" for part in brief.unread]
    unread += [labels.silenced(brief.silenced)] if brief.silenced else []
    sections = {
        "Decided": "\n".join(_claim(claim, triage) for claim in triage.decided),
        "Other flags": "\n\n".join(map(_flag, triage.other_flags)),
        "Supported, with a note": bullets(triage.caveats),
        "Not checked": bullets([*triage.unchecked, *unread]),
    }
    yield from (f"### {heading}\n\n{body}" for heading, body in sections.items() if body)


def _entry(entry: QueueEntry, triage: Triage) -> str:
    if claim := triage.claims.get(entry.id):
        return _claim(claim, triage, triage.echoes(claim))
    if flag := triage.flags.get(entry.id):
        return _flag(flag, is_dropped=entry.line is None)
    return f"- {escape(entry.text)} Its plan and present state: `claimflow jobs show {entry.id}`"


def _claim(claim: Claim, triage: Triage, echoes: Sequence[Claim] = ()) -> str:
    found, quotes = claim.finding or claim, shown_evidence(claim)
    details = [
        "Brief: {}«{}»{}".format(*excerpt(claim, triage.brief.claims)),
        *(f"Evidence: {cited(evidence)}" for evidence in quotes[:MOST_QUOTES]),
        *(f"{name.capitalize()}: {text}" for name, text in claim_details(claim, echoes)),
    ]
    head = f"**{escape(labels.headline(claim))}**, {at_lines(m.line for m in claim.mentions)}"
    lines = [f"- {head}: {escape(found.reason)} `{claim.id}`"]
    return "\n".join(lines + [f"  - {escape(detail)}" for detail in details])


def _flag(flag: Flag, *, is_dropped: bool = False) -> str:
    line = f"Last in {escape(PurePath(flag.brief).name)}, line" if is_dropped else "Line"
    blocks = [
        f"#### {escape(f'{flag.label} {flag.title}')}",
        f"{line} {flag.line}; {escape(flag_facts(flag))}. `{flag.id}`",
        f"**Finding:** {escape(flag.finding)}",
    ]
    details = [f"Evidence: {cited(evidence)}" for evidence in flag.evidence[:MOST_QUOTES]]
    if flag.table:
        varying, alike = varying_columns(flag.table)
        blocks.append(table(varying.columns, varying.rows))
        details = [*alike, *details]
    # This text outlives the state that a job is in now.
    jobs = {"job_note": f"claimflow jobs show {flag.jobs[0]}"} if flag.jobs else {}
    named = flag_details(flag.model_copy(update=jobs))
    details += [f"{name.capitalize()}: {text}" for name, text in named]
    return "\n\n".join([*blocks, bullets(details)])
