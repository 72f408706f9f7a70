"""A doubt of no known kind: all that can be said is how its claims fared."""

from collections import Counter

from claimflow.flags.parsed_flag import FlagContext, ParsedFlag
from claimflow.flags.records import Assessment
from claimflow.model import Status
from claimflow.wording import listed

_UNCHECKED = (Status.UNAVAILABLE, Status.UNSOURCED)


def assess(flag: ParsedFlag, context: FlagContext) -> Assessment:
    counts = Counter(claim.status for claim in context.claims)
    checked = [claim for claim in context.claims if claim.status not in _UNCHECKED]
    wrong = [claim for claim in checked if claim.status is Status.CONTRADICTED]
    tally = [f"{counts[status]} {status.replace('_', ' ')}" for status in Status if counts[status]]
    finding = f"Its claims: {listed(tally)}." if tally else "It holds no claim that can be checked."
    if wrong:
        finding += f" {wrong[0].text}: {wrong[0].reason}"
    return Assessment(
        outcome="needs a person",
        finding=f"No automatic check settles this kind of doubt. {finding}",
        next_step="Correct the contradicted claim."
        if wrong
        else "Find a primary source, then decide.",
        evidence=[evidence for claim in wrong or checked for evidence in claim.evidence[:1]],
        facts=sorted({f"{claim.status} {claim.source}" for claim in checked}),
    )
