"""Linking the flags of one brief to those of the other briefs of its series."""

import json
from collections.abc import Sequence
from itertools import count

from claimflow.flags.chains import FlagLink, SeriesEntry, revise
from claimflow.flags.kinds.single_source import EarlierOrigin, with_earlier
from claimflow.flags.records import FlagOccurrence
from claimflow.flags.series import series_of
from claimflow.model import fingerprint
from claimflow.pipeline.flag_chains import Relinking, parse_signature
from claimflow.settings import Settings
from claimflow.warehouse import sightings as stored
from claimflow.warehouse.database import Connection, Row, now

_FINDING = ("thin", "outcome", "finding", "next_step", "evidence", "grid", "not_looked_up", "facts")


def link_flags(
    con: Connection, brief_id: str, occurrences: Sequence[FlagOccurrence], settings: Settings
) -> list[str]:
    """Replace the brief's doubts, and return the id of each one's flag.

    A brief without doubts is stored too: it is what drops the flags of the brief before.
    """
    return _link(con, brief_id, occurrences, *_place(con, brief_id, settings))


def unlink_flags(con: Connection, brief_id: str) -> None:
    """Link the rest of the series as if the brief had never been in it."""
    row = stored.place_of(con, brief_id)
    if row["series"]:
        place = _placed(row, brief_id) | {"name": "", "series": ""}
        stored.set_place(con, place)
        _link(con, brief_id, [], place, row["series"])


def _link(
    con: Connection,
    brief_id: str,
    occurrences: Sequence[FlagOccurrence],
    place: Row,
    former_series: str | None,
) -> list[str]:
    old = stored.take_out(con, brief_id) if former_series else {}
    occurrences = [_with_earlier_origins(con, place, occurrence) for occurrence in occurrences]
    links = _links(brief_id, occurrences, old)

    relinking = Relinking(
        con,
        brief_id,
        SeriesEntry(place["position"], place["brief_date"], links),
        {sighting_id: row["follows"] for sighting_id, row in old.items()},
    )
    for series in dict.fromkeys(filter(None, (former_series, place["series"]))):
        relinking.relink(series)
    relinking.save()
    records = [
        _record(occurrence, link, old.get(link.id)) | {"brief_id": brief_id, "ordinal": ordinal}
        for ordinal, (occurrence, link) in enumerate(zip(occurrences, links, strict=True))
    ]
    stored.add(con, records)
    relinking.split()
    return [str(link.flag_id) for link in links]


def _place(con: Connection, brief_id: str, settings: Settings) -> tuple[Row, str | None]:
    """Put the brief in its series. Returns its place, and the series that it was in, if any.

    A file that is moved takes its series along, so an archived brief stays in it, and a renamed
    folder continues it. A living document is a series of its own, so it drops no flag.
    """
    row = stored.place_of(con, brief_id)
    name = row["path"] if row["living"] else series_of(row["path"], settings.series)
    place = _placed(row, brief_id) | {"name": name, "series": row["series"]}
    if (name, row["path"]) == (row["name"], row["old_path"]) and not row["living"]:
        return place, row["series"]
    if name != row["name"]:
        moved = row["old_path"] not in (None, row["path"]) and not row["living"]
        place["series"] = stored.series_named(con, name) or (row["series"] if moved else name)
    stored.set_place(con, place)
    return place, row["series"]


def _placed(row: Row, brief_id: str) -> Row:
    return {
        "brief_id": brief_id,
        "path": row["path"],
        "position": f"{row['brief_date'] or ''} {row['first_path']} {brief_id}",
        "brief_date": row["brief_date"],
    }


def _links(
    brief_id: str, occurrences: Sequence[FlagOccurrence], old: dict[str, Row]
) -> list[FlagLink]:
    """A link for each doubt. A doubt that an edit has reworded or relabelled keeps its id."""
    revised = revise(
        [FlagLink(sighting_id, parse_signature(row["trace"])) for sighting_id, row in old.items()],
        [occurrence.trace for occurrence in occurrences],
    )
    taken = set(old)
    links = []
    for index, occurrence in enumerate(occurrences):
        if index in revised:
            links.append(
                FlagLink(revised[index], occurrence.trace, None, old[revised[index]]["flag_id"])
            )
            continue
        ids = (fingerprint("flag", brief_id, occurrence.doubt.text, n) for n in count())
        links.append(FlagLink(next(each for each in ids if each not in taken), occurrence.trace))
        taken.add(links[-1].id)
    return links


def _with_earlier_origins(
    con: Connection, place: Row, occurrence: FlagOccurrence
) -> FlagOccurrence:
    provenance = occurrence.provenance
    if provenance is None:
        return occurrence
    found = stored.earlier_origins(con, provenance.digits, place["position"])
    return with_earlier(occurrence, [EarlierOrigin(*row) for row in found])


def _record(occurrence: FlagOccurrence, link: FlagLink, old: Row | None) -> Row:
    doubt, carry, provenance = occurrence.doubt, occurrence.trace.carry, occurrence.provenance
    content = occurrence.model_dump(mode="json", exclude={"doubt", "comparison", "provenance"})
    content["grid"] = content.pop("table")
    record = content | {
        "sighting_id": link.id,
        "flag_id": link.flag_id,
        "follows": link.follows,
        "label": doubt.label,
        "last_line": doubt.last_line,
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
    return record if old is None else record | _from_old_row(old, record)


def _from_old_row(old: Row, new: Row) -> Row:
    """The fields of a sighting's new row that depend on its old row.

    With a new fact, a changed finding records the one that it replaces. After an outage, the old
    finding stays.
    """
    if not set(new["facts"]) <= set(old["facts"]):
        return {"replaced_finding": old["finding"]} if old["finding"] != new["finding"] else {}
    if new["provisional"] and new["digest"] == old["digest"] and new["facts"] != old["facts"]:
        parsed = {name: json.loads(old[name] or "null") for name in ("evidence", "grid")}
        return {name: old[name] for name in _FINDING} | parsed
    return {}
