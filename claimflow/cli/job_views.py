"""Jobs as `claimflow jobs` prints them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from claimflow.cli.common import ListFormat, print_json, print_table
from claimflow.measure import wording
from claimflow.measure.findings import effects
from claimflow.measure.job import Job, JobState
from claimflow.measure.jobfile import value_of
from claimflow.measure.plan import Expectation
from claimflow.measure.results import Series
from claimflow.measure.verdicts import MeasurementResult
from claimflow.report.escape import printable, terminal
from claimflow.report.jobs import MOST_CLAIMS, JobCard, approval, plan
from claimflow.warehouse import jobs, measurements
from claimflow.warehouse.database import Connection
from claimflow.warehouse.jobs import StoredJob

COMPARED = [
    ("ttft", "median"),
    ("tpot", "median"),
    ("itl", "p99"),
    ("throughput", None),
    ("goodput", None),
]


def _record(stored: StoredJob) -> dict[str, Any]:
    job = stored.job
    return {
        "id": stored.id,
        "flag": stored.flag,
        "state": stored.state,
        "note": stored.note,
        **job.model_dump(mode="json", exclude={"approval", "finished_arms"}),
        "arms": [{"engine": arm.engine, "name": arm.label, **arm.knobs} for arm in job.arms],
        "assumptions": [dict(a) | {"value": value_of(job, a.name)} for a in job.assumptions],
        "gpu_hours": job.gpu_hours,
        "approved_by": stored.approved_by,
        "attempts": stored.attempts,
        "log_tail": stored.log_tail,
    }


def print_jobs(listed: Sequence[StoredJob], form: ListFormat) -> None:
    if form is ListFormat.JSON:
        print_json([_record(stored) for stored in listed])
    elif not listed:
        print("No jobs. They are planned from briefs, or added with: claimflow jobs add FILE")
    else:
        print_table(
            ["id", "state", "risk", "GPU-hours", "question", "note"],
            [
                [s.id, s.state, s.job.risk, f"{s.job.gpu_hours:g}", s.job.question, s.note]
                for s in listed
            ],
        )


def print_job(con: Connection, job_id: str, form: ListFormat) -> None:
    card = JobCard.read(con, jobs.find(con, job_id).id)
    stored, measured = card.stored, card.series
    claims = [claim for claim, _ in card.claims]
    paths = jobs.brief_paths(con, claims)
    weighed = measurements.results(con, stored.id)
    ratios = _ratios(measurements.as_run(con, stored.id) or stored.job, measured)
    outcomes = [
        {"brief": paths.get(claim.claim_id)} | _outcome(outcome, weighed.get(claim.claim_id))
        for claim, outcome in card.claims
    ]
    if form is ListFormat.JSON:
        print_json(
            _record(stored)
            | {
                "claims": [c.model_dump() | o for c, o in zip(claims, outcomes, strict=True)],
                "measurements": [series.model_dump() for series in measured],
                "ratios": ratios,
            }
        )
        return
    _print_plan(stored)
    _section(
        ["assumption", "value", "why"], [[n, v or "not set", w] for n, v, w in card.assumptions]
    )
    latest = list(zip(claims, outcomes, strict=True))[-MOST_CLAIMS:]
    _section(["claim", "where", "says", "outcome"], [_claim_row(*each) for each in latest])
    if len(claims) > MOST_CLAIMS:
        print(f"and {len(claims) - MOST_CLAIMS} earlier claims, which --format json lists")
    for table in filter(None, (wording.summary(measured, card.metrics), ratios)):
        _section(list(table[0]), [list(row.values()) for row in table])
    if card.caveat and measured:
        print(card.caveat)
    if silent := {name for each in measured for name in each.settings.get("unconfirmed", [])}:
        print(terminal(f"The engine did not confirm these settings: {', '.join(sorted(silent))}"))
    if stored.log_tail:
        print("\nThe end of the engine's log:\n" + printable(stored.log_tail))
    if stored.state is JobState.PROPOSED:
        print(f"\nTo let it run: {terminal(approval(stored))}")


def _ratios(job: Job, measured: Sequence[Series]) -> list[dict[str, str]]:
    return [
        {
            "figure": wording.title(effect.change),
            "load": wording.load(effect.larger.load),
            "ratio": effect.comparison,
            "reading": effect.reading,
        }
        for metric, statistic in COMPARED
        for effect in effects(job, measured, metric, statistic)
    ]


def _outcome(outcome: str, result: MeasurementResult | None) -> dict[str, Any]:
    return {
        "bearing": result.bearing if result else None,
        "outcome": outcome,
        "result": result.model_dump() if result else None,
    }


def _claim_row(claim: Expectation, outcome: dict[str, Any]) -> list[Any]:
    path = outcome["brief"]
    where = f"{Path(path).name}:{claim.line}" if path else f"line {claim.line}"
    return [claim.claim_id, where, wording.asserted(claim), outcome["outcome"]]


def _print_plan(stored: StoredJob) -> None:
    job = stored.job
    fields = [
        ("job", stored.id),
        ("question", job.question),
        ("state", stored.state),
        ("note", stored.note),
        ("flag", stored.flag),
        ("risk", job.risk),
        ("approved by", stored.approved_by),
        *plan(job),
    ]
    for name, value in fields:
        if value:
            print(f"{name:<13}{terminal(str(value))}")


def _section(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        print()
        print_table(columns, rows)
