"""Whether each cited id exists and is the paper named beside it."""

from collections import defaultdict
from collections.abc import Mapping

from claimflow.briefs import Extraction
from claimflow.briefs.extraction import possible_titles
from claimflow.checks.cited import misattributed
from claimflow.checks.pairing import Pairing, title_evidence
from claimflow.identifiers import split_version
from claimflow.model import (
    Absent,
    Citation,
    ClaimKind,
    Evidence,
    Judged,
    Lookup,
    Paper,
    Reading,
    Ref,
    Status,
    Unavailable,
    Verdict,
)
from claimflow.quantities import Vocabulary

_AROUND = 120
_NOT_ASKED = Unavailable(reason="it was not looked up")


def check_citations(
    extraction: Extraction,
    papers: Mapping[str, Lookup],
    titles: Mapping[str, Lookup],
    vocabulary: Vocabulary,
) -> tuple[list[Judged], dict[Ref, Reading]]:
    """The verdicts, and what may be read for each cited paper."""
    pairing = Pairing(extraction, papers, vocabulary)
    judged: list[Judged] = []
    readings: dict[Ref, Reading] = {}
    wrong: defaultdict[Ref, list[tuple[Citation, Verdict]]] = defaultdict(list)
    for citation in extraction.citations:
        ref = citation.ref
        verdict: Verdict | None
        if ref.kind == "arxiv":
            found = papers.get(ref.key, _NOT_ASKED)
            verdict, reading = _by_id(citation, found, pairing)
            if verdict.rule == "id-of-another-paper":
                wrong[ref].append((citation, verdict))
        elif ref.kind == "placeholder":
            verdict, reading = _placeholder(citation, titles)
        else:
            verdict, reading = _by_title(citation, titles.get(ref.key, _NOT_ASKED))
        readings[ref] = _agreed(readings.get(ref), reading)
        if verdict:
            judged.append(_judged(citation, verdict, reading, extraction.brief.lines))
    for ref, cases in wrong.items():
        readings |= _blocked(ref, cases, extraction, readings[ref])
    return judged, readings


def _by_id(citation: Citation, found: Lookup, pairing: Pairing) -> tuple[Verdict, Reading]:
    key = citation.ref.key
    source = f"arxiv:{split_version(key)[0]}"
    if isinstance(found, Unavailable):
        reason = f"arXiv {key} could not be looked up: {found.reason}"
        verdict = Verdict(
            status=Status.UNAVAILABLE, rule="source-unavailable", reason=reason, provisional=True
        )
        return verdict, Reading(source=source, blocked=Status.UNAVAILABLE, reason=reason)
    if isinstance(found, Absent):
        answer = Evidence(source=source, locator="arXiv's answer", quote=found.reason)
        reason = f"arXiv does not know {key}."
        # A new paper may be cited before the API lists it.
        verdict = Verdict(
            status=Status.CONTRADICTED,
            rule="id-unknown",
            reason=reason,
            evidence=[answer],
            provisional=True,
        )
        return verdict, Reading(source=source, blocked=Status.UNSOURCED, reason=reason)
    notes = _notes(key, found)
    verdict = pairing.judge(citation, found)
    if found.withdrawn and verdict.status is Status.SUPPORTED:
        notice = Evidence(source=source, locator="withdrawal notice", quote=found.withdrawn)
        reason = f"arXiv {found.id} has been withdrawn: {found.withdrawn}"
        verdict = Verdict(
            status=Status.NEEDS_REVIEW, rule="paper-withdrawn", reason=reason, evidence=[notice]
        )
    verdict = verdict.model_copy(update={"notes": [*verdict.notes, *notes]})
    return verdict, Reading(source=source, paper=found, notes=notes)


def _notes(key: str, paper: Paper) -> list[str]:
    version = split_version(key)[1]
    notes = [f"the record has no version, and stands for v{version}"] * bool(
        version and not paper.version
    )
    return notes + ["the paper has been withdrawn"] * bool(paper.withdrawn)


