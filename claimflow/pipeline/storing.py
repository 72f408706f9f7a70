"""Writing checked briefs to the warehouse."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass

from claimflow.briefs import read_brief
from claimflow.errors import InputError
from claimflow.flags import FlagOccurrence
from claimflow.measure import Plans
from claimflow.memory.records import ClaimSignature
from claimflow.model import Claim, Mention, Problem
from claimflow.pipeline.batch import Batch, label_of
from claimflow.pipeline.intake import PendingBrief
from claimflow.records import Paper
from claimflow.warehouse import briefs, jobs, rulings, signatures, verdicts
from claimflow.warehouse.database import Connection

MOST_WORDINGS = 4


@dataclass(frozen=True)
class CheckedBrief:
    """All that is stored of one brief."""

    pending: PendingBrief
    title: str
    date: dt.date | None
    author: str | None
    unread: list[str]
    claims: list[Claim]
    signatures: dict[Mention, ClaimSignature]
    papers: list[Paper]
    occurrences: list[FlagOccurrence]
    plans: Plans

    @property
    def brief_id(self) -> str:
        return self.pending.identify(self.date)

    @property
    def unsettled(self) -> bool:
        """Whether something could not be read."""
        return any(one.provisional for part in (self.claims, self.occurrences) for one in part)


class RunSummary:
    """What a run has written so far."""

    def __init__(self) -> None:
        self.brief_ids: dict[str, str] = {}
        """The path of each brief, by id."""
        self.changed_claims: set[str] = set()
        self.problems: list[Problem] = []

    def add(self, checked: Batch[CheckedBrief], store: "Store") -> None:
        """Store a batch. If that fails by a fault of ours, each of its briefs is tried alone."""
        attempt = Batch([label_of(checked.paths)], {0: checked}).map(lambda _, batch: store(batch))
        if attempt.problems:
            attempt = checked.map(lambda at, _: store(checked.only(at)))
        self.problems += checked.problems.values()
        for one, changed in (entry for stored in attempt for entry in stored):
            self.brief_ids[one.brief_id] = one.pending.brief.path
            self.changed_claims.update(changed)


StoredVerdicts = tuple[CheckedBrief, list[str]]
"""A brief, and the ids of its claims that now stand at another status."""
Store = Callable[[Batch[CheckedBrief]], Batch[StoredVerdicts]]


def is_current(con: Connection, checked: CheckedBrief) -> bool:
    """Whether to store the brief: not if a newer text was stored while this one was checked."""
    brief, stored = checked.pending.brief, briefs.latest(con, checked.brief_id)
    if checked.pending.from_warehouse:
        return stored == (brief.digest, brief.path)
    if stored is None or stored[0] == brief.digest:
        return True
    try:
        return stored != (read_brief(brief.path).digest, brief.path)
    except InputError:
        return True


def store_verdicts(con: Connection, checked: CheckedBrief, stamp: str) -> StoredVerdicts:
    by_claim = _signatures(checked)
    if not checked.pending.brief_id and checked.pending.possible_ids:  # its text was edited
        ruled = rulings.decided(con, checked.brief_id)
        rulings.preserve(
            con, [one for one in ruled if not one.covers(by_claim.get(one.claim_id, []))]
        )
    revision = briefs.store(
        con,
        checked.brief_id,
        checked.pending.brief,
        title=checked.title,
        date=checked.date,
        stamp=stamp,
        unsettled=checked.unsettled,
        author=checked.author,
        unread=checked.unread,
        living=checked.pending.is_living,
    )
    signatures.store(con, checked.brief_id, by_claim)
    return checked, verdicts.store(con, checked.brief_id, revision, checked.claims)


def _signatures(checked: CheckedBrief) -> dict[str, list[ClaimSignature]]:
    found = {}
    for claim in checked.claims:
        own = filter(None, map(checked.signatures.get, claim.mentions))
        if distinct := {one.sentence: one for one in own if one.kind is claim.kind}:
            found[claim.id] = list(distinct.values())[:MOST_WORDINGS]
    return found


def plans_to_store(con: Connection, checked: CheckedBrief) -> Plans:
    """The brief's plans. If its text is unchanged, they keep the ids of its stored jobs.

    A job's id comes from how its claims are read, which a release can change. So a plan with a new
    id takes that of the stored job with which it shares most claims.
    """
    plans = checked.plans
    if not (plans.jobs and checked.pending.brief_id):
        return plans
    stored = jobs.claim_ids_by_job(con, checked.brief_id)
    unplanned = {id: stored[id] for id in sorted(stored.keys() - {plan.id for plan in plans.jobs})}
    kept = []
    for plan in plans.jobs:
        claim_ids = {claim.claim_id for claim in plan.expectations}
        shared = {id: len(claim_ids & others) for id, others in unplanned.items()}
        if plan.id not in stored and any(shared.values()):
            plan = plan.model_copy(update={"id": max(shared, key=shared.__getitem__)})
            del unplanned[plan.id]
        kept.append(plan)
    return plans.model_copy(update={"jobs": kept})
