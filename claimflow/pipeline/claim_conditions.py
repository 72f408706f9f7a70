"""`review ID --set`: conditions that a brief leaves out, and a person has found in the source."""

from collections.abc import Sequence
from pathlib import Path

from claimflow.errors import InputError
from claimflow.measure.given import disagreements, for_baseline, parse_conditions
from claimflow.measure.jobfile import load_factors
from claimflow.pipeline.measured_verdicts import weigh_pending
from claimflow.report.jobs import JobCard
from claimflow.warehouse import jobs, measurements, results
from claimflow.warehouse.database import Connection


def set_conditions(
    con: Connection, home: Path, prefix: str, settings: Sequence[str], author: str
) -> list[str]:
    """Record a claim's conditions and weigh its measurements again. Returns lines to print."""
    given = parse_conditions(settings, load_factors(home), of_claim=True)
    claim = jobs.expectation(con, results.one_claim(con, prefix)[1].id)
    of_baseline = for_baseline(given)
    if of_baseline and claim.baseline is None:
        raise InputError(f"claim {claim.claim_id} is no ratio, so it has no baseline")
    certain = {name: value for name, value in given.items() if name not in claim.unstated}
    if given.get("ignore") == ["all"]:
        given["ignore"] = claim.unknown
    if strays := [words for words in given.get("ignore") or () if words not in claim.unknown]:
        raise InputError(f"“{strays[0]}” is not among the words that block claim {claim.claim_id}")
    of_baseline = {name: value for name, value in of_baseline.items() if name not in claim.unstated}
    stated = disagreements(claim.conditions, certain)
    if stated := stated + disagreements(claim.baseline or claim.conditions, of_baseline):
        raise InputError(f"the brief states another {stated[0]}; correct the brief instead")
    job_ids = measurements.give_conditions(con, claim.claim_id, given, author)
    weigh_pending(con)
    lines = [f"Claim {claim.claim_id} ({claim.text}) has the conditions that {author} gave."]
    for job_id in job_ids:
        outcomes = JobCard.read(con, job_id).claims
        follows = next(outcome for c, outcome in outcomes if c.claim_id == claim.claim_id)
        lines.append(f"Job {job_id}: {follows}")
    return lines
