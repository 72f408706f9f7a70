"""Carrying people's rulings to the stored claims that repeat what was ruled on."""

from collections import defaultdict
from collections.abc import Sequence

from claimflow.memory.likeness import ClaimComparer
from claimflow.memory.records import ClaimSignature, Ruling
from claimflow.memory.rulings import carried_verdict
from claimflow.warehouse import briefs, results, rulings, signatures, verdicts
from claimflow.warehouse.database import Connection


def carry(con: Connection, claim_ids: Sequence[str], comparer: ClaimComparer) -> list[str]:
    """Give these claims the verdicts that the rulings now imply, and take back any others carried.

    Returns the ids of the claims whose status has changed.
    """
    by_kind = defaultdict(list)
    for ruling in rulings.standing(con):
        by_kind[ruling.signatures[0].kind].append(ruling)
    if not by_kind and not verdicts.carried(con):
        return []
    known = signatures.of_claims(con, claim_ids)
    changed = []
    for row, standing, found in verdicts.undecided(con, claim_ids):
        own = known.get(row["claim_id"]) or [ClaimSignature(**row)]
        verdict = carried_verdict(own, found, by_kind[own[0].kind], comparer) or found
        if verdict != standing:
            verdicts.carry(con, row["claim_id"], verdict)
            if verdict.status is not standing.status:
                changed.append(row["claim_id"])
    return changed


def spread(con: Connection, changed: Sequence[Ruling], comparer: ClaimComparer) -> list[str]:
    """Run `carry` on all claims that these new or withdrawn rulings could bear on."""
    if not changed:
        return []
    alike = signatures.claims_like(con, [one for ruling in changed for one in ruling.signatures])
    if any(ruling.source for ruling in changed):  # a source takes a new check
        briefs.unsettle(con, results.briefs_of(con, alike))
    return carry(con, [*alike, *verdicts.carried(con)], comparer)
