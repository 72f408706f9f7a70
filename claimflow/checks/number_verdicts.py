"""Judge a cited number against what was read: the abstract first, then the full text."""

from collections.abc import Iterable

from claimflow.checks.body import decide_in_document
from claimflow.checks.numbers.deciding import decide
from claimflow.checks.numbers.records import Claimed, Finding, claimed, stated
from claimflow.model import Assertion, Evidence, Paper, Passage, Reading, Status, Verdict
from claimflow.quantities import Vocabulary

# The body may give the claim's value for a case that the abstract leaves out.
_OPEN_TO_THE_BODY = frozenset({"other-value"})
_MIX_UPS = frozenset({"other-subject", "other-metric", "other-baseline"})


def judge(number: Assertion, reading: Reading, vocabulary: Vocabulary) -> Verdict:
    """`reading` holds a paper, a document or both."""
    claim = claimed(number, vocabulary)
    if claim is None:
        reason = f"{number.mention.text!r} could not be read as a quantity."
        verdict = Verdict(status=Status.NEEDS_REVIEW, rule="not-a-quantity", reason=reason)
    elif reading.paper is None:
        verdict = _in_document(number, claim, reading, vocabulary)
    else:
        verdict = _in_abstract(claim, reading.paper, reading.source, vocabulary)
        if verdict.status is Status.NOT_FOUND or verdict.rule in _OPEN_TO_THE_BODY:
            verdict = _beyond_abstract(verdict, number, claim, reading, vocabulary)
        if reading.latest:
            verdict = _with_latest(verdict, claim, reading.paper, reading.latest, vocabulary)
        if reading.earlier is not None and verdict.status is not Status.SUPPORTED:
            verdict = _with_earlier(verdict, claim, reading.paper, reading.earlier, vocabulary)
    if claim and claim.quantity.denied:
        verdict = _of_denial(verdict)
    return _noted(verdict, *reading.notes)


def _of_denial(verdict: Verdict) -> Verdict:
    """`verdict` is on the figure as if it were asserted. The brief says that it does not hold."""
    if verdict.status is Status.NOT_FOUND:
        return verdict
    status = Status.SUPPORTED if verdict.rule in _MIX_UPS else Status.NEEDS_REVIEW
    reason = f"The brief denies this figure. {verdict.reason}"
    return verdict.model_copy(update={"status": status, "rule": "denied", "reason": reason})


def _to_verdict(
    finding: Finding, quotes: Iterable[Passage], source: str, read: str, digest: str | None = None
) -> Verdict:
    """`read` names the text that was read, such as `The abstract`."""
    evidence = [
        Evidence(source=source, locator=quote.locator, quote=quote.text, digest=digest)
        for quote in dict.fromkeys(quotes)
    ]
    if finding.working:
        evidence.append(Evidence(source=source, locator="computation", quote=finding.working))
    reason = f"{read} {finding.reason}." if finding.status is Status.NOT_FOUND else finding.reason
    return Verdict(
        status=finding.status,
        rule=finding.rule,
        reason=reason,
        notes=list(finding.notes),
        evidence=evidence,
    )


def _noted(verdict: Verdict, *notes: str) -> Verdict:
    if not notes:
        return verdict
    return verdict.model_copy(update={"notes": list(dict.fromkeys((*verdict.notes, *notes)))})


def _in_abstract(claim: Claimed, paper: Paper, source: str, vocabulary: Vocabulary) -> Verdict:
    passages = (
        Passage(locator="abstract", text=paper.abstract),
        Passage(locator="title", text=paper.title),
    )
    read = stated(passages, vocabulary)
    finding = decide(claim, read)
    quotes = finding.quotes or map(read.sentence, finding.quantities)
    return _to_verdict(finding, quotes, source, "The abstract")


def _in_document(
    number: Assertion, claim: Claimed, reading: Reading, vocabulary: Vocabulary
) -> Verdict:
    """A reading with both a document and a reason lacks some of its text."""
    document = reading.document
    assert document is not None
    finding = decide_in_document(number, claim, document, vocabulary)
    read = "The full text" if reading.paper else "The page"
    verdict = _to_verdict(finding, finding.quotes, document.source, read, document.digest)
    if reading.paper and reading.reason and verdict.status is Status.NOT_FOUND:
        return _provisional(verdict, "the PDF could not be read")
    return verdict


def _provisional(verdict: Verdict, note: str) -> Verdict:
    return _noted(verdict, note).model_copy(update={"provisional": True})


def _beyond_abstract(
    verdict: Verdict, number: Assertion, claim: Claimed, reading: Reading, vocabulary: Vocabulary
) -> Verdict:
    if reading.document is None:
        return _provisional(verdict, "abstract only")
    body = _in_document(number, claim, reading, vocabulary)
    if verdict.status is Status.NOT_FOUND or body.status is Status.CONTRADICTED:
        return body
    if body.status is not Status.SUPPORTED:
        return verdict
    return _noted(body, f"the abstract differs: {verdict.reason}")


def _with_latest(
    verdict: Verdict, claim: Claimed, cited: Paper, latest: Paper, vocabulary: Vocabulary
) -> Verdict:
    """The cited version decides. A newer one that says otherwise is noted."""
    if latest.abstract == cited.abstract and latest.title == cited.title:
        return verdict
    source = f"arxiv:{latest.id}" + (f"v{latest.version}" if latest.version else "")
    now = _in_abstract(claim, latest, source, vocabulary)
    old = f"v{cited.version}" if cited.version else "the cited version"
    new = f"v{latest.version}" if latest.version else "the latest version"
    from_abstract = any(evidence.locator in ("abstract", "title") for evidence in verdict.evidence)
    if verdict.status is not Status.SUPPORTED and now.status is Status.SUPPORTED:
        notes = [f"matches {new}, but {old} is cited"]
    elif (
        verdict.status is Status.SUPPORTED and now.status is not Status.SUPPORTED and from_abstract
    ):
        notes = [f"matched {old}, since revised", f"{new}: {now.reason}"]
    else:
        return verdict
    return _noted(verdict, *notes).model_copy(update={"evidence": verdict.evidence + now.evidence})


def _with_earlier(
    verdict: Verdict, claim: Claimed, latest: Paper, earlier: list[Paper], vocabulary: Vocabulary
) -> Verdict:
    """A brief that names no version may have read any of them."""
    for old in earlier:
        then = _in_abstract(claim, old, f"arxiv:{old.id}v{old.version}", vocabulary)
        if then.status is Status.SUPPORTED:
            return _with_latest(then, claim, old, latest, vocabulary)
    if earlier or verdict.status is not Status.CONTRADICTED:
        return verdict
    return _provisional(verdict, f"judged against v{latest.version}; no earlier one could be read")
