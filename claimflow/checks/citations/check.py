"""Whether each cited id exists and is the paper named beside it."""

from collections import defaultdict
from collections.abc import Mapping

from claimflow.briefs import ParsedBrief
from claimflow.briefs.extraction import possible_titles
from claimflow.checks.citations.pairing import Pairing, title_evidence
from claimflow.checks.citations.topic_match import Descriptions
from claimflow.checks.internal.places import at_line
from claimflow.checks.sources import unavailable
from claimflow.identifiers import split_version
from claimflow.matching.lexicon import Lexicon
from claimflow.model import ClaimKind, Evidence, Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.records import (
    NOT_ASKED,
    Absent,
    CheckResult,
    Citation,
    Lookup,
    Paper,
    Ref,
    SourceContent,
    Unavailable,
)
from claimflow.rules import Rule

_AROUND = 120


def check_citations(
    parsed: ParsedBrief,
    papers: Mapping[str, Lookup],
    titles: Mapping[str, Lookup],
    vocabulary: Vocabulary,
    lexicon: Lexicon,
) -> tuple[list[CheckResult], dict[Ref, SourceContent]]:
    """The verdicts, and what may be read for each cited paper."""
    pairing = Pairing(parsed, papers, Descriptions(parsed, vocabulary, lexicon))
    results: list[CheckResult] = []
    contents: dict[Ref, SourceContent] = {}
    wrong: defaultdict[Ref, list[tuple[Citation, Verdict]]] = defaultdict(list)
    doubted: defaultdict[Ref, list[tuple[Citation, Verdict]]] = defaultdict(list)
    for citation in parsed.citations:
        ref = citation.ref
        verdict: Verdict | None
        if ref.kind == "arxiv":
            found = papers.get(ref.key, NOT_ASKED)
            verdict, content = _by_id(citation, found, pairing)
            if verdict.rule == Rule.ID_OF_ANOTHER_PAPER:
                wrong[ref].append((citation, verdict))
            elif verdict.rule == Rule.NAME_NOT_FOUND:
                doubted[ref].append((citation, verdict))
        elif ref.kind == "placeholder":
            verdict, content = _placeholder(citation, titles, parsed.brief.lines)
        else:
            verdict, content = _by_title(citation, titles.get(ref.key, NOT_ASKED))
        contents[ref] = _more_informative(contents.get(ref), content)
        if verdict:
            results.append(_result(citation, verdict, content, parsed.brief.lines))
    for ref, cases in wrong.items():
        lines = _miscited_lines(ref, cases, parsed)
        contents[ref] = contents[ref].model_copy(update={"miscited": lines})
    for ref, cases in doubted.items():
        lines = _miscited_lines(ref, cases, parsed)
        contents[ref] = contents[ref].model_copy(update={"doubted": frozenset(lines)})
    return results, contents


def content_of(key: str, found: Lookup) -> SourceContent:
    """What may be read for an arXiv id."""
    source = f"arxiv:{split_version(key)[0]}"
    if isinstance(found, Unavailable):
        reason = f"arXiv {key} could not be looked up: {found.reason}"
        return SourceContent(source=source, blocked=Status.UNAVAILABLE, reason=reason)
    if isinstance(found, Absent):
        reason = f"arXiv does not know {key}."
        return SourceContent(source=source, blocked=Status.UNSOURCED, reason=reason)
    return SourceContent(source=source, paper=found, notes=_notes(key, found))


def _by_id(citation: Citation, found: Lookup, pairing: Pairing) -> tuple[Verdict, SourceContent]:
    content = content_of(citation.ref.key, found)
    source, reason = content.source, content.reason
    if isinstance(found, Unavailable):
        return unavailable(reason), content
    if isinstance(found, Absent):
        answer = Evidence(source=source, locator="arXiv's answer", quote=found.reason)
        # A new paper may be cited before the API lists it.
        verdict = Verdict(
            status=Status.CONTRADICTED,
            rule=Rule.ID_UNKNOWN,
            reason=reason,
            evidence=[answer],
            provisional=True,
        )
        return verdict, content
    verdict = pairing.judge(citation, found)
    if found.withdrawn and verdict.status is Status.SUPPORTED:
        notice = Evidence(source=source, locator="withdrawal notice", quote=found.withdrawn)
        reason = f"arXiv {found.id} has been withdrawn: {found.withdrawn}"
        verdict = Verdict(
            status=Status.NEEDS_REVIEW, rule=Rule.PAPER_WITHDRAWN, reason=reason, evidence=[notice]
        )
    return verdict.with_notes(*content.notes), content


