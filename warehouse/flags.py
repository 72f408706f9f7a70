"""Reading flags, and adding to them what a person decided or a job measured."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter

from claimflow.model import Evidence, Flag, FlagState
from claimflow.warehouse.database import AMONG, Connection, Row, insert, json_list, now, rows

LABELS_IN_A_REPORT = 30
"""A brief's report shows this many of a flag's latest labels; the `flags` view has them all."""

_FLAGS = "select * exclude (decided_at), strftime(decided_at, '%Y-%m-%d') as decided_on from flags"
_ORDER = """
    order by look_again desc, list_position(['open', 'dropped', 'resolved'], state),
        age_days desc nulls last, last_seen desc, brief, line
"""


def current(con: Connection) -> list[Flag]:
    """Every flag: those to look at again, then the open ones, the oldest first."""
    return [_flag(row) for row in rows(con, _FLAGS + _ORDER)]


def of_briefs(
    con: Connection, brief_ids: Sequence[str]
) -> dict[str, tuple[list[Flag], list[Flag]]]:
    """For each brief, its flags as it shows them, and the flags that it is the first to omit."""
    result: dict[str, tuple[list[Flag], list[Flag]]] = {each: ([], []) for each in brief_ids}
    ids = [json_list(result)]
    concerned = rows(
        con,
        f"{_FLAGS} where dropped_by {AMONG} "
        f"or flag_id in (select flag_id from sighting_records where brief_id {AMONG}) "
        "order by line",
        ids * 2,
    )
    flags = {row["flag_id"]: row for row in concerned}
    days = {flag_id: sorted(row["labels"].items()) for flag_id, row in flags.items()}
    for row in concerned:
        if row["dropped_by"] in result:
            result[row["dropped_by"]][1].append(_flag(row))
    shown = (
        f"select * exclude (stored_at) from flag_history where brief_id {AMONG} order by ordinal"
    )
    for row in rows(con, shown, ids) if flags else []:
        flag = flags[row["flag_id"]]
        is_latest = (flag["brief_id"], flag["line"]) == (row["brief_id"], row["line"])
        then = {} if is_latest else _as_of(row, flag)
        labels = _labels_until(days[row["flag_id"]], str(row["brief_date"] or "undated"))
        result[row["brief_id"]][0].append(_flag(flag | then | {"labels": labels}))
    return result


def extents(con: Connection, brief_id: str) -> dict[str, tuple[int, int]]:
    """The first and last line of each flag in a brief."""
    query = "select flag_id, line, last_line from sighting_records where brief_id = ?"
    found = con.execute(query, [brief_id]).fetchall()
    return {flag_id: (first, last or first) for flag_id, first, last in found}


def _labels_until(labels: list[tuple[str, str]], day: str) -> dict[str, str]:
    """The last `LABELS_IN_A_REPORT` labels up to and including `day`. `labels` is sorted by day."""
    end = bisect_right(labels, day, key=itemgetter(0))
    return dict(labels[max(0, end - LABELS_IN_A_REPORT) : end])


def _as_of(sighting: Row, flag: Row) -> Row:
    date, first_seen = sighting["brief_date"], flag["first_seen"]
    return sighting | {
        "finding": " ".join(filter(None, (sighting["finding"], flag["measured"]))),
        "age_days": (date - first_seen).days if date and first_seen else None,
    }


def _flag(row: Row) -> Flag:
    evidence = [row["evidence"], *(row["measured_evidence"] or [])]
    fields = {name: row[name] for name in Flag.model_fields if name in row}
    return Flag.model_validate(
        fields
        | {
            "id": row["flag_id"],
            "labels": dict(sorted(row["labels"].items())),
            "evidence": [each for part in evidence for each in json.loads(part)],
            "table": json.loads(row["grid"] or "null"),
            "decision": _decision(row),
        }
    )


def _decision(row: Row) -> str | None:
    if row["decided_by"] is None:
        return None
    decided = f"{row['state']}, by {row['decided_by']} on {row['decided_on']}"
    return f"{decided}: {row['decision_note']}" if row["decision_note"] else decided


def resolve(con: Connection, flag_id: str) -> str | None:
    """The present id of the flag that has this id or alias, or None if there is no such flag."""
    found = rows(
        con,
        "select flag_id from sighting_records where flag_id in "
        "(select $1 union all select flag_id from flag_aliases where alias = $1) limit 1",
        [flag_id],
    )
    return found[0]["flag_id"] if found else None


def decide(con: Connection, flag_id: str, state: FlagState, author: str, note: str) -> None:
    """Record a person's decision on a current flag, with the facts on which it was made."""
    (row,) = rows(con, f"{_FLAGS} where flag_id = ?", [flag_id])
    grounds = {name: row[name] for name in ("flag_id", "state_in_briefs", "finding", "facts")}
    decision = {"state": state, "author": author, "note": note, "decided_at": now()}
    insert(con, "flag_decision_records", [grounds | decision])


def undo(con: Connection, flag_id: str, author: str) -> None:
    """Undo the decision on a flag, by adding a blank one.

    The latest record counts, and one that was made on no state of the briefs never applies.
    """
    blank = {"state": "", "note": "", "state_in_briefs": "", "finding": "", "facts": []}
    record = blank | {"flag_id": flag_id, "author": author, "decided_at": now()}
    insert(con, "flag_decision_records", [record])


def add_measured_finding(
    con: Connection, flag_id: str, job_id: str, text: str, evidence: Sequence[Evidence]
) -> None:
    """Add what a job measured to the flag's finding, in place of what that job said before."""
    present = resolve(con, flag_id) or flag_id
    con.execute(
        "delete from flag_measurement_records where job_id = $1 and "
        "(flag_id = $2 or flag_id in (select alias from flag_aliases where flag_id = $2))",
        [job_id, present],
    )
    record = {"flag_id": present, "job_id": job_id, "text": text, "added_at": now()}
    record["evidence"] = [each.model_dump(mode="json") for each in evidence]
    insert(con, "flag_measurement_records", [record])
