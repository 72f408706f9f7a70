"""The report for an agent or a hook: a line for each thing to correct, and one of counts."""

from collections import Counter
from collections.abc import Iterator

from claimflow.model import BriefResult, Grade
from claimflow.report import labels
from claimflow.report.content import ReportContent
from claimflow.report.escape import shorten, terminal
from claimflow.report.phrases import also_on

_LONGEST_CLAIM = 80


def render(content: ReportContent) -> str:
    briefs = content.report.briefs
    lines = [line for brief in briefs for line in _corrections(brief)]
    grades = Counter(claim.grade for brief in briefs for claim in brief.claims)
    counts = [f"{grades[grade]} {name}" for grade, name in labels.GRADES.items() if grades[grade]]
    if silenced := sum((Counter(brief.silenced) for brief in briefs), Counter[str]()):
        counts.append(labels.silenced(silenced))
    lines += [f"{error.path}: not read: {error.reason}" for error in content.report.errors]
    return "\n".join(map(terminal, [*lines, f"Claims: {', '.join(counts) or 'none'}."]))


def _corrections(brief: BriefResult) -> Iterator[str]:
    echoes = {id for entry in brief.queue for id in entry.echoes}
    claims = [c for c in brief.claims if c.grade in labels.FINDINGS and c.id not in echoes]
    for claim in sorted(claims, key=lambda claim: claim.grade is not Grade.WRONG):
        first = claim.mentions[0]
        fix = f" → {claim.fix.text}" if claim.fix else ""
        also = f" Also on {lines}." if (lines := also_on(claim)) else ""
        words = shorten(claim.text, _LONGEST_CLAIM)
        yield f"{brief.path}:{first.line}: {claim.status}: «{words}»{fix}: {claim.reason}{also}"
