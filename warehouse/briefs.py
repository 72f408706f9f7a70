"""Briefs and their revisions."""

import datetime as dt
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from claimflow import __version__
from claimflow.model import storable
from claimflow.records import Brief
from claimflow.rules import Rule
from claimflow.warehouse.database import AMONG, Connection, column, insert, json_list, now, rows


@dataclass(frozen=True)
class StoredBrief:
    brief_id: str
    path: str
    first_path: str
    brief_date: dt.date | None
    digest: str
    stamp: str
    unsettled: bool
    first_checked_at: dt.datetime
    checked_at: dt.datetime
    living: bool


class Revision(NamedTuple):
    number: int
    is_same_text: bool
    is_upgrade: bool
    """Whether the text is unchanged, and another release checked it last."""


def known(con: Connection) -> list[StoredBrief]:
    columns = ", ".join(StoredBrief.__dataclass_fields__)
    query = f"select {columns} from brief_records order by first_checked_at, path"
    return [StoredBrief(**row) for row in rows(con, query)]


def store(
    con: Connection,
    brief_id: str,
    brief: Brief,
    *,
    title: str,
    date: dt.date | None,
    stamp: str,
    unsettled: bool,
    author: str | None = None,
    unread: Sequence[str] = (),
    living: bool = False,
) -> Revision:
    """Store a brief and return its revision, which is new if the file's bytes have changed."""
    old = next(
        iter(rows(con, "delete from brief_records where brief_id = ? returning *", [brief_id])),
        None,
    )
    record = old or {"first_path": brief.path, "first_checked_at": now(), "revision": 0}
    revision: int = record["revision"]
    is_same_text = record.get("digest") == brief.digest
    is_upgrade = is_same_text and record["release"] != __version__
    if not is_same_text:
        revision += 1
        text = {"digest": brief.digest, "text": "\n".join(brief.lines), "stored_at": now()}
        insert(con, "revision_records", [{"brief_id": brief_id, "revision": revision, **text}])
    else:
        # A later release may get more text out of the same Word file.
        con.execute(
            "update revision_records set text = $1 where brief_id = $2 and revision = $3 "
            "and text <> $1",
            ["\n".join(brief.lines), brief_id, revision],
        )
    record.update(
        brief_id=brief_id,
        path=brief.path,
        brief_date=date,
        title=title,
        revision=revision,
        digest=brief.digest,
        stamp=stamp,
        release=__version__,
        unsettled=unsettled,
        unread=list(unread),
        author=author,
        living=living,
        checked_at=now(),
    )
    insert(con, "brief_records", [record])
    return Revision(revision, is_same_text, is_upgrade)


def under(con: Connection, path: Path) -> list[StoredBrief]:
    """The briefs of this file or folder, also where it is reached through a link."""
    return [old for old in known(con) if is_under(old.path, path)]


def is_under(stored: str, path: Path) -> bool:
    """A stored path is not resolved, since a link such as `latest` may now lead elsewhere."""
    spellings = (os.path.abspath(path), os.path.realpath(path))
    return any(Path(stored).is_relative_to(storable(one)) for one in spellings)


def with_drift(con: Connection) -> set[str]:
    """The ids of the briefs in which a figure stands as differing from an earlier brief's."""
    query = """
        select brief_id from verdict_records semi join (
            from claim_records where position is not null
        ) using (verdict_id) where rule = ?
    """
    return set(column(con, query, [Rule.FIGURE_DRIFTED]))


def with_notes(con: Connection) -> set[str]:
    """The ids of the briefs in which a verdict quotes a local note."""
    query = """
        select c.brief_id from claim_records c join verdict_records v on v.verdict_id = automatic_id
        where position is not null and contains(v.evidence, '"note:')
    """
    return set(column(con, query))


def unsettle(con: Connection, brief_ids: Sequence[str]) -> None:
    """Have the next run check these briefs again."""
    query = f"update brief_records set stamp = '' where brief_id {AMONG}"
    con.execute(query, [json_list(brief_ids)])


def delete(con: Connection, brief_id: str) -> None:
    claims = "claim_id in (select claim_id from claim_records where brief_id = ?)"
    for table in ("weighing", "condition"):
        con.execute(f"delete from {table}_records where {claims}", [brief_id])
    for table in ("signature", "verdict", "claim", "revision", "edition", "brief"):
        con.execute(f"delete from {table}_records where brief_id = ?", [brief_id])


def latest(con: Connection, brief_id: str) -> tuple[str, str] | None:
    """The digest and the path of the brief's latest text, if it is stored."""
    query = "select digest, path from brief_records where brief_id = ?"
    return con.execute(query, [brief_id]).fetchone()


def texts(con: Connection, brief_ids: Sequence[str]) -> dict[str, Brief]:
    """The text of each brief's latest revision, by id, whatever has since become of its file."""
    found = rows(
        con,
        f"""
        select brief_id, path, b.digest, text, coalesce(unread, []) as unread
        from brief_records b join revision_records using (brief_id, revision)
        where brief_id {AMONG}
        order by brief_date, path
        """,
        [json_list(brief_ids)],
    )
    return {
        row["brief_id"]: Brief(
            path=row["path"],
            digest=row["digest"],
            lines=row["text"].split("\n"),
            unread=row["unread"],
        )
        for row in found
    }


def to_recheck(con: Connection, days: int, revised_papers: Sequence[str]) -> list[str]:
    """The ids of the briefs to check again.

    They are the recent ones with something unread or an open flag, and any that cites a revised
    paper, was judged by another release, or was marked by `unsettle`.
    """
    found = rows(
        con,
        """
        select brief_id from brief_records
        where first_checked_at > $1
          and (unsettled or path in (select brief from flags where state = 'open'))
           or release <> $2 or stamp = ''
        union
        select brief_id from claim_records where position is not null and release <> $2
        union
        select brief_id from verdicts where arxiv_id in (select unnest($3::varchar[]))
        """,
        [now() - dt.timedelta(days=days), __version__, list(revised_papers)],
    )
    return [row["brief_id"] for row in found]


def latest_first(con: Connection) -> list[str]:
    query = "select brief_id from brief_records order by brief_date desc nulls last, path"
    return column(con, query)


def with_news(con: Connection, days: int) -> list[str]:
    """The ids of the briefs that got a verdict in the last `days`, or else of the latest brief.

    Those with a flip come first, and then those with a contradiction.
    """
    found = rows(
        con,
        """
        with news as (
            select brief_id, bool_or(flipped) as flipped from verdict_records
            where recorded_at > ? group by brief_id
        )
        select brief_id from brief_records join news using (brief_id)
        order by flipped desc, brief_id in (select brief_id from grades where grade = 'wrong') desc,
            brief_date desc nulls last, path
        """,
        [now() - dt.timedelta(days=days)],
    )
    return [row["brief_id"] for row in found] or latest_first(con)[:1]