def _notes(key: str, paper: Paper) -> list[str]:
    version = split_version(key)[1]
    notes = []
    if version and not paper.version:
        notes.append(f"the record has no version, and stands for v{version}")
    if paper.withdrawn:
        notes.append("the paper has been withdrawn")
    return notes


def _placeholder(
    citation: Citation, titles: Mapping[str, Lookup], lines: list[str]
) -> tuple[Verdict, SourceContent]:
    key = citation.ref.key
    lookups = [(title, titles.get(title, NOT_ASKED)) for title in possible_titles(citation)]
    slip = key.replace(".", "").partition("v")[0].isdigit()
    is_cut = not lines[citation.mention.line - 1][citation.mention.end :].strip()
    is_cut = is_cut and "".join(lines[citation.mention.line :][:1]).lstrip()[:1].isdigit()
    what = f"{key} is not a possible arXiv id" if slip else f"{key} is a placeholder"
    what += ", though it may go on in the next line" if is_cut else ""
    status = Status.CONTRADICTED if slip and not is_cut else Status.NEEDS_REVIEW
    rule = Rule.ID_MALFORMED if slip else Rule.ID_PLACEHOLDER
    evidence = [at_line(citation.mention.line, citation.mention.text)]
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
    return verdict, SourceContent(source=f"arxiv:{key}", blocked=blocked, reason=reason)


def _by_title(citation: Citation, found: Lookup) -> tuple[Verdict | None, SourceContent]:
    """The verdict and content for a title. An unknown one may be a headline, and has no verdict."""
    title = citation.ref.key
    if isinstance(found, Paper):
        content = _inferred(found)
        reason = f"The title is that of arXiv {found.id}."
        evidence = [title_evidence(found)]
        return Verdict(
            status=Status.SUPPORTED,
            rule=Rule.TITLE_FOUND,
            reason=reason,
            notes=content.notes,
            evidence=evidence,
        ), content
    if isinstance(found, Unavailable):
        reason = f"No id is given, and the title could not be looked up: {found.reason}"
        return None, SourceContent(source=title, blocked=Status.UNAVAILABLE, reason=reason)
    reason = f"No id is given, and arXiv has no paper titled “{title}”."
    return None, SourceContent(source=title, blocked=Status.UNSOURCED, reason=reason)


def _inferred(paper: Paper) -> SourceContent:
    note = f"source inferred from the title: arXiv {paper.id}"
    return SourceContent(source=f"arxiv:{paper.id}", paper=paper, notes=[note])


def _more_informative(earlier: SourceContent | None, content: SourceContent) -> SourceContent:
    """The more informative of two contents. A placeholder may be repeated without its title."""
    known = [earlier, content] if earlier else [content]
    return max(known, key=lambda c: (c.paper is not None, c.blocked is Status.UNAVAILABLE))


def _miscited_lines(
    ref: Ref, cases: list[tuple[Citation, Verdict]], parsed: ParsedBrief
) -> dict[int, str]:
    """The lines on which an id means another paper, each with the reason.

    No number is judged against another paper, but the id may be right in another item.
    """
    wrong = {citation.mention.line for citation, _ in cases}
    holding = [item for item in parsed.items if ref in item.refs]
    spans = [item.lines for item in holding]
    affected = [span for span in spans if any(line in span for line in wrong)]
    if len(affected) == len(holding) and len(cases) == sum(c.ref == ref for c in parsed.citations):
        affected = [range(1, len(parsed.brief.lines) + 1)]
    return dict.fromkeys(wrong.union(*affected), cases[0][1].reason)


def _result(
    citation: Citation, verdict: Verdict, content: SourceContent, lines: list[str]
) -> CheckResult:
    ref, at = citation.ref, citation.mention
    key = ref.key if verdict.rule == Rule.ID_UNKNOWN else ref.work
    return CheckResult(
        kind=ClaimKind.CITATION,
        key=key,
        text=ref.key,
        mentions=[*filter(None, (citation.shown, citation.mention))],
        sentence=at.around(lines[at.line - 1], _AROUND),
        source=content.source,
        verdict=verdict,
    )
