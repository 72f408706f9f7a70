"""One brief, sorted for a reader. Every form of report is drawn from this."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from claimflow.model import Action, BriefResult, Claim, ClaimKind, Flag, Grade, Status
from claimflow.report import labels
from claimflow.report.escape import shorten
from claimflow.wording import at_lines, plural


@dataclass(frozen=True)
class Group:
    """Claims that share one reason or note."""

    heading: str
    claims: list[Claim]

    @property
    def figures(self) -> str:
        """The claims' words if they are three at most, and otherwise the number of claims."""
        words = dict.fromkeys(f"«{shorten(claim.text, 30)}»" for claim in self.claims)
        return " ".join(words) if len(words) <= 3 else plural(len(self.claims), "claim")

    @property
    def lines(self) -> str:
        return at_lines(mention.line for claim in self.claims for mention in claim.mentions)

    def __str__(self) -> str:
        return f"{self.figures}, {self.lines}: {self.heading}"


class Triage:
    """A brief's claims, flags and queue, indexed by id and grouped as reports show them."""

    def __init__(self, brief: BriefResult) -> None:
        self.brief = brief
        self.name = PurePath(brief.path).name
        self.claims = {claim.id: claim for claim in brief.claims}
        self.flags = {flag.id: flag for flag in (*brief.flags, *brief.dropped_flags)}
        self.queued = {entry.id: entry for entry in brief.queue}
        self.actions: Counter[Action] = Counter(entry.action for entry in brief.queue)
        self.grades: Counter[tuple[Grade, ClaimKind]] = Counter(
            (claim.grade or Grade.UNCHECKED, claim.kind) for claim in brief.claims
        )

    def echoes(self, claim: Claim) -> list[Claim]:
        """The other claims that the same words make wrong or doubtful."""
        entry = self.queued.get(claim.id)
        return [self.claims[other] for other in entry.echoes] if entry else []

    def after(self, id: str) -> str | None:
        """The id of the next entry of the queue. From outside the queue, that is the first."""
        ids = list(self.queued)
        return next(iter(ids[ids.index(id) + 1 :] if id in self.queued else ids), None)

    @property
    def decided(self) -> list[Claim]:
        """The claims that a person has taken out of the queue."""
        return [c for c in self.brief.claims if c.finding and c.id not in self.queued]

    @property
    def other_flags(self) -> list[Flag]:
        """The flags not queued: decided, closed by the brief, or carried on in a later one."""
        return [flag for flag in self.flags.values() if flag.id not in self.queued]

    @cached_property
    def caveats(self) -> list[Group]:
        """Notes on supported claims, the rarest first: a common one is about the source."""
        noted = defaultdict(list)
        for claim in self.brief.claims:
            is_confirmed = claim.status is Status.SUPPORTED and claim.grade is not Grade.NOTED
            for note in claim.notes if is_confirmed else ():
                noted[note].append(claim)
        return sorted((Group(*group) for group in noted.items()), key=lambda g: len(g.claims))

    @cached_property
    def unchecked(self) -> list[Group]:
        by_cause = defaultdict(list)
        for claim in self.brief.claims:
            if claim.grade is Grade.UNCHECKED:
                by_cause[_cause(claim)].append(claim)
        return [Group(*group) for group in by_cause.items()]


def _cause(claim: Claim) -> str:
    if claim.finding:
        return f"Set aside by {labels.decider(claim.decided_by)}."
    if claim.status is Status.NEEDS_REVIEW:
        return "Prose that no reader has judged or doubts."
    if claim.status is Status.NOT_FOUND:
        return f"Not in the part of {labels.source(claim.source or 'the source')} that was read."
    return claim.reason
