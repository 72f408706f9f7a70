"""Measured and imported series, and the verdicts and findings that follow from them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from claimflow.measure.findings import explain
from claimflow.measure.importers import Imported
from claimflow.measure.job import Job
from claimflow.measure.plan import Expectation
from claimflow.measure.results import METRICS, Conditions, Figure, Series
from claimflow.measure.verdicts import Weighing, weigh
from claimflow.model import Verdict
from claimflow.warehouse import flags, verdicts
from claimflow.warehouse.database import Connection, Row, insert, now, rows

LINKS = """(
    select k.* replace (coalesce(a.flag_id, k.flag_id) as flag_id)
    from job_link_records k left join flag_aliases a on a.alias = k.flag_id
)"""
"""What each job bears on, with every flag under the id that it has now."""

_PLAIN_FIELDS = {"arm", "requests", "failed_requests", "seed", "workload", "settings"}


@dataclass(frozen=True)
class Ruling:
    """A verdict that a measurement has just given."""

    claim: Expectation
    verdict: Verdict
    flipped: bool


def _add(con: Connection, entries: Iterable[tuple[Row, Series]]) -> None:
    heads, figures = [], []
    for position, (origin, series) in enumerate(entries):
        fields = series.model_dump(mode="json", include=_PLAIN_FIELDS) | dict(series.conditions)
        heads.append(origin | fields | {"position": position, "stored_at": now()})
        figures += [
            figure.model_dump()
            | {"series_id": origin["series_id"], "position": n, "unit": METRICS[figure.metric].unit}
            for n, figure in enumerate(series.figures)
        ]
    insert(con, "series_records", heads)
    insert(con, "figure_records", figures)


def store(con: Connection, job_id: str, attempt_id: str, measured: Sequence[Series]) -> None:
    origin = {"job_id": job_id, "attempt_id": attempt_id, "tool": "claimflow"}
    _add(con, ((origin | {"series_id": f"{attempt_id}-{n}"}, s) for n, s in enumerate(measured)))


def store_imported(con: Connection, runs: Sequence[Imported], file: str, job_id: str | None) -> int:
    """Returns how many runs are new. Those that are not are still tied to the job."""
    ids = [run.id for run in runs]
    among = "series_id in (select unnest(?))"
    query = f"select series_id from series_records where {among}"
    known = {row["series_id"] for row in rows(con, query, [ids])}
    new = {run.id: run for run in runs if run.id not in known}.values()
    _add(con, (({"series_id": r.id, "tool": r.tool, "file": file}, r.series) for r in new))
    if job_id:
        con.execute(f"update series_records set job_id = ? where {among}", [job_id, ids])
    return len(new)


def of_job(con: Connection, job_id: str) -> list[Series]:
    """The latest result, then what was imported."""
    current = "series_id in (select series_id from measurements where job_id = ? and is_current)"
    figures = defaultdict(list)
    for row in rows(con, f"from figure_records where {current} order by position", [job_id]):
        figures[row["series_id"]].append(Figure(**{key: row[key] for key in Figure.model_fields}))
    query = f"""
        select * exclude (stored_at) from series_records where {current}
        order by attempt_id nulls last, stored_at, position
    """
    return [_series(row, figures[row["series_id"]]) for row in rows(con, query, [job_id])]


def _series(row: Row, figures: list[Figure]) -> Series:
    fields = {name: row[name] for name in _PLAIN_FIELDS}
    fields |= {name: json.loads(row[name]) for name in ("workload", "settings")}
    if row["file"]:
        fields["arm"] = f"{row['arm']} (imported from {row['tool']})"
    conditions = Conditions(**{name: row[name] for name in Conditions.model_fields})
    return Series(**fields, conditions=conditions, figures=figures)


def expectations(row: Row) -> list[Expectation]:
    return [Expectation(**fields) for fields in json.loads(row["expectations"])]


def as_now_stated(con: Connection, claim_id: str) -> Expectation | None:
    query = """
        select expectations from job_link_records
        where brief_id in (select brief_id from claim_records where claim_id = ?)
    """
    planned = (claim for row in rows(con, query, [claim_id]) for claim in expectations(row))
    return next((claim for claim in planned if claim.claim_id == claim_id), None)


def _linked_claims(con: Connection, link: Row) -> list[Expectation]:
    """A job file's link is not renewed when a brief is edited, so its claims are read afresh."""
    if link["brief_id"]:
        return expectations(link)
    return [found for old in expectations(link) if (found := as_now_stated(con, old.claim_id))]


