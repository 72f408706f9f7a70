"""Reading the queue, and where each brief stands."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from claimflow.model import Action, ClaimKind, Grade, QueueEntry
from claimflow.warehouse.database import AMONG, Connection, json_list, rows


@dataclass(frozen=True)
class BriefSummary:
    """A brief by its counts alone."""

    id: str
    path: str
    title: str
    date: dt.date | None
    grades: Counter[tuple[Grade, ClaimKind]] = field(default_factory=Counter)
    actions: Counter[Action] = field(default_factory=Counter)


def entries(con: Connection, brief_ids: Sequence[str] | None = None) -> list[QueueEntry]:
    """The queue's entries for these briefs, or else all of them."""
    query = f"select {', '.join(QueueEntry.model_fields)} from queue"
    if brief_ids is None:
        return [QueueEntry(**row) for row in rows(con, query)]
    found = rows(con, f"{query} where brief_id {AMONG} order by position", [json_list(brief_ids)])
    return [QueueEntry(**row) for row in found]


def summaries(
    con: Connection, brief_ids: Sequence[str], queue: Sequence[QueueEntry]
) -> list[BriefSummary]:
    """A summary of each brief, in the order given. `queue` holds at least their entries."""
    ids = [json_list(brief_ids)]
    query = "select brief_id as id, path, title, brief_date as date from brief_records"
    found = {
        row["id"]: BriefSummary(**row) for row in rows(con, f"{query} where brief_id {AMONG}", ids)
    }
    query = (
        f"select brief_id, grade, kind, count(*) from grades where brief_id {AMONG} group by all"
    )
    for brief_id, grade, kind, count in con.execute(query, ids).fetchall():
        found[brief_id].grades[Grade(grade), ClaimKind(kind)] = count
    for entry in queue:
        if entry.brief_id in found:
            found[entry.brief_id].actions[entry.action] += 1
    return [found[brief_id] for brief_id in brief_ids]
