"""A person's decision on a claim or a flag."""

import os

from claimflow.errors import InputError
from claimflow.memory.records import Ruling, decision_evidence
from claimflow.model import Claim, Flag, FlagState, Status, Verdict
from claimflow.rules import Rule
from claimflow.warehouse import flags, problems, results, rulings, signatures, verdicts
from claimflow.warehouse.database import Connection

_FOR_CLAIMS = (Status.SUPPORTED, Status.CONTRADICTED, Status.NOT_FOUND, Status.UNSOURCED)
_FOR_FLAGS = (FlagState.RESOLVED, FlagState.OPEN)
UNDO = "undo"


def decide(con: Connection, prefix: str, decision: str, author: str, note: str) -> str:
    """Record a decision on the claim or flag whose id starts with `prefix`, and say so in a line.

    `resolved` with the path of an unreadable file takes that file out of the queue.
    """
    if decision == FlagState.RESOLVED and problems.dismiss(con, os.path.abspath(prefix)):
        return f"{prefix} is out of the queue."
    claims = [claim for _, claim in results.claims_by_id(con, prefix)]
    doubts = [
        flag
        for flag in flags.current(con)
        if any(name.startswith(prefix) for name in (flag.id, *flag.aliases))
    ]
    own = rulings.made_here(con)
    ruled = [r for r in rulings.standing(con) if r.id in own and r.claim_id.startswith(prefix)]
    ids = {claim.id for claim in claims} | {r.claim_id for r in ruled if decision == UNDO}
    if len(ids) + len(doubts) != 1:
        how_many = "more than one" if ids or doubts else "no"
        raise InputError(f"{how_many} claim or flag has an id that starts with {prefix}")
    if decision == UNDO:
        return (
            _undo(con, ruled, author) if ruled else _undo_other(con, (claims or doubts)[0], author)
        )
    allowed = _FOR_CLAIMS if claims else _FOR_FLAGS
    if decision not in allowed:
        what = "claim" if claims else "flag"
        raise InputError(f"{decision} is no decision on a {what}; choose from {', '.join(allowed)}")
    if doubts:
        flags.decide(con, doubts[0].id, FlagState(decision), author, note)
        return f"Flag {doubts[0].id} ({doubts[0].title}) is {decision}, decided by {author}."
    _, found = verdicts.overruled(con, claims[0].id)
    present = signatures.of_claims(con, [claims[0].id]).get(claims[0].id, [])
    earlier = (one for one in ruled if one.claim_id == claims[0].id and one.status)
    rulings.withdraw(con, [one for one in earlier if one.covers(present)])
    verdicts.append(con, claims[0].id, _verdict(found, Status(decision), author, note))
    return f"Claim {claims[0].id} ({claims[0].text}) is {decision}, decided by {author}."


def _undo(con: Connection, ruled: list[Ruling], author: str) -> str:
    """Undo the last ruling on a claim, which may since have been edited away or forgotten."""
    # A decision goes before a source that a person gave.
    last = max(ruled, key=lambda ruling: (bool(ruling.status), ruling.decided_at))
    claim_id, text = last.claim_id, last.signatures[0].text
    rulings.withdraw(con, [last])
    if any(ruling.id == last.id for ruling in rulings.decided(con)):
        record = Verdict(
            status=verdicts.overruled(con, claim_id)[1].status,
            rule=Rule.DECISION_UNDONE,
            reason=f"{author} undid the decision.",
            decided_by=f"person:{author}",
        )
        verdicts.undo(con, claim_id, record)
    what = "decision on" if last.status else "source of"
    return f"The {what} claim {claim_id} ({text}) is undone."


def _undo_other(con: Connection, one: Claim | Flag, author: str) -> str:
    """Undo the decision on a flag, or say why there is nothing to undo."""
    if isinstance(one, Flag) and one.decision:
        flags.undo(con, one.id, author)
        return f"The decision on flag {one.id} ({one.title}) is undone."
    quoted = {(e.source, e.quote) for e in one.evidence} if isinstance(one, Claim) else set()
    for ruling in reversed(rulings.standing(con)):
        if (ruling.brief, ruling.signatures[0].sentence) in quoted:
            is_own = ruling.id in rulings.made_here(con)
            way = f"`claimflow review {ruling.claim_id} undo`" if is_own else "deleting its line"
            raise InputError(
                f"nobody has decided {one.id}; it repeats what {ruling.author} ruled in "
                f"{ruling.place}, which {way} takes back"
            )
    raise InputError(f"nobody has decided {one.id}, so there is nothing to undo")


def _verdict(found: Verdict, status: Status, author: str, note: str) -> Verdict:
    decision = decision_evidence(author, note)
    return Verdict(
        status=status,
        rule=Rule.DECISION,
        reason=decision.quote,
        decided_by=decision.source,
        evidence=[decision, *found.evidence],
    )