def _as_run(con: Connection, job_id: str) -> Job:
    """A later approval may have changed the job since its result."""
    query = """
        select a.definition from job_records j join attempt_records a on a.attempt_id = j.result_id
        where j.job_id = ?
    """
    return Job.model_validate_json(rows(con, query, [job_id])[0]["definition"])


def conclude(con: Connection, job_id: str, brief_id: str | None = None) -> list[Ruling]:
    """Apply a job's results to all that it bears on, or to one brief. Repeating it adds nothing."""
    stored = of_job(con, job_id)
    restarted = [series for series in stored if any(figure.samples for figure in series.figures)]
    query = f"""
        select flag_id, brief_id, expectations from {LINKS}
        where job_id = $1 and ($2::varchar is null or brief_id = $2) order by linked_at
    """
    links = [
        (row["flag_id"], _linked_claims(con, row)) for row in rows(con, query, [job_id, brief_id])
    ]
    if restarted:
        job = _as_run(con, job_id)
        # A flag is explained against the fullest account of it.
        fullest = dict(sorted(links, key=lambda link: len(link[1])))
        for flag_id in filter(None, fullest):
            text, evidence = explain(job_id, job, restarted, fullest[flag_id])
            flags.add_measured_finding(con, flag_id, job_id, text, evidence)
    claims = {claim.claim_id: claim for _, claims in links for claim in claims}
    weighed = {key: found for key, c in claims.items() if (found := weigh(c, restarted or stored))}
    return _rule(con, job_id, claims, weighed)


def _rule(
    con: Connection, job_id: str, claims: Mapping[str, Expectation], weighed: Mapping[str, Weighing]
) -> list[Ruling]:
    before = weighings(con, job_id)
    news = {key: weighing for key, weighing in weighed.items() if before.get(key) != weighing}
    con.execute(
        "delete from weighing_records where job_id = ? and list_contains(?::varchar[], claim_id)",
        [job_id, list(news)],
    )
    records = [dict(w) | {"job_id": job_id, "claim_id": key} for key, w in news.items()]
    insert(con, "weighing_records", records)
    return [
        Ruling(claims[key], verdict, verdicts.append(con, key, verdict))
        for key, weighing in news.items()
        if (verdict := weighing.verdict(job_id))
    ]


def weighings(con: Connection, job_id: str) -> dict[str, Weighing]:
    found = rows(con, "select * exclude (job_id) from weighing_records where job_id = ?", [job_id])
    return {row.pop("claim_id"): Weighing(**row) for row in found}


def retract(con: Connection, claim_ids: Sequence[str], verdict: Verdict) -> None:
    """Forget what was concluded of these claims; where a measurement decided, append `verdict`."""
    query = "delete from weighing_records where claim_id in (select unnest(?)) returning *"
    for row in rows(con, query, [list(claim_ids)]):
        if row["bearing"] in ("supports", "contradicts"):
            author = {"decided_by": f"measurement:{row['job_id']}"}
            verdicts.append(con, row["claim_id"], verdict.model_copy(update=author))


def notes_on_claims(con: Connection) -> dict[str, list[str]]:
    """For each claim that a job measured without deciding it, what the job found."""
    query = """
        select claim_id, list(reason || ' See job ' || job_id || '.' order by job_id) as notes
        from weighing_records where bearing in ('inconclusive', 'other_conditions') group by all
    """
    return {row["claim_id"]: row["notes"] for row in rows(con, query)}


def for_report(con: Connection) -> list[Row]:
    """The main figures of each job's latest result, newest job first."""
    query = """
        select
            m.job_id as job,
            m.arm || case when count(distinct m.concurrency) over (partition by m.job_id) > 1
                then ', ' || m.concurrency || ' clients' else '' end as arm,
            m.metric, m.unit, m.value, m.low, m.high
        from measurements m join series_records s using (series_id)
        where m.is_current and m.tool = 'claimflow' and (
            m.metric in ('ttft', 'tpot') and m.statistic = 'median'
            or m.metric in ('throughput', 'cached_fraction', 'streams')
        )
        order by max(m.stored_at) over (partition by m.job_id) desc, m.metric, s.position
    """
    return rows(con, query)
