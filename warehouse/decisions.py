"""A person's decision on a claim or a flag."""

import os

from claimflow.errors import InputError
from claimflow.memory.records import decision_evidence
from claimflow.model import Claim, Flag, FlagState, Status, Verdict
from claimflow.rules import Rule
from claimflow.warehouse import flags, problems, results, verdicts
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
    if len(claims) + len(doubts) != 1:
        how_many = "more than one" if claims or doubts else "no"
        raise InputError(f"{how_many} claim or flag has an id that starts with {prefix}")
    if decision == UNDO:
        return _undo(con, (claims or doubts)[0], author)
    allowed = _FOR_CLAIMS if claims else _FOR_FLAGS
    if decision not in allowed:
        what = "claim" if claims else "flag"
        raise InputError(f"{decision} is no decision on a {what}; choose from {', '.join(allowed)}")
    if doubts:
        flags.decide(con, doubts[0].id, FlagState(decision), author, note)
        return f"Flag {doubts[0].id} ({doubts[0].title}) is {decision}, decided by {author}."
    _, found = verdicts.overruled(con, claims[0].id)
    verdicts.append(con, claims[0].id, _verdict(found, Status(decision), author, note))
    return f"Claim {claims[0].id} ({claims[0].text}) is {decision}, decided by {author}."


def _undo(con: Connection, decided: Claim | Flag, author: str) -> str:
    if isinstance(decided, Flag) and decided.decision:
        flags.undo(con, decided.id, author)
        return f"The decision on flag {decided.id} ({decided.title}) is undone."
    if isinstance(decided, Claim) and decided.finding:
        record = Verdict(
            status=decided.finding.status,
            rule=Rule.DECISION_UNDONE,
            reason=f"{author} undid the decision.",
            decided_by=f"person:{author}",
        )
        verdicts.undo(con, decided.id, record)
        return f"The decision on claim {decided.id} ({decided.text}) is undone."
    raise InputError(f"nobody has decided {decided.id}, so there is nothing to undo")


def _verdict(found: Verdict, status: Status, author: str, note: str) -> Verdict:
    decision = decision_evidence(author, note)
    return Verdict(
        status=status,
        rule=Rule.DECISION,
        reason=decision.quote,
        decided_by=decision.source,
        evidence=[decision, *found.evidence],
    )
