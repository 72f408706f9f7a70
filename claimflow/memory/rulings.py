"""What the rulings on other claims mean for a claim."""

from collections.abc import Iterable, Sequence

from claimflow.matching.source import figures_in
from claimflow.memory.likeness import ClaimComparer, Likeness
from claimflow.memory.records import ClaimSignature, Ruling, decision_evidence, grounds_of, label
from claimflow.model import ClaimKind, Evidence, Status, Verdict
from claimflow.records import Passage
from claimflow.rules import Rule

# What these assert does not depend on the rest of their brief.
_PORTABLE = (ClaimKind.NUMBER, ClaimKind.STATEMENT)


def closest(
    signatures: Sequence[ClaimSignature], rulings: Iterable[Ruling], comparer: ClaimComparer
) -> tuple[Likeness, Ruling] | None:
    """The ruling that the signatures repeat most surely, and how surely. The later wins a tie."""
    found = (
        (comparer.repeats(ours, theirs), ruling)
        for ruling in rulings
        for theirs in ruling.signatures
        for ours in signatures
    )
    alike = (pair for pair in found if pair[0])
    return max(alike, key=lambda pair: (pair[0], pair[1].decided_at), default=None)


def carried_verdict(
    signatures: Sequence[ClaimSignature],
    found: Verdict,
    rulings: Iterable[Ruling],
    comparer: ClaimComparer,
) -> Verdict | None:
    """The verdict that a ruling on a like claim gives this claim, if any ruling applies.

    `found` is what the checks or a measurement say of the claim. That a figure or a statement is
    wrong holds wherever it is repeated. Any other ruling holds only on the same evidence.
    """
    first, grounds = signatures[0], grounds_of(found.evidence)

    def applies(ruling: Ruling) -> bool:
        if ruling.status is Status.CONTRADICTED and first.kind in _PORTABLE:
            return True
        theirs = ruling.signatures[0]
        says_no_more = first.kind is not ClaimKind.STATEMENT or first.text == theirs.text
        is_same_evidence = ruling.grounds == grounds and (
            found.evidence or first.work == theirs.work
        )
        return bool(ruling.status and says_no_more and is_same_evidence)

    if not (best := closest(signatures, filter(applies, rulings), comparer)):
        return None
    likeness, ruling = best
    assert ruling.status
    decision = decision_evidence(ruling.author, ruling.note)
    theirs = ruling.signatures[0]
    evidence = [
        Evidence(source=ruling.brief, locator=f"line {theirs.line}", quote=theirs.sentence),
        decision,
        *found.evidence,
    ]
    status = ruling.status.replace("_", " ")
    ruled = f"{ruling.author} ruled {status} in {ruling.place}: {decision.quote}"
    # A sentence that also has a figure of the note may well be the correction.
    in_note = figures_in([Passage(locator="note", text=ruling.note)], comparer.vocabulary)
    noted = {label(one.quantity) for one in in_note} - theirs.beside
    if likeness is Likeness.SAME_WORDS or (likeness is Likeness.SURE and not noted & first.beside):
        return Verdict(
            status=ruling.status,
            rule=Rule.RULING_REPEATED,
            reason=f"It repeats what {ruled}",
            decided_by=decision.source,
            notes=found.notes,
            evidence=evidence,
        )
    if ruling.status is not Status.CONTRADICTED or found.status is Status.CONTRADICTED:
        return None
    if found.status is Status.SUPPORTED and first.work != theirs.work and ruling.grounds != grounds:
        return None
    return Verdict(
        status=Status.NEEDS_REVIEW,
        rule=Rule.RULING_MAY_APPLY,
        reason=f"It may repeat what {ruled}",
        notes=found.notes,
        suggestion=Status.CONTRADICTED,
        doubt=1,
        evidence=evidence,
    )
