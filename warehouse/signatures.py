"""The signatures of stored claims, and looking up those that a new claim may repeat."""

import datetime as dt
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from claimflow.memory.records import (
    MOST_ALIKE,
    MOST_ORIGINS,
    BriefPlace,
    ClaimSignature,
    EarlierFigure,
)
from claimflow.model import Status
from claimflow.quantities.units import size_of
from claimflow.warehouse.database import AMONG, Connection, Row, column, insert, json_list


def store(con: Connection, brief_id: str, by_claim: Mapping[str, Sequence[ClaimSignature]]) -> None:
    con.execute(
        f"delete from signature_records where brief_id = ? and claim_id {AMONG}",
        [brief_id, json_list(by_claim)],
    )
    records = [
        {"claim_id": claim_id, "brief_id": brief_id, "ordinal": ordinal, **_columns(signature)}
        for claim_id, signatures in by_claim.items()
        for ordinal, signature in enumerate(signatures)
    ]
    insert(con, "signature_records", records)


def _columns(signature: ClaimSignature) -> Row:
    value = signature.value
    return {
        "keys": signature.keys,
        "subject": ", ".join(signature.subject.values()) or None,
        "metric": next(iter(signature.metrics), None),
        "dimension": value and value.dimension,
        "base_value": value and value.value,
        "value": value and float(f"{value.value / size_of(value.unit):.12g}"),
        "unit": (value and value.unit) or None,
        "conditions": {kind: " ".join(sorted(v)) for kind, v in signature.conditions.items()},
        "signature": signature.model_dump(mode="json", exclude_defaults=True),
    }


def of_claims(con: Connection, claim_ids: Sequence[str]) -> dict[str, list[ClaimSignature]]:
    query = f"""
        select claim_id, signature from signature_records
        where claim_id {AMONG} order by ordinal
    """
    found = defaultdict(list)
    for claim_id, text in con.execute(query, [json_list(claim_ids)]).fetchall():
        found[claim_id].append(ClaimSignature.model_validate_json(text))
    return dict(found)


def earlier_figures(
    con: Connection, wanted: Iterable[ClaimSignature], but_for: Sequence[str], until: dt.date | None
) -> list[EarlierFigure]:
    """The figures of stored briefs that the `wanted` figures may repeat or have drifted from.

    Under each lookup key, these are the latest figures, and the first ones with the same value.
    """
    keys = {(key, s.value.value) for s in wanted if s.value for key in s.lookups}
    if not keys:
        return []
    query = f"""
        with wanted as (
            select pair[1] as key, pair[2]::double as base_value
            from (select unnest($1::json::varchar[][]) as pair)
        ),
        alike as materialized (
            select s.*, (coalesce(brief_date, first_checked_at::date), first_checked_at) as place
            from (
                select rowid as row_id, unnest(keys) as key, dimension, metric, base_value, brief_id
                from signature_records where dimension is not null
            ) s
            semi join wanted using (key)
            join brief_records b using (brief_id)
            where not b.living and not list_contains($2::varchar[], brief_id)
                and coalesce(b.brief_date <= $3::date, true)
        ),
        chosen as materialized (
            select unnest(max_by(row_id, place, {MOST_ALIKE})) as row_id
            from alike group by key, dimension, case when key[1] not in ('#', ':') then metric end
            union
            select unnest(min_by(row_id, place, {MOST_ORIGINS}))
            from alike semi join wanted using (key, base_value)
            group by key, base_value
        )
        select s.signature, v.status, s.brief_id, b.path, b.brief_date, b.first_checked_at
        from signature_records s
        semi join chosen on s.rowid = chosen.row_id
        join claim_records c using (claim_id)
        join verdict_records v on v.verdict_id = c.verdict_id
        join brief_records b on b.brief_id = s.brief_id
        where c.position is not null
    """
    found = con.execute(query, [json.dumps(sorted(keys)), list(but_for), until]).fetchall()
    return [
        EarlierFigure(ClaimSignature.model_validate_json(text), BriefPlace(*brief), Status(status))
        for text, status, *brief in found
    ]


def claims_like(con: Connection, signatures: Sequence[ClaimSignature]) -> list[str]:
    """The ids of the present claims that could repeat one of these signatures. Most will not."""
    query = """
        select distinct c.claim_id
        from claim_records c left join signature_records s using (claim_id)
        where c.position is not null and c.kind = $1 and (
            c.text = $2
            or s.base_value between $3::double / 1.5 and $4::double * 1.5
            or list_has_any(s.keys, $5::varchar[])
            or c.kind = 'statement' and contains(c.text, $2)
        )
    """
    found: set[str] = set()
    for one in signatures:
        ends = one.amount, one.value and one.value.high
        found.update(column(con, query, [one.kind, one.text, *ends, list(one.names)]))
    return sorted(found)
