"""Appending verdicts, and which one stands.

That is a person's, else a ruling carried from another claim, else a measurement's, else the latest.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from claimflow import __version__
from claimflow.errors import InputError
from claimflow.identifiers import work_of
from claimflow.memory.records import grounds_of
from claimflow.model import Claim, Status, Verdict
from claimflow.records import StoredClaim
from claimflow.rules import Rule
from claimflow.warehouse.briefs import Revision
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

_AUTOMATIC, _MEASUREMENT, _CARRIED, _PERSON = range(4)
_CARRIED_RULES = [Rule.RULING_REPEATED, Rule.RULING_MAY_APPLY]
_FIELDS = tuple(Verdict.model_fields)


def _rank(verdict: Verdict) -> int:
    if verdict.rule in _CARRIED_RULES:
        return _CARRIED
    authority = verdict.decided_by.partition(":")[0]
    return {"person": _PERSON, "measurement": _MEASUREMENT}.get(authority, _AUTOMATIC)


def verdict_fields(row: Row) -> Row:
    return {name: row[name] for name in _FIELDS} | {"evidence": json.loads(row["evidence"])}


@dataclass(frozen=True)
class _ClaimRow:
    """A claim's row, with the two verdicts that it points to."""

    row: Row
    standing: Verdict
    automatic: Verdict


def _stored(con: Connection, brief_id: str) -> dict[str, _ClaimRow]:
    claims = rows(con, "select * from claim_records where brief_id = ?", [brief_id])
    if not claims:
        return {}
    history = rows(
        con, "select * exclude (recorded_at) from verdict_records where brief_id = ?", [brief_id]
    )
    verdicts = {row["verdict_id"]: Verdict(**verdict_fields(row)) for row in history}
    return {
        row["claim_id"]: _ClaimRow(
            row | {name: json.loads(row[name] or "null") for name in ("mentions", "fix")},
            verdicts[row["verdict_id"]],
            verdicts[row["automatic_id"]],
        )
        for row in claims
    }


def _next_id(con: Connection) -> int:
    return int(rows(con, "select max(verdict_id) as id from verdict_records")[0]["id"] or 0) + 1


def _quotes_document(verdict: Verdict) -> bool:
    return any(evidence.digest for evidence in verdict.evidence)


def _is_replaced(old: Verdict, new: Verdict) -> bool:
    """Whether a document has changed, and what was quoted from it is no longer among the quotes."""
    digests = [{one.digest for one in verdict.evidence if one.digest} for verdict in (old, new)]
    is_quoted = any(was.quote in now.quote for was in old.evidence for now in new.evidence)
    return all(digests) and digests[0] != digests[1] and not is_quoted


def _is_news(old: Verdict, new: Verdict) -> bool:
    """Whether a new automatic verdict differs from the old one, and may replace it.

    An outage does not replace a verdict that was reached on what is now out of reach.
    """
    if new.status is Status.UNAVAILABLE and old.evidence:
        return False
    if new.rule == Rule.UNREAD and old.status is not Status.NEEDS_REVIEW and old.evidence:
        return False
    is_unanswered = (new.status, new.decided_by) == (Status.NEEDS_REVIEW, "rules")
    if is_unanswered and old.decided_by.startswith("model:") and new.rule != Rule.UNREAD:
        return False
    if new.provisional and not old.provisional and _quotes_document(old):
        return False
    return any(getattr(old, name) != getattr(new, name) for name in _FIELDS)


def _flips(old: Verdict, new: Verdict) -> bool:
    if old.status is new.status or new.status is Status.UNAVAILABLE or _rank(new) >= _CARRIED:
        return False
    decided = (Status.SUPPORTED, Status.CONTRADICTED)
    return old.status in decided or new.status is Status.CONTRADICTED


def _grounds(verdict: Verdict) -> tuple[Status, str]:
    return verdict.status, grounds_of(verdict.evidence)


def _record(
    claim: Row,
    verdict_id: int,
    verdict: Verdict,
    old: _ClaimRow | None,
    *,
    reworded: bool = False,
    is_correction: bool = False,
) -> Row:
    """The verdict's row. Also updates the `claim` row, to point at the verdict if that stands."""
    stands = old is None or _rank(verdict) >= _rank(old.standing)
    if _rank(verdict) == _AUTOMATIC:
        claim["automatic_id"] = verdict_id
    if stands:
        claim.update(verdict_id=verdict_id, look_again=False)
    elif old and _rank(old.standing) == _PERSON and not is_correction:
        claim["look_again"] |= _grounds(verdict) != _grounds(old.automatic)
    is_flip = old is not None and stands and _flips(old.standing, verdict)
    first = verdict.evidence[0] if verdict.evidence else None
    return verdict.model_dump(mode="json", include=set(_FIELDS)) | {
        "verdict_id": verdict_id,
        "claim_id": claim["claim_id"],
        "brief_id": claim["brief_id"],
        "revision": claim["revision"],
        "recorded_at": now(),
        "previous_status": old.standing.status if old else None,
        "flipped": is_flip and not (reworded or is_correction),
        "corrected_by": __version__ if is_correction and old and stands else None,
        "locator": first.locator if first else None,
        "quote": first.quote if first else None,
    }


