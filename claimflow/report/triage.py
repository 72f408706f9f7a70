"""What a report shows, and in which order. Every form of report is drawn from this."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from claimflow.model import BriefResult, Claim, ClaimKind, Evidence, Flag, Mention, Status
from claimflow.report.escape import shorten

SEVERITY = {status: rank for rank, status in enumerate(Status)}
_DOUBTED = (Status.CONTRADICTED, Status.NOT_FOUND)
_ATTENTION = (Status.NEEDS_REVIEW, *_DOUBTED)
_UNCHECKED = (Status.UNAVAILABLE, Status.UNSOURCED)
_MOST_MISSING = 3
"""With more of its figures missing from an abstract, a brief is quoting the paper's body."""


def is_folded(claim: Claim) -> bool:
    """Prose that waits for a person, and that no reader doubts, would bury the findings."""
    waits = claim.kind is ClaimKind.STATEMENT and claim.status is Status.NEEDS_REVIEW
    return waits and claim.suggestion not in _DOUBTED and not claim.look_again


def urgency(claim: Claim) -> tuple[bool, bool, int, bool, float]:
    doubt = claim.doubt if claim.doubt is not None and claim.suggestion in _DOUBTED else 0
    return (
        not claim.previous_status,
        not claim.look_again,
        SEVERITY[claim.status],
        is_folded(claim),
        -doubt,
    )


@dataclass(frozen=True)
class Group:
    """Claims that share one reason or note."""

    heading: str
    claims: list[Claim]

    @property
    def figures(self) -> str:
        """The claims' words, where they are few enough to tell a reader which is meant."""
        words = dict.fromkeys(f"«{shorten(claim.text, 30)}»" for claim in self.claims)
        return " ".join(words) if len(words) <= 3 else plural(len(self.claims), "claim")

    @property
    def lines(self) -> str:
        return list_lines(mention for claim in self.claims for mention in claim.mentions)


@dataclass(frozen=True)
class Triage:
    brief: BriefResult
    flipped: list[Claim]
    attention: list[Claim]
    supported: list[Claim]
    prose: list[Claim]
    unchecked: list[Group]

    @classmethod
    def of(cls, brief: BriefResult) -> "Triage":
        triage = cls(brief, [], [], [], [], [])
        unchecked = defaultdict(list)
        beyond_abstract = Counter(c.source for c in brief.claims if _is_beyond_abstract(c))
        for claim in sorted(brief.claims, key=urgency):
            if claim.previous_status:
                triage.flipped.append(claim)
            elif is_folded(claim):
                triage.prose.append(claim)
            elif _is_beyond_abstract(claim) and beyond_abstract[claim.source] > _MOST_MISSING:
                why = f"not in the abstract of {claim.source}, and its full text was not read"
                unchecked[f"{claim.status}: {why}"].append(claim)
            elif claim.look_again or (claim.status in _ATTENTION and not _is_closed(claim)):
                triage.attention.append(claim)
            elif claim.status is Status.SUPPORTED:
                triage.supported.append(claim)
            else:
                unchecked[f"{claim.status}: {claim.reason}"].append(claim)
        triage.unchecked.extend(Group(*group) for group in unchecked.items())
        return triage

    @property
    def findings(self) -> list[Claim]:
        return self.flipped + self.attention

    @property
    def caveats(self) -> list[Group]:
        """Notes on supported claims, the rarest first: a common one is about the source."""
        noted = defaultdict(list)
        for claim in self.supported:
            for note in claim.notes:
                noted[note].append(claim)
        return sorted((Group(*group) for group in noted.items()), key=lambda g: len(g.claims))

    @property
    def checked(self) -> str:
        counts = Counter(claim.status for claim in self.brief.claims if not is_folded(claim))
        shown = (Status.CONTRADICTED, Status.NEEDS_REVIEW, Status.NOT_FOUND, Status.SUPPORTED)
        return ", ".join(f"{counts[status]} {status}" for status in shown)

    @property
    def not_checked(self) -> str:
        counts = Counter(claim.status for claim in self.brief.claims)
        parts = [f"{counts[status]} {status}" for status in _UNCHECKED if counts[status]]
        if self.prose:
            parts.append(f"{plural(len(self.prose), 'statement')} in prose awaiting a person")
        return ", ".join(parts) or "nothing that was found as a claim"

    def statement_around(self, claim: Claim) -> Claim | None:
        """A true number can stand in a sentence that misreports: this is that worse claim."""
        first = claim.mentions[0]
        around = (
            other
            for other in (*self.findings, *self.prose)
            if other.kind is ClaimKind.STATEMENT and SEVERITY[other.status] < SEVERITY[claim.status]
            for place in other.mentions
            if place.line == first.line and place.start < first.end and first.start < place.end
        )
        return next(around, None)


def _is_beyond_abstract(claim: Claim) -> bool:
    return claim.status is Status.NOT_FOUND and claim.provisional


def _is_closed(claim: Claim) -> bool:
    """What a person has called contradicted still needs fixing; their other decisions do not."""
    return claim.decided_by.startswith("person:") and claim.status is not Status.CONTRADICTED


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def list_lines(mentions: Iterable[Mention], most: int = 8) -> str:
    lines = sorted({mention.line for mention in mentions})
    more = f" and {len(lines) - most} more" if len(lines) > most else ""
    return f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, lines[:most]))}{more}"


def excerpt(claim: Claim, width: int = 220) -> tuple[str, str, str]:
    """The claim's sentence, cut to fit, as the words before, of and after its first mention."""
    words = claim.mentions[0].text
    alone = re.search(rf"(?<![0-9.]){re.escape(words)}(?![.,]?[0-9])", claim.sentence)
    start = alone.start() if alone else claim.sentence.find(words)
    before, after = claim.sentence[:start], claim.sentence[start + len(words) :]
    if start < 0:
        return "", shorten(claim.sentence or claim.text, width), ""
    room = max(20, (width - len(words)) // 2)
    return shorten(before[::-1], room)[::-1], shorten(words, 2 * width), shorten(after, room)


def shown_evidence(claim: Claim) -> list[Evidence]:
    """Without the quote of the claim's own line, which a report shows anyway."""
    own = ("brief", f"line {claim.mentions[0].line}")
    return [one for one in claim.evidence if (one.source, one.locator) != own] or claim.evidence


def headline(claim: Claim) -> str:
    """The status, with what is unusual about it."""
    text = claim.status.value
    if claim.previous_status:
        text += f", was {claim.previous_status}"
    if claim.suggestion:
        text += f", leaning {claim.suggestion}"
    if claim.decided_by != "rules":
        text += f", by {claim.decided_by}"
    if claim.look_again:
        text += ", evidence changed since"
    return text


def flag_facts(flag: Flag) -> str:
    facts = [flag.kind.value, flag.state.value]
    if flag.risk:
        facts.append(f"{flag.risk} risk")
    if flag.age_days:
        facts.append(f"{plural(flag.age_days, 'day')} old")
    if flag.carried_from:
        facts.append(f"carried from {flag.carried_from}")
    if flag.look_again:
        facts.append("evidence changed since the decision")
    return ", ".join(facts)


def flag_details(flag: Flag) -> list[tuple[str, str]]:
    details = [
        ("changed", flag.previous_finding and f"The finding was: {flag.previous_finding}"),
        ("next", flag.next_step),
        ("decided", flag.decision),
        ("job", flag.job_note),
        *(("not read", what) for what in flag.not_looked_up),
    ]
    return [(name, text) for name, text in details if text]
