"""What is stored, as the public records."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from claimflow.model import BriefResult, Claim, Flag, Status
from claimflow.warehouse import flags, jobs, measurements
from claimflow.warehouse.database import Connection, rows

# DuckDB writes the JSON and pydantic reads it, with no Python object for each value between.
_CLAIMS = """
    select c.brief_id, b.path, to_json({
        id: c.claim_id, kind: c.kind, text: c.text, mentions: c.mentions, sentence: c.sentence,
        source: c.source, look_again: c.look_again, status: v.status, rule: v.rule,
        reason: v.reason, decided_by: v.decided_by, notes: v.notes, suggestion: v.suggestion,
        doubt: v.doubt, evidence: v.evidence, provisional: v.provisional,
        previous_status: case when v.flipped then v.previous_status end
    })
    from claim_records c
    join verdict_records v using (verdict_id)
    join brief_records b on b.brief_id = c.brief_id
    where c.position is not null and
"""


def _claims(con: Connection, condition: str, *values: Any) -> Iterator[tuple[str, str, Claim]]:
    result = con.execute(_CLAIMS + condition, values)
    while chunk := result.fetchmany(2048):
        for brief_id, path, claim in chunk:
            yield brief_id, path, Claim.model_validate_json(claim)


def of_briefs(con: Connection, brief_ids: Sequence[str]) -> list[BriefResult]:
    """In the order asked for."""
    among = "brief_id in (select unnest(?::varchar[]))"
    claims = defaultdict(list)
    measured = measurements.notes_on_claims(con)
    # A part at a time: DuckDB would hold the JSON of all of them beside our records.
    parts = (list(brief_ids[at : at + 100]) for at in range(0, len(brief_ids), 100))
    found = (_claims(con, f"c.{among} order by c.position", part) for part in parts)
    for brief_id, _, claim in chain.from_iterable(found):
        if claim.id in measured:
            claim = claim.model_copy(update={"notes": [*claim.notes, *measured[claim.id]]})
        claims[brief_id].append(claim)
    query = (
        "select brief_id as id, path, title, brief_date as date, coalesce(unread, []) as unread "
        f"from brief_records where {among}"
    )
    heads = {row["id"]: row for row in rows(con, query, [list(brief_ids)])}
    flagged = flags.of_briefs(con, list(brief_ids))
    planned = jobs.of_flags(con)
    results = []
    for brief_id in brief_ids:
        carried, dropped = flagged.get(brief_id, ([], []))
        results.append(
            BriefResult(
                **heads[brief_id],
                claims=claims[brief_id],
                flags=_with_jobs(carried, planned),
                dropped_flags=dropped,
            )
        )
    return results


def all_flags(con: Connection) -> list[Flag]:
    return _with_jobs(flags.current(con), jobs.of_flags(con))


def _with_jobs(found: list[Flag], planned: dict[str, tuple[list[str], str]]) -> list[Flag]:
    fields = ("jobs", "job_note")
    return [
        flag.model_copy(update=dict(zip(fields, planned.get(flag.id, ()), strict=False)))
        for flag in found
    ]


def claims_awaiting_review(con: Connection) -> list[tuple[str, Claim]]:
    """With the path of the brief, latest brief first."""
    condition = """
        (c.look_again or v.status = 'needs_review') order by b.brief_date desc, b.path, c.position
    """
    return [(path, claim) for _, path, claim in _claims(con, condition)]


def claims_by_id(con: Connection, prefix: str) -> list[tuple[str, Claim]]:
    found = _claims(con, "starts_with(c.claim_id, ?) limit 10", prefix)
    return [(path, claim) for _, path, claim in found]


def statuses_by_day(con: Connection, days: int = 60) -> dict[dt.date, dict[Status, int]]:
    """For the latest days that have a brief. Prose that nobody has read is left out."""
    counts: dict[dt.date, dict[Status, int]] = defaultdict(dict)
    query = """
        select brief_date, status, count(*) as claims from verdicts
        where rule <> 'unread' and brief_date is not null
        group by brief_date, status qualify dense_rank() over (order by brief_date desc) <= ?
        order by brief_date
    """
    for row in rows(con, query, [days]):
        counts[row["brief_date"]][Status(row["status"])] = row["claims"]
    return dict(counts)
