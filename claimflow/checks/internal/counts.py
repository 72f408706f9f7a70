"""Compare each count that a brief gives of its own parts with what it holds."""

import re

from claimflow.briefs.records import Count, Tally
from claimflow.checks.internal.places import BRIEF
from claimflow.model import ClaimKind, Evidence, Status, Verdict
from claimflow.records import CheckResult
from claimflow.rules import Rule
from claimflow.wording import at_lines


def check_count(count: Count) -> CheckResult:
    agreeing = [tally for tally in count.tallies if count.allows(tally.count)]
    tally = (agreeing or count.tallies)[0]
    if agreeing:
        status, rule, reason = (
            Status.SUPPORTED,
            Rule.COUNT_MATCHES,
            f"The brief holds {_held(tally)}.",
        )
    else:
        status = Status.CONTRADICTED if count.reading == "firm" else Status.NEEDS_REVIEW
        rule, reason = (
            Rule.COUNT_DIFFERS,
            f"The brief says {count.stated}, but holds {_held(tally)}.",
        )
    shown = (
        agreeing[:1]
        or list({tally.count: tally for tally in reversed(count.tallies)}.values())[::-1]
    )
    evidence = [Evidence(source=BRIEF, locator=at_lines(t.lines), quote=_held(t)) for t in shown]
    # Two lists of three are two claims; two mentions of the five items are one.
    of_what = count.sentence if count.noun == "entries" else ""
    return CheckResult(
        kind=ClaimKind.COUNT,
        key=f"{count.noun}|{count.stated}|{of_what}",
        text=count.mention.text,
        mentions=[count.mention],
        sentence=count.sentence,
        verdict=Verdict(status=status, rule=rule, reason=reason, evidence=evidence),
    )


def _held(tally: Tally) -> str:
    singular = re.sub(
        r"(?<=entr)ies\b|s\b", lambda m: "y" if m[0] == "ies" else "", tally.what, count=1
    )
    names = f" ({', '.join(tally.names)})" if tally.names else ""
    return f"1 {singular}" if tally.count == 1 else f"{tally.count} {tally.what}{names}"
