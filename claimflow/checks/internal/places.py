"""Verdicts whose evidence is the brief's own words."""

from collections.abc import Iterable

from claimflow.briefs.records import Inconsistency, Place
from claimflow.model import ClaimKind, Evidence, Status, Verdict
from claimflow.records import CheckResult

BRIEF = "brief"
_MOST_QUOTES = 4


def at_line(line: int, words: str) -> Evidence:
    return Evidence(source=BRIEF, locator=f"line {line}", quote=words)


def consistency(
    key: str, status: Status, rule: str, reason: str, places: Iterable[Place]
) -> CheckResult:
    """A consistency result that quotes the places. Put first the likeliest to be wrong."""
    places = list(places)
    firsts: dict[str, Place] = {}
    for place in places:
        firsts.setdefault(place[0].text, place)
    quoted = list(dict.fromkeys([*firsts.values(), *places]))[:_MOST_QUOTES]
    evidence = [at_line(mention.line, words) for mention, words in quoted]
    return CheckResult(
        kind=ClaimKind.CONSISTENCY,
        key=key,
        text=" / ".join(list(firsts)[:_MOST_QUOTES]),
        mentions=[mention for mention, _ in places],
        sentence=places[0][1],
        verdict=Verdict(status=status, rule=rule, reason=reason, evidence=evidence),
    )


def check_inconsistency(found: Inconsistency) -> CheckResult:
    key = f"{found.rule}|{found.key}"
    return consistency(key, Status.NEEDS_REVIEW, found.rule, found.reason, found.places)
