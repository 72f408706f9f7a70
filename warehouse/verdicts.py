"""Appending verdicts, and which one stands: a person's, else a measurement's, else the latest."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from claimflow.errors import InputError
from claimflow.model import Claim, Status, Verdict, fingerprint
from claimflow.warehouse.database import Connection, Row, insert, now, rows

_AUTOMATIC, _MEASUREMENT, _PERSON = range(3)
_FIELDS = tuple(Verdict.model_fields)


def _rank(verdict: Verdict) -> int:
    authority = verdict.decided_by.partition(":")[0]
    return {"person": _PERSON, "measurement": _MEASUREMENT}.get(authority, _AUTOMATIC)


def verdict_fields(row: Row) -> Row:
    return {name: row[name] for name in _FIELDS} | {"evidence": json.loads(row["evidence"])}


@dataclass(frozen=True)
class _Stored:
    """A claim's row, with the two verdicts that it points to."""

    row: Row
    standing: Verdict
    automatic: Verdict


def _stored(con: Connection, brief_id: str) -> dict[str, _Stored]:
    claims = rows(con, "select * from claim_records where brief_id = ?", [brief_id])
    if not claims:
        return {}
    history = rows(
        con, "select * exclude (recorded_at) from verdict_records where brief_id = ?", [brief_id]
    )
    verdicts = {row["verdict_id"]: Verdict(**verdict_fields(row)) for row in history}
    return {
        row["claim_id"]: _Stored(
            row | {"mentions": json.loads(row["mentions"])},
            verdicts[row["verdict_id"]],
            verdicts[row["automatic_id"]],
        )
        for row in claims
    }


def _next_id(con: Connection) -> int:
    return int(rows(con, "select max(verdict_id) as id from verdict_records")[0]["id"] or 0) + 1


def _is_news(old: Verdict, new: Verdict) -> bool:
    """An outage is no news: it does not replace a verdict reached on what is now out of reach."""
    if new.status is Status.UNAVAILABLE and old.evidence:
        return False
    if new.rule == "unread" and old.status is not Status.NEEDS_REVIEW and old.evidence:
        return False
    if new.provisional and not old.provisional and any(e.digest for e in old.evidence):
        return False
    return any(getattr(old, name) != getattr(new, name) for name in _FIELDS)


def _flips(old: Verdict, new: Verdict) -> bool:
    if old.status is new.status or new.status is Status.UNAVAILABLE or _rank(new) == _PERSON:
        return False
    decided = (Status.SUPPORTED, Status.CONTRADICTED)
    return old.status in decided or new.status is Status.CONTRADICTED


def _grounds(verdict: Verdict) -> tuple[Status, list[str]]:
    return verdict.status, [evidence.quote for evidence in verdict.evidence]


def _record(
    claim: Row, verdict_id: int, verdict: Verdict, old: _Stored | None, *, reworded: bool = False
) -> Row:
    """The verdict's row. Points the claim's row at it where it stands."""
    stands = old is None or _rank(verdict) >= _rank(old.standing)
    if _rank(verdict) == _AUTOMATIC:
        claim["automatic_id"] = verdict_id
    if stands:
        claim.update(verdict_id=verdict_id, look_again=False)
    elif old and _rank(old.standing) == _PERSON and _grounds(verdict) != _grounds(old.automatic):
        claim["look_again"] = True
    first = verdict.evidence[0] if verdict.evidence else None
    return verdict.model_dump(mode="json", include=set(_FIELDS)) | {
        "verdict_id": verdict_id,
        "claim_id": claim["claim_id"],
        "brief_id": claim["brief_id"],
        "revision": claim["revision"],
        "recorded_at": now(),
        "previous_status": old.standing.status if old else None,
        "flipped": old is not None and stands and not reworded and _flips(old.standing, verdict),
        "locator": first.locator if first else None,
        "quote": first.quote if first else None,
    }


def store(con: Connection, brief_id: str, revision: int, claims: list[Claim]) -> list[str]:
    """Make these the brief's claims. Returns the ids of those that now stand at another status."""
    stored = _stored(con, brief_id)
    claim_rows = {claim_id: old.row | {"position": None} for claim_id, old in stored.items()}
    verdict_rows: list[Row] = []
    changed = []
    first_id = _next_id(con)
    for position, claim in enumerate(claims):
        old = stored.get(claim.id)
        row = claim_rows[claim.id] = claim_rows.get(claim.id, {}) | {
            "claim_id": claim.id,
            "brief_id": brief_id,
            "revision": revision,
            "position": position,
            "line": claim.mentions[0].line,
            **claim.model_dump(
                mode="json", include={"kind", "text", "sentence", "mentions", "source"}
            ),
        }
        reworded = old is not None and old.row["sentence"] != claim.sentence
        if old and reworded and _rank(old.standing) == _PERSON:
            row["look_again"] = True
        if old and not reworded and not _is_news(old.automatic, claim):
            row["source"] = old.row["source"]
            continue
        verdict_id = first_id + len(verdict_rows)
        verdict_rows.append(_record(row, verdict_id, claim, old, reworded=reworded))
        if row["verdict_id"] == verdict_id and not (old and old.standing.status is claim.status):
            changed.append(claim.id)
    insert(con, "verdict_records", verdict_rows)
    _replace(
        con, [row for key, row in claim_rows.items() if key in stored and row != stored[key].row]
    )
    insert(con, "claim_records", [row for key, row in claim_rows.items() if key not in stored])
    return changed


def append(con: Connection, claim_id: str, verdict: Verdict) -> bool:
    """Add a person's or a measurement's verdict. Returns whether it flipped the claim."""
    found = rows(con, "select brief_id from claim_records where claim_id = ?", [claim_id])
    if not found:
        raise InputError(f"no claim has the id {claim_id}")
    old = _stored(con, found[0]["brief_id"])[claim_id]
    claim = dict(old.row)
    record = _record(claim, _next_id(con), verdict, old)
    insert(con, "verdict_records", [record])
    _replace(con, [claim])
    return bool(record["flipped"])


def decided_claims(con: Connection) -> dict[str, dict[str, str]]:
    """For each brief, the ids of the claims that a person or a measurement decided, by wording."""
    query = """
        select brief_id, claim_id, kind, text, sentence from claim_records
        where verdict_id <> automatic_id and position is not null
    """
    decided: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows(con, query):
        wording = fingerprint(row["kind"], row["text"], row["sentence"])
        decided[row["brief_id"]][wording] = row["claim_id"]
    return dict(decided)


def with_decided_ids(claims: list[Claim], decided: Mapping[str, str]) -> list[Claim]:
    """An id depends on how a sentence is understood, which a new vocabulary or release can change.

    A decided claim whose words have stayed the same keeps its id all the same.
    """
    present = {claim.id for claim in claims}
    lost = {wording: id for wording, id in decided.items() if id not in present}
    return [
        claim.model_copy(update={"id": old})
        if claim.id not in decided.values()
        and (old := lost.pop(fingerprint(claim.kind, claim.text, claim.sentence), None))
        else claim
        for claim in claims
    ]


def _replace(con: Connection, claims: list[Row]) -> None:
    if claims:
        con.execute(
            "delete from claim_records where brief_id = ? and claim_id in (select unnest(?))",
            [claims[0]["brief_id"], [claim["claim_id"] for claim in claims]],
        )
        insert(con, "claim_records", claims)
