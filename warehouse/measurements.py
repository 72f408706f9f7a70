"""Measured and imported series, the claims that they bear on, and what was made of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from claimflow.measure.given import with_given
from claimflow.measure.importers import Imported
from claimflow.measure.job import Job
from claimflow.measure.plan import Expectation
from claimflow.measure.results import METRICS, Conditions, Estimate, Series
from claimflow.measure.verdicts import MeasurementResult
from claimflow.warehouse.database import (
    AMONG,
    Connection,
    Row,
    column,
    insert,
    json_list,
    now,
    rows,
)

LINKS = """(
    select k.* replace (coalesce(a.flag_id, k.flag_id) as flag_id)
    from job_link_records k left join flag_aliases a on a.alias = k.flag_id
)"""
"""A subquery of what each job bears on, with every flag under the id that it has now."""

_PLAIN_FIELDS = {"arm", "requests", "failed_requests", "seed", "workload", "settings"}


def _columns(conditions: Conditions) -> Row:
    named = {name: getattr(conditions, name) for name in Conditions.model_fields}
    return named | {"factors": conditions.factors}


def _add(con: Connection, entries: Iterable[tuple[Row, Series]]) -> None:
    heads, figures = [], []
    for position, (origin, series) in enumerate(entries):
        fields = series.model_dump(mode="json", include=_PLAIN_FIELDS) | _columns(series.conditions)
        heads.append(origin | fields | {"position": position, "stored_at": now()})
        figures += [
            figure.model_dump()
            | {"series_id": origin["series_id"], "position": n, "unit": METRICS[figure.metric].unit}
            for n, figure in enumerate(series.figures)
        ]
    insert(con, "series_records", heads)
    insert(con, "figure_records", figures)


def store(con: Connection, job_id: str, attempt_id: str, measured: Sequence[Series]) -> None:
    """Store an attempt's series as the job's result, and mark the job to be weighed."""
    con.execute("update job_records set result_id = ? where job_id = ?", [attempt_id, job_id])
    origin = {"job_id": job_id, "attempt_id": attempt_id, "tool": "claimflow"}
    _add(con, ((origin | {"series_id": f"{attempt_id}-{n}"}, s) for n, s in enumerate(measured)))
    mark_to_weigh(con, [job_id])


def store_imported(con: Connection, runs: Sequence[Imported], file: str, job_id: str | None) -> int:
    """Store imported runs, and return how many are new. Known ones gain the job and conditions."""
    query = """
        select series_id, job_id, factors from series_records
        where series_id = ? or (settings ->> 'run') = ? and tool = ?
    """
    new = 0
    for run in runs:
        if not (known := rows(con, query, [run.id, run.series.settings.get("run"), run.tool])):
            origin = {"series_id": run.id, "job_id": job_id, "tool": run.tool, "file": file}
            _add(con, [(origin, run.series)])
            new += 1
            continue
        fields = _columns(run.series.conditions) | {"job_id": job_id}
        fields["factors"] = json.dumps(json.loads(known[0]["factors"]) | fields["factors"])
        assignments = ", ".join(
            f"{name} = coalesce({name}, ?)"
            if name in run.implied
            else f"{name} = coalesce(?, {name})"
            for name in fields
        )
        update = f"update series_records set {assignments} where series_id = ?"
        con.execute(update, [*fields.values(), known[0]["series_id"]])
        mark_to_weigh(con, [known[0]["job_id"]])
    mark_to_weigh(con, [job_id] if job_id else [])
    return new


def of_job(con: Connection, job_id: str) -> list[Series]:
    """A job's series: those of its latest result, then those that were imported."""
    current = "series_id in (select series_id from measurements where job_id = ? and is_current)"
    figures = defaultdict(list)
    for row in rows(con, f"from figure_records where {current} order by position", [job_id]):
        figures[row["series_id"]].append(
            Estimate(**{key: row[key] for key in Estimate.model_fields})
        )
    query = f"""
        select * exclude (stored_at) from series_records where {current}
        order by attempt_id nulls last, stored_at, position
    """
    return [_series(row, figures[row["series_id"]]) for row in rows(con, query, [job_id])]


def _series(row: Row, figures: list[Estimate]) -> Series:
    fields = {name: row[name] for name in _PLAIN_FIELDS}
    fields |= {name: json.loads(row[name]) for name in ("workload", "settings")}
    if row["file"]:
        fields["arm"] = f"{row['arm']} (imported from {row['tool']})"
    named = {name: row[name] for name in Conditions.model_fields}
    conditions = Conditions(**named, **json.loads(row["factors"]))
    return Series(**fields, conditions=conditions, figures=figures)


def expectations(row: Row) -> list[Expectation]:
    return [Expectation(**fields) for fields in json.loads(row["expectations"])]


