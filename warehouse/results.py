"""What is stored, as the public records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from claimflow.errors import InputError
from claimflow.model import BriefResult, Claim, Flag
from claimflow.rules import Rule
from claimflow.warehouse import flags, jobs, measurements, queue, silence, verdicts
from claimflow.warehouse.database import AMONG, Connection, column, json_list, rows

# DuckDB writes the JSON and pydantic reads it, with no Python object for each value between.
_CLAIMS = """
    select c.brief_id, b.path, to_json({
        id: c.claim_id, kind: c.kind, text: c.text, mentions: c.mentions, sentence: c.sentence,
        source: c.source, look_again: c.look_again, status: v.status, rule: v.rule,
        reason: v.reason, decided_by: v.decided_by, notes: v.notes, suggestion: v.suggestion,
        doubt: v.doubt, evidence: v.evidence, provisional: v.provisional,
        previous_status: case when v.flipped then v.previous_status end, grade: g.grade,
        fix: case when v.status = 'contradicted' then c.fix end
    })
    from claim_records c
    join verdict_records v using (verdict_id)
    join grades g on g.claim_id = c.claim_id
    join brief_records b on b.brief_id = c.brief_id
    where c.position is not null and
"""


def _claims(con: Connection, condition: str, *values: Any) -> Iterator[tuple[str, str, Claim]]:
    result = con.execute(_CLAIMS + condition, values)
    for brief_id, path, text in result.fetchall():
        claim = Claim.model_validate_json(text)
        if claim.rule == Rule.DECISION:
            claim = claim.model_copy(update={"finding": verdicts.overruled(con, claim.id)[1]})
        yield brief_id, path, claim


def of_briefs(con: Connection, brief_ids: Sequence[str]) -> list[BriefResult]:
    """Each brief with its claims, flags and queue, in the order given."""
    claims = defaultdict(list)
    measured = measurements.notes_on_claims(con)
    # A part at a time: DuckDB would hold the JSON of all of them beside our records.
    parts = (json_list(brief_ids[at : at + 100]) for at in range(0, len(brief_ids), 100))
    found = (_claims(con, f"c.brief_id {AMONG} order by c.position", part) for part in parts)
    for brief_id, _, claim in chain.from_iterable(found):
        if claim.id in measured:
            claim = claim.with_notes(*measured[claim.id])
        claims[brief_id].append(claim)
    query = (
        "select brief_id as id, path, title, brief_date as date, coalesce(unread, []) as unread "
        f"from brief_records where brief_id {AMONG}"
    )
    heads = {row["id"]: row for row in rows(con, query, [json_list(brief_ids)])}
    flagged = flags.of_briefs(con, list(brief_ids))
    planned = jobs.of_flags(con)
    waiting = defaultdict(list)
    for entry in queue.entries(con, brief_ids):
        waiting[entry.brief_id].append(entry)
    silenced = silence.counts(con, brief_ids)
    results = []
    for brief_id in brief_ids:
        carried, dropped = flagged.get(brief_id, ([], []))
        results.append(
            BriefResult(
                **heads[brief_id],
                claims=claims[brief_id],
                flags=_with_jobs(carried, planned),
                dropped_flags=_with_jobs(dropped, planned),
                queue=waiting[brief_id],
                silenced=silenced.get(brief_id, {}),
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


def unjudged_prose(con: Connection) -> list[tuple[str, Claim]]:
    """Statements that wait for a person and that no reader doubts, with the path of the brief."""
    condition = """
        v.status = 'needs_review' and g.grade = 'unchecked' and not v.flipped
        order by b.brief_date desc, b.path, c.position
    """
    return [(path, claim) for _, path, claim in _claims(con, condition)]


def claims_among(con: Connection, claim_ids: Sequence[str]) -> dict[str, Claim]:
    found = _claims(con, f"c.claim_id {AMONG}", json_list(claim_ids))
    return {claim.id: claim for _, _, claim in found}


def claims_by_id(con: Connection, prefix: str) -> list[tuple[str, Claim]]:
    """Up to ten claims whose ids start with `prefix`, each with the path of its brief."""
    found = _claims(con, "starts_with(c.claim_id, ?) limit 10", prefix)
    return [(path, claim) for _, path, claim in found]


def one_claim(con: Connection, prefix: str) -> tuple[str, Claim]:
    found = claims_by_id(con, prefix)
    if len(found) != 1:
        how_many = "more than one" if found else "no"
        raise InputError(f"{how_many} claim has an id that starts with {prefix}")
    return found[0]


def briefs_of(con: Connection, claim_ids: Sequence[str]) -> list[str]:
    query = f"select distinct brief_id from claim_records where claim_id {AMONG}"
    return sorted(column(con, query, [json_list(claim_ids)]))
