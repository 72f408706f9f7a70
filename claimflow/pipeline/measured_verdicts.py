"""Weighs stored measurements against the claims and flags that their jobs bear on.

The transaction that changes a job's results or claims also marks the job, and the one that weighs
it clears the mark. So a crash between the two only delays a verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from claimflow.measure.findings import explain
from claimflow.measure.plan import Expectation
from claimflow.measure.verdicts import weigh
from claimflow.model import Status, Verdict
from claimflow.rules import Rule
from claimflow.warehouse import flags, measurements, verdicts
from claimflow.warehouse.database import Connection, Warehouse


@dataclass(frozen=True)
class NewVerdict:
    """A verdict that a job has just given."""

    job_id: str
    claim: Expectation
    verdict: Verdict
    flipped: bool


def catch_up(warehouse: Warehouse) -> list[NewVerdict]:
    """Run `weigh_pending` in a transaction of its own, which is opened only if there is work."""
    with warehouse.read() as con:
        if not measurements.jobs_to_weigh(con):
            return []
    with warehouse.write() as con:
        return weigh_pending(con)


def weigh_pending(con: Connection) -> list[NewVerdict]:
    """Weigh every marked job. Only a result that has changed adds a verdict."""
    return [new for job_id in measurements.jobs_to_weigh(con) for new in _weigh_job(con, job_id)]


def _weigh_job(con: Connection, job_id: str) -> list[NewVerdict]:
    stored = measurements.of_job(con, job_id)
    restarted = [series for series in stored if series.restarts]
    links = measurements.links(con, job_id)
    job = measurements.as_run(con, job_id)
    if restarted and job:
        # A flag is explained against the fullest account of it.
        fullest = dict(sorted(links, key=lambda link: len(link[1])))
        for flag_id in filter(None, fullest):
            text, evidence = explain(job_id, job, restarted, fullest[flag_id])
            flags.add_measured_finding(con, flag_id, job_id, text, evidence)
    claims = {claim.claim_id: claim for _, linked in links for claim in linked}
    factors = job.catalog if job else None
    weighed = {key: weigh(claim, restarted or stored, factors) for key, claim in claims.items()}
    results = {key: result for key, result in weighed.items() if result}
    before = {key: old.verdict(job_id) for key, old in measurements.results(con, job_id).items()}
    after = {key: result.verdict(job_id) for key, result in results.items()}
    measurements.store_results(con, job_id, results)
    _retract(con, job_id, [key for key, old in before.items() if old and not after.get(key)])
    return [
        NewVerdict(job_id, claims[key], verdict, verdicts.append(con, key, verdict))
        for key, verdict in after.items()
        if verdict and verdict != before.get(key)
    ]


def _retract(con: Connection, job_id: str, claim_ids: Sequence[str]) -> None:
    """Give each claim that this job no longer decides another job's verdict, or `needs_review`."""
    outdated = Verdict(
        status=Status.NEEDS_REVIEW,
        rule=Rule.MEASUREMENT_OUTDATED,
        reason="The claim's conditions or the job's results have changed, and the measurement no "
        "longer decides it.",
        decided_by=f"measurement:{job_id}",
    )
    for claim_id in claim_ids:
        others = (found.verdict(job) for job, found in measurements.on_claim(con, claim_id).items())
        verdicts.append(con, claim_id, next(filter(None, others), outdated))