def _placeholder(citation: Citation, titles: Mapping[str, Lookup]) -> tuple[Verdict, Reading]:
    key = citation.ref.key
    lookups = [(title, titles.get(title, _NOT_ASKED)) for title in possible_titles(citation)]
    slip = key.replace(".", "").partition("v")[0].isdigit()
    what = f"{key} is not a possible arXiv id" if slip else f"{key} is a placeholder"
    status, rule = (
        (Status.CONTRADICTED, "id-malformed") if slip else (Status.NEEDS_REVIEW, "id-placeholder")
    )
    evidence = [
        Evidence(
            source="brief", locator=f"line {citation.mention.line}", quote=citation.mention.text
        )
    ]
    for _, found in lookups:
        if isinstance(found, Paper):
            reason = f"{what}; the paper is likely arXiv {found.id}, “{found.title}”."
            verdict = Verdict(
                status=status, rule=rule, reason=reason, evidence=[title_evidence(found), *evidence]
            )
            return verdict, _inferred(found)
    fault = next((found for _, found in lookups if isinstance(found, Unavailable)), None)
    reason = (
        f"{what}, and the title beside it could not be looked up: {fault.reason}"
        if fault
        else f"{what}, and the paper could not be told from the words beside it."
    )
    verdict = Verdict(
        status=status, rule=rule, reason=reason, evidence=evidence, provisional=bool(fault)
    )
    blocked = Status.UNAVAILABLE if fault else Status.UNSOURCED
    return verdict, Reading(source=f"arxiv:{key}", blocked=blocked, reason=reason)


def _by_title(citation: Citation, found: Lookup) -> tuple[Verdict | None, Reading]:
    """Words that look like a title and match none may be only a headline: no claim is made."""
    title = citation.ref.key
    if isinstance(found, Paper):
        reading = _inferred(found)
        reason = f"The title is that of arXiv {found.id}."
        evidence = [title_evidence(found)]
        return Verdict(
            status=Status.SUPPORTED,
            rule="title-found",
            reason=reason,
            notes=reading.notes,
            evidence=evidence,
        ), reading
    if isinstance(found, Unavailable):
        reason = f"No id is given, and the title could not be looked up: {found.reason}"
        return None, Reading(source=title, blocked=Status.UNAVAILABLE, reason=reason)
    reason = f"No id is given, and arXiv has no paper titled “{title}”."
    return None, Reading(source=title, blocked=Status.UNSOURCED, reason=reason)


def _inferred(paper: Paper) -> Reading:
    note = f"source inferred from the title: arXiv {paper.id}"
    return Reading(source=f"arxiv:{paper.id}", paper=paper, notes=[note])


def _agreed(earlier: Reading | None, reading: Reading) -> Reading:
    """A placeholder may be repeated without the title that tells which paper it stands for."""
    known = [earlier, reading] if earlier else [reading]
    return max(known, key=lambda r: (r.paper is not None, r.blocked is Status.UNAVAILABLE))


def _blocked(
    ref: Ref, cases: list[tuple[Citation, Verdict]], extraction: Extraction, reading: Reading
) -> dict[Ref, Reading]:
    """No number is judged against another paper, but the id may be right in another item."""
    wrong = {citation.mention.line: verdict for citation, verdict in cases}
    blocked = Reading(
        source=reading.source, blocked=Status.UNSOURCED, reason=next(iter(wrong.values())).reason
    )
    holding = [item for item in extraction.items if ref in item.refs]
    affected = [
        item for item in holding if any(item.line <= line <= item.last_line for line in wrong)
    ]
    if len(affected) == len(holding):
        return {ref: blocked}
    lines = {*wrong, *(line for item in affected for line in range(item.line, item.last_line + 1))}
    return {misattributed(ref, line): blocked for line in lines}


def _judged(citation: Citation, verdict: Verdict, reading: Reading, lines: list[str]) -> Judged:
    ref, at = citation.ref, citation.mention
    key = (
        split_version(ref.key)[0]
        if ref.kind == "arxiv" and verdict.rule != "id-unknown"
        else ref.key
    )
    return Judged(
        kind=ClaimKind.CITATION,
        key=key,
        text=ref.key,
        mentions=[citation.mention],
        sentence=lines[at.line - 1][max(0, at.start - _AROUND) : at.end + _AROUND].strip(),
        source=reading.source,
        verdict=verdict,
    )