def _on_revised_papers(con: Connection, brief_id: str) -> set[str]:
    """The ids of the brief's claims whose paper got a later version since their verdict."""
    query = """
        select c.claim_id
        from claim_records c
        join verdict_records v on v.verdict_id = c.automatic_id
        join paper_records later on regexp_replace(c.source, 'v[0-9]+$', '') = 'arxiv:' || arxiv_id
        join paper_records earlier using (arxiv_id)
        where c.brief_id = ? and later.version > earlier.version and later.stored_at > v.recorded_at
    """
    return set(column(con, query, [brief_id]))


def _has_another_source(old: _ClaimRow, new: Claim) -> bool:
    """Whether a claim now rests on another work, so that the old verdict says nothing of it."""
    sources = filter(None, (old.row["source"], new.source))
    return len(set(map(work_of, sources))) > 1


def _is_correction(old: _ClaimRow, new: Claim, *, is_same_text: bool) -> bool:
    """Whether another release judges the same words, and has read nothing that was out of reach."""
    is_same_source = old.row["source"] in (new.source, None)
    is_same_claim = is_same_text or (is_same_source and old.row["sentence"] == new.sentence)
    before = old.automatic
    was_unread = before.status is Status.UNAVAILABLE or (
        before.provisional and _quotes_document(new) and not _quotes_document(before)
    )
    is_newly_read = is_same_source and was_unread
    return old.row["release"] != __version__ and is_same_claim and not is_newly_read


def store(con: Connection, brief_id: str, revision: Revision, claims: list[Claim]) -> list[str]:
    """Make these the brief's claims. Returns the ids of those that now stand at another status.

    Where a new release judges the same words on the same evidence, what differs is that release's
    correction: it flips nothing, and is not among the ids returned.
    """
    stored = _stored(con, brief_id)
    by_models = {id for id, old in stored.items() if old.automatic.decided_by.startswith("model:")}
    is_outdated = any(old.row["release"] != __version__ for old in stored.values())
    revised = _on_revised_papers(con, brief_id) if is_outdated or by_models else set()
    claim_rows = {claim_id: old.row | {"position": None} for claim_id, old in stored.items()}
    verdict_rows: list[Row] = []
    changed = []
    first_id = _next_id(con)
    for position, claim in enumerate(claims):
        old = stored.get(claim.id)
        row = claim_rows[claim.id] = claim_rows.get(claim.id, {}) | {
            "claim_id": claim.id,
            "brief_id": brief_id,
            "revision": revision.number,
            "position": position,
            "line": claim.mentions[0].line,
            "release": __version__,
            **claim.model_dump(
                mode="json", include={"kind", "text", "sentence", "mentions", "source", "fix"}
            ),
        }
        reworded, is_correction = False, revision.is_upgrade
        if old:
            reworded = not revision.is_same_text and old.row["sentence"] != claim.sentence
            is_correction = claim.id not in revised and _is_correction(
                old, claim, is_same_text=revision.is_same_text
            )
        if old and reworded and _rank(old.standing) == _PERSON:
            row["look_again"] = True
        is_recited = old and not revision.is_same_text and _has_another_source(old, claim)
        # A model's answer stands while no reader runs, but not on a text that has been replaced.
        is_stale = (
            old
            and claim.id in by_models
            and (claim.id in revised or _is_replaced(old.automatic, claim))
        )
        if old and not (reworded or is_recited or is_stale or _is_news(old.automatic, claim)):
            row["source"] = old.row["source"]
            if claim.status is not old.automatic.status and revision.is_same_text:
                row["fix"] = old.row["fix"]
            if claim.provisional and claim.status is not old.automatic.status:
                row["release"] = old.row["release"]
            continue
        verdict_id = first_id + len(verdict_rows)
        verdict_rows.append(
            _record(row, verdict_id, claim, old, reworded=reworded, is_correction=is_correction)
        )
        is_other_status = not (old and old.standing.status is claim.status)
        if row["verdict_id"] == verdict_id and is_other_status and not is_correction:
            changed.append(claim.id)
    insert(con, "verdict_records", verdict_rows)
    _replace(
        con, [row for key, row in claim_rows.items() if key in stored and row != stored[key].row]
    )
    insert(con, "claim_records", [row for key, row in claim_rows.items() if key not in stored])
    return changed


