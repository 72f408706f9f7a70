"""The flags as each brief states them, their links, and the order of briefs in their series."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from claimflow.warehouse.database import Connection, Row, column, insert, json_list, rows

LinkRow = tuple[str, str, dt.date | None, str | None, str, str | None, str | None]
"""A brief's id, position and date; one of its sightings' id, trace, parent and flag, if any."""


def place_of(con: Connection, brief_id: str) -> Row:
    """Where the brief's file is, and where in which series the brief was put before, if at all."""
    query = """
        select b.path, b.first_path, b.brief_date, b.living, s.path as old_path, s.name, s.series
        from brief_records b left join edition_records s using (brief_id) where brief_id = ?
    """
    return rows(con, query, [brief_id])[0]


def series_named(con: Connection, name: str) -> str | None:
    found = rows(con, "select series from edition_records where name = ? limit 1", [name])
    return found[0]["series"] if found else None


def set_place(con: Connection, place: Row) -> None:
    con.execute("delete from edition_records where brief_id = ?", [place["brief_id"]])
    insert(con, "edition_records", [place])


def add(con: Connection, records: Sequence[Row]) -> None:
    insert(con, "sighting_records", records)


def take_out(con: Connection, brief_id: str) -> dict[str, Row]:
    """Delete a brief's sightings, and return their rows by id."""
    old = rows(
        con,
        "select * replace (stored_at::varchar as stored_at) from sighting_records "
        "where brief_id = ? order by ordinal",
        [brief_id],
    )
    if old:
        con.execute("delete from sighting_records where brief_id = ?", [brief_id])
    return {row["sighting_id"]: row for row in old}


def around(con: Connection, series: str, position: str, before: int, after: int) -> list[LinkRow]:
    """The links of `before` briefs of a series before a position, and of `after` from it on."""
    of_series = "from edition_records where series = $1"
    briefs = f"""
        ({of_series} and position < $2 order by position desc limit {before})
        union all ({of_series} and position >= $2 order by position limit {after})
    """
    return _links(con, briefs, series, position)


def of_dates(con: Connection, series: str, dates: Sequence[dt.date]) -> list[LinkRow]:
    briefs = "from edition_records where series = $1 and list_contains($2, brief_date)"
    return _links(con, briefs, series, dates)


def _links(con: Connection, briefs: str, *parameters: Any) -> list[LinkRow]:
    query = f"""
        select brief_id, position, brief_date, sighting_id, trace, follows, flag_id
        from ({briefs}) left join sighting_records using (brief_id) order by position, ordinal
    """
    return con.execute(query, parameters).fetchall()


def citing(con: Connection, series: str, after: str, date: dt.date | None) -> list[str]:
    """The positions of the later briefs that say that they carry a flag over from that day."""
    query = """
        select distinct position from sighting_records join edition_records using (brief_id)
        where series = ? and position > ? and cited_date = ? and cited_label is not null
    """
    return column(con, query, [series, after, date])


def earlier_origins(con: Connection, digits: str | None, position: str) -> list[tuple[Any, ...]]:
    """The sources to which earlier briefs gave these digits, each with a date and a sentence."""
    query = """
        select origin, min(brief_date), sentence
        from (
            select brief_id, source as origin, sentence from claim_records
            where contains(text, $1) and kind = 'number' and position is not null
            union all
            select brief_id, unnest(origins), title || ' ' || $1 from sighting_records
            where figure = $1
        )
        join edition_records using (brief_id)
        where origin is not null and position < $2
        group by all order by 2, 1, 3
    """
    return con.execute(query, [digits, position]).fetchall()


def chain(con: Connection, flag_id: str) -> dict[str, str | None]:
    """What each sighting of a flag follows, the earliest first."""
    query = """
        select sighting_id, follows from sighting_records join edition_records using (brief_id)
        where flag_id = ? order by position, ordinal
    """
    return dict(con.execute(query, [flag_id]).fetchall())


def update(
    con: Connection, column: Literal["follows", "flag_id"], values: Mapping[str, str | None]
) -> None:
    """Set a column for some sightings, by id."""
    if values:
        con.execute(
            f"update sighting_records set {column} = new.pair[2] "
            "from (select unnest(?::json::varchar[][]) as pair) new "
            "where sighting_id = new.pair[1]",
            [json_list(values.items())],
        )


def aliases(con: Connection, flag_id: str) -> list[str]:
    found = rows(con, "select alias from flag_aliases where flag_id = ? order by alias", [flag_id])
    return [row["alias"] for row in found]


def merge_flags(con: Connection, names: Mapping[str, str]) -> None:
    """Merge the flag of each key into the flag of its value, and keep the key as an alias."""
    for alias, name in names.items():
        for table in ("sighting_records", "flag_aliases"):
            con.execute(f"update {table} set flag_id = ? where flag_id = ?", [name, alias])
    _add_aliases(con, names)


def replace_aliases(con: Connection, flag_id: str, names: Mapping[str, str]) -> None:
    con.execute("delete from flag_aliases where flag_id = ?", [flag_id])
    _add_aliases(con, names)


def _add_aliases(con: Connection, names: Mapping[str, str]) -> None:
    insert(con, "flag_aliases", [{"alias": a, "flag_id": f} for a, f in names.items() if a != f])