def as_now_stated(con: Connection, claim_id: str) -> Expectation | None:
    """What a claim expects of a measurement, as its brief's latest plans have it, or None."""
    query = """
        select expectations from job_link_records
        where brief_id in (select brief_id from claim_records where claim_id = ?)
    """
    planned = (claim for row in rows(con, query, [claim_id]) for claim in expectations(row))
    return next((claim for claim in planned if claim.claim_id == claim_id), None)


def links(
    con: Connection, job_id: str, brief_id: str | None = None
) -> list[tuple[str | None, list[Expectation]]]:
    """The flag and the claims of each brief or job file that the job bears on, oldest first.

    The claims have the conditions that people have given them. `brief_id` leaves other briefs out.
    """

    def claims(link: Row) -> list[Expectation]:
        if link["brief_id"]:
            return expectations(link)
        # A job file's link is not renewed when a brief is edited, so its claims are read afresh.
        return [found for old in expectations(link) if (found := as_now_stated(con, old.claim_id))]

    query = f"""
        select flag_id, brief_id, expectations from {LINKS}
        where job_id = ? and coalesce(brief_id = ?, true) order by linked_at
    """
    given = _given(con)
    return [
        (link["flag_id"], [with_given(claim, given[claim.claim_id]) for claim in claims(link)])
        for link in rows(con, query, [job_id, brief_id])
    ]


def _given(con: Connection) -> dict[str, Row]:
    """By claim, the latest value that a person gave each condition."""
    given: dict[str, Row] = defaultdict(dict)
    for row in rows(con, "select claim_id, conditions from condition_records order by recorded_at"):
        given[row["claim_id"]] |= json.loads(row["conditions"])
    return given


def give_conditions(con: Connection, claim_id: str, given: Row, author: str) -> list[str]:
    """Record a person's conditions for a claim. Marks and returns the jobs that bear on it."""
    record = {"claim_id": claim_id, "conditions": given, "author": author, "recorded_at": now()}
    insert(con, "condition_records", [record])
    query = """
        select distinct job_id from job_link_records
        where list_contains(expectations ->> '$[*].claim_id', ?) order by job_id
    """
    job_ids = column(con, query, [claim_id])
    mark_to_weigh(con, job_ids)
    return job_ids


def as_run(con: Connection, job_id: str) -> Job | None:
    """The job as it was for its latest result. A later approval may have changed it."""
    query = """
        select a.definition from job_records j join attempt_records a on a.attempt_id = j.result_id
        where j.job_id = ?
    """
    return next(
        (Job.model_validate_json(r["definition"]) for r in rows(con, query, [job_id])), None
    )


def mark_to_weigh(con: Connection, job_ids: Sequence[str], claim_ids: Sequence[str] = ()) -> None:
    """Mark those of these jobs that have results, and any job whose results bear on the claims."""
    query = f"""
        update job_records set to_weigh = true where job_id in (
            select job_id from series_records where job_id {AMONG}
            union select job_id from weighing_records where claim_id {AMONG}
        )
    """
    con.execute(query, [json_list(job_ids), json_list(claim_ids)])


def jobs_to_weigh(con: Connection) -> list[str]:
    query = "select job_id from job_records where to_weigh order by proposed_at, job_id"
    return column(con, query)


def store_results(con: Connection, job_id: str, by_claim: Mapping[str, MeasurementResult]) -> None:
    """Replace what the job says of each claim, and clear its mark to be weighed."""
    con.execute("delete from weighing_records where job_id = ?", [job_id])
    records = [r.model_dump() | {"job_id": job_id, "claim_id": key} for key, r in by_claim.items()]
    insert(con, "weighing_records", records)
    con.execute("update job_records set to_weigh = false where job_id = ?", [job_id])


def _results(con: Connection, where: str, value: str, key: str) -> dict[str, MeasurementResult]:
    query = f"select * exclude ({where}) from weighing_records where {where} = ? order by {key}"
    return {
        row.pop(key): MeasurementResult(
            **row | {"conditions": json.loads(row["conditions"] or "null")}
        )
        for row in rows(con, query, [value])
    }


def results(con: Connection, job_id: str) -> dict[str, MeasurementResult]:
    """What a job says of each claim, by the claim's id."""
    return _results(con, "job_id", job_id, "claim_id")


def on_claim(con: Connection, claim_id: str) -> dict[str, MeasurementResult]:
    """What each job says of a claim, by the job's id."""
    return _results(con, "claim_id", claim_id, "job_id")


def notes_on_claims(con: Connection) -> dict[str, list[str]]:
    """For each claim that a job measured without deciding it, what the job found."""
    query = """
        select claim_id, list(reason || ' See job ' || job_id || '.' order by job_id) as notes
        from weighing_records where bearing in ('inconclusive', 'other_conditions') group by all
    """
    return {row["claim_id"]: row["notes"] for row in rows(con, query)}