def append(con: Connection, claim_id: str, verdict: Verdict) -> bool:
    """Add a verdict to a stored claim. Returns whether it flipped the claim."""
    found = rows(con, "select brief_id from claim_records where claim_id = ?", [claim_id])
    if not found:
        raise InputError(f"no claim has the id {claim_id}")
    old = _stored(con, found[0]["brief_id"])[claim_id]
    claim = dict(old.row)
    record = _record(claim, _next_id(con), verdict, old)
    insert(con, "verdict_records", [record])
    _replace(con, [claim])
    return bool(record["flipped"])


def overruled(con: Connection, claim_id: str) -> tuple[int, Verdict]:
    """The verdict that would stand if no person had decided, and its id."""
    (row,) = _overruled(con, [claim_id])
    return row["verdict_id"], Verdict(**verdict_fields(row))


def _overruled(con: Connection, claim_ids: Sequence[str]) -> list[Row]:
    query = f"select * exclude (recorded_at) from verdict_records where claim_id {AMONG}"
    history = [
        (_rank(Verdict(**verdict_fields(row))), row["verdict_id"], row)
        for row in rows(con, query, [json_list(claim_ids)])
    ]
    highest = {row["claim_id"]: row for rank, _, row in sorted(history) if rank < _CARRIED}
    return list(highest.values())


def undecided(con: Connection, claim_ids: Sequence[str]) -> list[tuple[Row, Verdict, Verdict]]:
    """The claims that nobody has decided, each as its row, its standing verdict and its own.

    A claim's own verdict is the one that would stand without the rulings on other claims.
    """
    query = f"""
        select c.kind, c.text, c.sentence, c.line, v.* exclude (recorded_at)
        from claim_records c join verdict_records v using (verdict_id)
        where c.claim_id {AMONG} and v.rule <> ?
    """
    found = rows(con, query, [json_list(claim_ids), Rule.DECISION])
    beneath = _overruled(con, [row["claim_id"] for row in found if row["rule"] in _CARRIED_RULES])
    own = {row["claim_id"]: Verdict(**verdict_fields(row)) for row in beneath}
    standing = ((row, Verdict(**verdict_fields(row))) for row in found)
    return [(row, verdict, own.get(row["claim_id"], verdict)) for row, verdict in standing]


def carried(con: Connection) -> list[str]:
    """The ids of the claims on which a ruling from another claim stands."""
    query = """
        select claim_id from verdict_records semi join claim_records using (verdict_id)
        where rule in (?, ?)
    """
    return column(con, query, _CARRIED_RULES)


def carry(con: Connection, claim_id: str, verdict: Verdict) -> None:
    """Let a ruling from another claim stand, or else the claim's own verdict again."""
    if _rank(verdict) == _CARRIED:
        append(con, claim_id, verdict)
    else:
        _reinstate(con, claim_id)


def undo(con: Connection, claim_id: str, record: Verdict) -> None:
    """Let the overruled verdict stand again. `record` tells the history who did so."""
    append(con, claim_id, record)
    _reinstate(con, claim_id)


def _reinstate(con: Connection, claim_id: str) -> None:
    query = "update claim_records set verdict_id = ? where claim_id = ?"
    con.execute(query, [overruled(con, claim_id)[0], claim_id])


def stored_claims(con: Connection, brief_ids: Sequence[str]) -> dict[str, list[StoredClaim]]:
    """The claims that each of these briefs now holds. Those that someone decided come first."""
    query = f"""
        select brief_id, to_json({{
            id: claim_id, kind: kind, text: text, sentence: sentence, mentions: mentions
        }})
        from claim_records
        where position is not null and brief_id {AMONG}
        order by verdict_id = automatic_id, position
    """
    stored = defaultdict(list)
    for brief_id, claim in con.execute(query, [json_list(brief_ids)]).fetchall():
        stored[brief_id].append(StoredClaim.model_validate_json(claim))
    return dict(stored)


def _replace(con: Connection, claims: list[Row]) -> None:
    if claims:
        con.execute(
            f"delete from claim_records where brief_id = ? and claim_id {AMONG}",
            [claims[0]["brief_id"], json_list(claim["claim_id"] for claim in claims)],
        )
        insert(con, "claim_records", claims)
