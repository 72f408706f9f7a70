"""What a report shows, and in which order. Every form of report is drawn from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from claimflow.model import BriefResult, Claim, ClaimKind, Status
from claimflow.report.escape import shorten
from claimflow.report.phrases import list_lines
from claimflow.wording import plural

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
        if self.brief.unread:
            parts.append(f"parts of the file that were not read ({'; '.join(self.brief.unread)})")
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
    return (
        claim.status is Status.NOT_FOUND and "abstract only" in claim.notes and not claim.look_again
    )


def _is_closed(claim: Claim) -> bool:
    """What a person has called contradicted still needs fixing; their other decisions do not."""
    return claim.decided_by.startswith("person:") and claim.status is not Status.CONTRADICTED
