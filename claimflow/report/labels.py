"""The plain words for each name in the records, and for counts of them."""

from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from claimflow.model import Action, Claim, ClaimKind, FlagKind, Grade, Status
from claimflow.wording import plural

FINDINGS = (Grade.WRONG, Grade.DOUBTFUL, Grade.MISSING)
"""The grades of the claims that a brief's author should correct."""
GRADES = {
    Grade.WRONG: "contradicted",
    Grade.DOUBTFUL: "needs review",
    Grade.MISSING: "not in its source",
    Grade.CONFIRMED: "confirmed by a source",
    Grade.NOTED: "confirmed only by a note",
    Grade.MEASURED: "confirmed by a measurement",
    Grade.ACCEPTED: "accepted by a person",
    Grade.CONSISTENT: "agrees only with itself",
    Grade.UNCHECKED: "not checked",
}
HEADINGS = {
    Action.UNREADABLE: "Could not be read",
    Action.FIX: "Retract or fix",
    Action.LOOK_AGAIN: "The evidence has changed",
    Action.DECIDE: "For you to decide",
    Action.FIND_SOURCE: "Not found in the source",
    Action.SETTLE: "Flags to settle",
    Action.APPROVE: "Measurements to approve",
    Action.TIDY: "Housekeeping",
}
KINDS = {
    ClaimKind.NUMBER: "figure",
    ClaimKind.CITATION: "citation",
    ClaimKind.VERSION: "version",
    ClaimKind.STATEMENT: "statement",
    ClaimKind.ARITHMETIC: "calculation",
    ClaimKind.COUNT: "count",
    ClaimKind.CONSISTENCY: "repeat",
}
FLAG_KINDS = {
    FlagKind.VERSION_ADVICE: "advice on a version",
    FlagKind.CONFLICTING_MEASUREMENTS: "conflicting measurements",
    FlagKind.SINGLE_SOURCE: "a single source",
    FlagKind.MATURITY: "maturity",
    FlagKind.METHOD_OR_ARTIFACT: "method or code",
    FlagKind.OTHER: "another doubt",
}
_TO_DO = {
    Action.UNREADABLE: "{} unreadable",
    Action.FIX: "{} to fix",
    Action.LOOK_AGAIN: "{} to look at again",
    Action.DECIDE: "{} to decide",
    Action.FIND_SOURCE: "{} not in the source",
    Action.SETTLE: "{} to settle",
    Action.APPROVE: "{} to approve",
    Action.TIDY: "{} to tidy",
}
_COUNTED = {Action.SETTLE: "flag", Action.APPROVE: "job", Action.UNREADABLE: "file"}
_ALWAYS_COUNTED = (Grade.CONFIRMED, Grade.CONSISTENT, Grade.UNCHECKED)
_DECIDERS = {"person": "{}", "measurement": "the measurement of job {}", "model": "the model {}"}


class GradeCount(NamedTuple):
    grade: Grade
    total: int
    kinds: str
    """The count by kind of claim, such as `3 figures, 13 citations`."""

    def __str__(self) -> str:
        return f"{GRADES[self.grade]}: {self.kinds}"


def tallies(grades: Counter[tuple[Grade, ClaimKind]]) -> list[GradeCount]:
    """The number of claims of each grade that occurs or is always shown. Each claim counts once."""
    found = []
    for grade in Grade:
        counts = {noun: grades[grade, kind] for kind, noun in KINDS.items() if grades[grade, kind]}
        if counts or grade in _ALWAYS_COUNTED:
            kinds = ", ".join(plural(count, noun) for noun, count in counts.items())
            found.append(GradeCount(grade, sum(counts.values()), kinds or "nothing"))
    return found


def to_do(actions: Mapping[Action, int]) -> str:
    """The counts of a queue's actions in words, such as `1 to fix, 2 flags to settle`."""
    parts = [
        words.format(plural(count, _COUNTED[action]) if action in _COUNTED else count)
        for action, words in _TO_DO.items()
        if (count := actions.get(action))
    ]
    return ", ".join(parts) or "nothing to decide"


def silenced(by_rule: Mapping[str, int]) -> str:
    rules = ", ".join(f"{count} {rule}" for rule, count in by_rule.items())
    return f"{plural(sum(by_rule.values()), 'finding')} hidden by the silence setting ({rules})"


def status(name: Status) -> str:
    return name.replace("_", " ")


def decider(decided_by: str) -> str:
    authority, _, name = decided_by.partition(":")
    return _DECIDERS.get(authority, "the checks").format(name)


def source(name: str) -> str:
    scheme, _, rest = name.partition(":")
    known = {"arxiv": f"arXiv {rest}", "job": f"job {rest}", "note": f"note {rest}"}
    return known.get(scheme, PurePath(name).name if name.startswith("/") else name)


def headline(claim: Claim) -> str:
    """A claim's grade in words, with what is unusual about its verdict."""
    text = GRADES[claim.grade or Grade.UNCHECKED]
    if claim.previous_status:
        text += f", was {status(claim.previous_status)}"
    if claim.suggestion:
        text += f", leaning to {status(claim.suggestion)}"
    if claim.decided_by != "rules" and not claim.finding:
        text += f", by {decider(claim.decided_by)}"
    if claim.look_again:
        text += ", evidence changed since"
    return text
