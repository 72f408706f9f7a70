"""People's rulings: the decisions on stored claims, and those that are kept on their own."""

import datetime as dt
import json
from collections.abc import Sequence

from claimflow.memory.records import ClaimSignature, Ruling, grounds_of, ruling_id
from claimflow.model import Evidence
from claimflow.rules import Rule
from claimflow.warehouse import signatures
from claimflow.warehouse.database import AMONG, Connection, column, insert, json_list, now, rows


def standing(con: Connection) -> list[Ruling]:
    """All rulings in force, on stored claims or kept on their own, the oldest first."""
    found = {ruling.id: ruling for ruling in decided(con)} | _kept(con, "not undone")
    return sorted(found.values(), key=lambda ruling: ruling.decided_at)


def _kept(con: Connection, condition: str, *values: str) -> dict[str, Ruling]:
    query = f"select ruling_id, ruling from ruling_records where {condition}"
    found = con.execute(query, values).fetchall()
    return {id: Ruling.model_validate_json(text) for id, text in found}


def decided(con: Connection, brief_id: str | None = None) -> list[Ruling]:
    """The decisions that stand on stored claims, also on claims that an edit has since removed."""
    query = """
        select c.claim_id, c.kind, c.text, c.sentence, c.line, b.path, v.status, v.reason,
            v.decided_by, v.recorded_at, v.evidence
        from verdict_records v
        join claim_records c using (verdict_id)
        join brief_records b on b.brief_id = c.brief_id
        where v.rule = $1 and coalesce(c.brief_id = $2, true)
    """
    found = rows(con, query, [Rule.DECISION, brief_id])
    known = signatures.of_claims(con, [row["claim_id"] for row in found]) if found else {}
    return [
        Ruling(
            status=row["status"],
            note=row["reason"],
            author=row["decided_by"].partition(":")[2],
            decided_at=row["recorded_at"],
            brief=row["path"],
            claim_id=row["claim_id"],
            grounds=grounds_of(Evidence(**one) for one in json.loads(row["evidence"])[1:]),
            signatures=known.get(row["claim_id"]) or [ClaimSignature(**row)],
        )
        for row in found
    ]


def made_here(con: Connection) -> set[str]:
    """The ids of all rulings that were made here, the undone and the replaced ones too."""
    query = "select claim_id, recorded_at from verdict_records where rule = ?"
    decisions = {ruling_id(*row) for row in con.execute(query, [Rule.DECISION]).fetchall()}
    return decisions | _kept_here(con)


def _kept_here(con: Connection) -> set[str]:
    return set(column(con, "select ruling_id from ruling_records where file is null"))


def kept_from(con: Connection, file: str) -> dict[str, Ruling]:
    return _kept(con, "file = ?", file)


def preserve(con: Connection, rulings: Sequence[Ruling]) -> None:
    """Keep decisions as they are now, since their claims are about to change or to go."""
    if rulings:
        already = _kept_here(con)
        keep(con, [ruling for ruling in rulings if ruling.id not in already])


def withdraw(con: Connection, rulings: Sequence[Ruling]) -> None:
    """End those of these rulings that are kept on their own."""
    query = f"update ruling_records set undone = true, stored_at = ? where ruling_id {AMONG}"
    con.execute(query, [now(), json_list(ruling.id for ruling in rulings)])


def keep(con: Connection, rulings: Sequence[Ruling], file: str | None = None) -> None:
    by_id = {ruling.id: ruling for ruling in rulings}
    remove(con, list(by_id))
    records = [
        {"ruling_id": id, "ruling": one.model_dump(mode="json"), "file": file}
        | {"stored_at": now(), "undone": False}
        for id, one in by_id.items()
    ]
    insert(con, "ruling_records", records)


def remove(con: Connection, ids: Sequence[str]) -> None:
    con.execute(f"delete from ruling_records where ruling_id {AMONG}", [json_list(ids)])


def names_ruled_on(con: Connection) -> list[tuple[dt.datetime, list[str]]]:
    """When each ruling was made, undone or brought in, and the names of what it is about."""
    query = """
        select recorded_at, json_keys(signature, '$.subject')
        from verdict_records join signature_records using (claim_id)
        where rule in (?, ?)
        union all
        select stored_at, json_keys(ruling, '$.signatures[0].subject') from ruling_records
    """
    return con.execute(query, [Rule.DECISION, Rule.DECISION_UNDONE]).fetchall()
