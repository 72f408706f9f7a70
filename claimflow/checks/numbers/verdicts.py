"""From findings to a verdict: a paper has an abstract, a full text, and other versions."""

from collections.abc import Callable
from dataclasses import replace

from claimflow.briefs.records import BriefFigure
from claimflow.checks.numbers.finding import Finding
from claimflow.checks.numbers.respelling import corrected
from claimflow.model import Evidence, Status, Verdict
from claimflow.records import IN_ABSTRACT, Correction, Document, Paper, SourceContent
from claimflow.rules import Rule

Find = Callable[[Paper | None, Document | None], Finding]
"""Judges the number at hand against these texts."""

MIX_UPS = (Rule.OTHER_SUBJECT, Rule.OTHER_METRIC, Rule.OTHER_BASELINE)
ALARMS = (Status.CONTRADICTED, Status.NEEDS_REVIEW)
# These find the claim's own figure in the source, and something wrong with its wording.
_OF_WORDING = (
    Rule.DIRECTION_FLIPPED,
    Rule.OTHER_QUALIFIER,
    Rule.SHARE_AS_CHANGE,
    Rule.CHANGE_AS_SHARE,
    Rule.POINTS_OR_PER_CENT,
)


def on_page(number: BriefFigure, content: SourceContent, find: Find) -> Verdict:
    finding = find(None, content.document)
    verdict = _verdict(number, finding, content, "The page")
    return verdict.with_notes(*content.notes)


def in_note(number: BriefFigure, content: SourceContent, finding: Finding) -> Verdict:
    reason = finding.reason.replace("The source", "The note").replace("the source", "the note")
    # A note's bytes are not kept, so its evidence has no digest.
    note = SourceContent(source=content.source)
    return _verdict(number, replace(finding, reason=reason), note, "The note")


def in_paper(number: BriefFigure, content: SourceContent, find: Find) -> Verdict:
    """A number's verdict from a paper's abstract, then its full text, then its other versions."""
    paper, document = content.paper, content.document
    assert paper
    finding = find(paper, None)
    if finding.status is Status.SUPPORTED:
        verdict = _verdict(number, finding, content)
    elif document is None:
        verdict = _verdict(number, finding, content)
        if finding.rule not in _OF_WORDING:
            verdict = provisional(verdict, "abstract only")
    else:
        finding = _with_body(finding, find(paper, document))
        verdict = _verdict(number, finding, content, "The full text")
        if content.reason and verdict.status is Status.NOT_FOUND:
            verdict = provisional(verdict, "the PDF could not be read")
    if content.latest:
        verdict = _with_latest(number, verdict, paper, content.latest, find)
    if content.earlier is not None and verdict.status is not Status.SUPPORTED:
        verdict = _with_earlier(number, verdict, paper, content.earlier, find)
    return verdict.with_notes(*content.notes)


def _with_body(abstract: Finding, whole: Finding) -> Finding:
    """The full text's finding, or the abstract's alarm where the body adds nothing."""
    if abstract.status not in ALARMS:
        return whole
    if abstract.rule in _OF_WORDING:
        return abstract
    if whole.status is Status.SUPPORTED:
        differs = f"the abstract differs: {abstract.reason}"
        is_sure = abstract.status is Status.CONTRADICTED
        return replace(whole, notes=[*whole.notes, differs]) if is_sure else whole
    stands_in_body = whole.rule is Rule.DIGITS_ELSEWHERE and abstract.rule not in MIX_UPS
    return whole if stands_in_body or whole.status is Status.CONTRADICTED else abstract


def _verdict(
    number: BriefFigure,
    finding: Finding,
    content: SourceContent,
    read: str = "The abstract",
) -> Verdict:
    status, rule, reason = finding.status, finding.rule, finding.reason
    if number.may_be_own and rule is Rule.ANOTHER_FIGURE:
        status, rule, reason = (
            Status.NOT_FOUND,
            Rule.NOT_STATED,
            f"does not give {number.quantity.plain}",
        )
    elif number.may_be_own and rule is Rule.OTHER_VALUE:
        status, rule = Status.NEEDS_REVIEW, Rule.ANOTHER_FIGURE
        reason += " The brief may not give this as the source's figure."
    if status is Status.NOT_FOUND:
        reason = f"{read} {reason}."
    elif number.quantity.denied and not (number.quantity.setting and status is Status.SUPPORTED):
        status = Status.SUPPORTED if rule in MIX_UPS else Status.NEEDS_REVIEW
        rule, reason = Rule.DENIED, f"The brief denies this figure. {reason}"
    evidence = [content.evidence(q.locator, q.text, q.marks) for q in dict.fromkeys(finding.quotes)]
    if finding.working:
        evidence.append(
            Evidence(source=content.source, locator="computation", quote=finding.working)
        )
    unread = content.document.unread if content.document and status is Status.NOT_FOUND else []
    verdict = Verdict(
        status=status,
        rule=rule,
        reason=reason,
        notes=[*finding.notes, *unread],
        doubt=round(finding.probability, 2) if status in ALARMS else None,
        evidence=evidence,
    )
    right = finding.right if status is Status.CONTRADICTED else None
    replacement = right and corrected(number, right)
    return Correction(**dict(verdict), replacement=replacement) if replacement else verdict


def provisional(verdict: Verdict, note: str) -> Verdict:
    return verdict.with_notes(note).model_copy(update={"provisional": True})


def _in_version(number: BriefFigure, paper: Paper, find: Find) -> Verdict:
    return _verdict(number, find(paper, None), SourceContent(source=f"arxiv:{paper.key}"))


def _with_latest(
    number: BriefFigure, verdict: Verdict, cited: Paper, latest: Paper, find: Find
) -> Verdict:
    """The cited version's verdict, with a note if the latest version says otherwise."""
    if latest.abstract == cited.abstract and latest.title == cited.title:
        return verdict
    now = _in_version(number, latest, find)
    old = f"v{cited.version}" if cited.version else "the cited version"
    new = f"v{latest.version}" if latest.version else "the latest version"
    was_right, is_right = (one.status is Status.SUPPORTED for one in (verdict, now))
    from_abstract = any(evidence.locator in IN_ABSTRACT for evidence in verdict.evidence)
    if is_right and not was_right:
        notes = [f"matches {new}, but {old} is cited"]
    elif was_right and not is_right and from_abstract:
        notes = [f"matched {old}, since revised", f"{new}: {now.reason}"]
    else:
        return verdict
    evidence = verdict.evidence + now.evidence
    return verdict.with_notes(*notes).model_copy(update={"evidence": evidence})


def _with_earlier(
    number: BriefFigure, verdict: Verdict, latest: Paper, earlier: list[Paper], find: Find
) -> Verdict:
    """The verdict of an earlier version that supports the number, or else the given verdict.

    A brief that names no version may have read any of them.
    """
    for old in earlier:
        then = _in_version(number, old, find)
        if then.status is Status.SUPPORTED:
            return _with_latest(number, then, old, latest, find)
    if earlier or verdict.status is not Status.CONTRADICTED:
        return verdict
    return provisional(verdict, f"judged against v{latest.version}; no earlier one could be read")
