"""Storing the doubts of one brief."""

import json
from collections.abc import Sequence
from itertools import count

from claimflow.flags.chains import Edition, Link, revise
from claimflow.flags.kinds.single_source import EarlierOrigin, with_earlier
from claimflow.flags.records import Sighting
from claimflow.flags.series import series_of
from claimflow.model import fingerprint
from claimflow.settings import Settings
from claimflow.warehouse.chains import Relinking, parse_trace
from claimflow.warehouse.database import Connection, Row, insert, now, rows

_FINDING = ("thin", "outcome", "finding", "next_step", "evidence", "grid", "not_looked_up", "facts")


def store(
    con: Connection, brief_id: str, sightings: Sequence[Sighting], settings: Settings
) -> list[str]:
    """Replace the brief's doubts, and return the id of each one's flag.

    A brief without doubts is stored too: it is what drops the flags of the brief before.
    """
    place, former_series = _place(con, brief_id, settings)
    old = _take_out(con, brief_id) if former_series else {}
    sightings = [_with_earlier_origins(con, place, sighting) for sighting in sightings]
    links = _links(brief_id, sightings, old)

    relinking = Relinking(
        con,
        brief_id,
        Edition(place["position"], place["brief_date"], links),
        {sighting_id: row["follows"] for sighting_id, row in old.items()},
    )
    for series in dict.fromkeys(filter(None, (former_series, place["series"]))):
        relinking.relink(series)
    relinking.save()
    records = [
        _record(sighting, link, old.get(link.id)) | {"brief_id": brief_id, "ordinal": ordinal}
        for ordinal, (sighting, link) in enumerate(zip(sightings, links, strict=True))
    ]
    insert(con, "sighting_records", records)
    relinking.split()
    return [str(link.flag_id) for link in links]


def _place(con: Connection, brief_id: str, settings: Settings) -> tuple[Row, str | None]:
    """Put the brief in its series. Also gives the series that it was in, if any.

    A file that is moved takes its series along, so an archived brief stays in it, and a renamed
    folder continues it.
    """
    (row,) = rows(
        con,
        "select b.path, b.first_path, b.brief_date, s.path as old_path, s.name, s.series "
        "from brief_records b left join edition_records s using (brief_id) where brief_id = ?",
        [brief_id],
    )
    name = series_of(row["path"], settings.series)
    place = {
        "brief_id": brief_id,
        "path": row["path"],
        "name": name,
        "series": row["series"],
        "position": f"{row['brief_date'] or ''} {row['first_path']} {brief_id}",
        "brief_date": row["brief_date"],
    }
    if (name, row["path"]) == (row["name"], row["old_path"]):
        return place, row["series"]
    if name != row["name"]:
        peers = rows(con, "select series from edition_records where name = ? limit 1", [name])
        moved = row["old_path"] not in (None, row["path"])
        place["series"] = peers[0]["series"] if peers else row["series"] if moved else name
    if row["series"]:
        con.execute("delete from edition_records where brief_id = ?", [brief_id])
    insert(con, "edition_records", [place])
    return place, row["series"]


def _take_out(con: Connection, brief_id: str) -> dict[str, Row]:
    old = rows(
        con,
        "select * replace (stored_at::varchar as stored_at) from sighting_records "
        "where brief_id = ? order by ordinal",
        [brief_id],
    )
    if old:
        con.execute("delete from sighting_records where brief_id = ?", [brief_id])
    return {row["sighting_id"]: row for row in old}


def _links(brief_id: str, sightings: Sequence[Sighting], old: dict[str, Row]) -> list[Link]:
    """A doubt that an edit has reworded or relabelled keeps its id."""
    revised = revise(
        [Link(sighting_id, parse_trace(row["trace"])) for sighting_id, row in old.items()],
        [sighting.trace for sighting in sightings],
    )
    taken = set(old)
    links = []
    for index, sighting in enumerate(sightings):
        if index in revised:
            links.append(Link(revised[index], sighting.trace, None, old[revised[index]]["flag_id"]))
            continue
        ids = (fingerprint("flag", brief_id, sighting.doubt.text, n) for n in count())
        links.append(Link(next(each for each in ids if each not in taken), sighting.trace))
        taken.add(links[-1].id)
    return links


def _with_earlier_origins(con: Connection, place: Row, sighting: Sighting) -> Sighting:
    provenance = sighting.provenance
    if provenance is None:
        return sighting
    found = con.execute(
        """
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
        """,
        [provenance.digits, place["position"]],
    ).fetchall()
    return with_earlier(sighting, [EarlierOrigin(*row) for row in found])


def _record(sighting: Sighting, link: Link, old: Row | None) -> Row:
    doubt, carry, provenance = sighting.doubt, sighting.trace.carry, sighting.provenance
    content = sighting.model_dump(mode="json", exclude={"doubt", "comparison", "provenance"})
    content["grid"] = content.pop("table")
    record = content | {
        "sighting_id": link.id,
        "flag_id": link.flag_id,
        "follows": link.follows,
        "label": doubt.label,
        "line": doubt.line,
        "title": doubt.title,
        "digest": fingerprint(doubt.text),
        "cited_date": carry and carry.date,
        "cited_label": carry and carry.label,
        "figure": provenance and provenance.digits,
        "origins": provenance.origins if provenance else [],
        "replaced_finding": old and old["replaced_finding"],
        "stored_at": old["stored_at"] if old else now(),
    }
    return record if old is None else record | _against(old, record)


def _against(old: Row, new: Row) -> Row:
    """A new fact changes the finding. An outage does not erase what an earlier run found."""
    if not set(new["facts"]) <= set(old["facts"]):
        return {"replaced_finding": old["finding"]} if old["finding"] != new["finding"] else {}
    if new["provisional"] and new["digest"] == old["digest"] and new["facts"] != old["facts"]:
        parsed = {name: json.loads(old[name] or "null") for name in ("evidence", "grid")}
        return {name: old[name] for name in _FINDING} | parsed
    return {}
