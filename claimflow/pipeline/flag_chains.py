"""Keeping the links between sightings, and the ids of their chains, true as briefs arrive.

Only the stretch of a series that a brief can affect is read, so a store costs the same however
long the series is. A whole chain is read only when it may have come apart.
"""

import heapq
from collections.abc import Mapping, Sequence
from functools import lru_cache

from claimflow.flags.chains import WINDOW, FlagLink, SeriesEntry, components, link
from claimflow.flags.records import FlagSignature
from claimflow.warehouse import sightings as stored
from claimflow.warehouse.database import Connection

AHEAD = WINDOW + 3
"""How many briefs one stretch relinks. A late brief mostly changes the next one or two."""

parse_signature = lru_cache(maxsize=4096)(FlagSignature.model_validate_json)


class Relinking:
    """The changes that one brief causes, held in memory until `save`.

    `former` gives what each sighting of the brief's last revision followed.
    """

    def __init__(
        self, con: Connection, brief_id: str, entry: SeriesEntry, former: Mapping[str, str | None]
    ) -> None:
        self._con = con
        self._entry = entry
        self._entries = {brief_id: entry}
        self._stored = dict(former)

    def relink(self, series: str) -> None:
        """Link the brief and those after it again, for as long as that changes anything."""
        starts = [self._entry.position]
        done: set[str] = set()
        while starts:
            start = heapq.heappop(starts)
            if start not in done:
                done.add(start)
                for position in self._replay(series, start):
                    heapq.heappush(starts, position)

    def _replay(self, series: str, start: str) -> list[str]:
        """Link the stretch of briefs from `start` on. Returns the positions at which to go on."""
        near = self._load(stored.around(self._con, series, start, WINDOW, AHEAD))
        first = sum(entry.position < start for entry in near)
        known = self._cited_before(series, near, first) + near
        unsettled = []
        for index, entry in enumerate(near[first:], len(known) - len(near) + first):
            edge = max(len(known) - len(near), index - WINDOW)
            changed = link(entry, known[edge:index], known[:edge])
            if changed and index + WINDOW >= len(known):
                unsettled.append(entry.position)
        if len(near) - first < AHEAD:
            return []
        if start != self._entry.position:
            return unsettled[-1:]
        citing = stored.citing(self._con, series, near[-1].position, self._entry.date)
        return unsettled[-1:] + citing

    def _cited_before(
        self, series: str, near: Sequence[SeriesEntry], first: int
    ) -> list[SeriesEntry]:
        if first < WINDOW or (oldest := near[0].date) is None:
            return []
        carries = (each.trace.carry for entry in near[first:] for each in entry.links)
        dates = sorted({c.date for c in carries if c and c.label and c.date and c.date <= oldest})
        cited = self._load(stored.of_dates(self._con, series, dates)) if dates else []
        return [entry for entry in cited if entry.position < near[0].position]

    def _load(self, found: Sequence[stored.LinkRow]) -> list[SeriesEntry]:
        fresh: dict[str, SeriesEntry] = {}
        for brief_id, position, date, sighting_id, trace, follows, flag_id in found:
            if brief_id not in self._entries:
                entry = fresh.setdefault(brief_id, SeriesEntry(position, date))
                if sighting_id:
                    entry.links.append(
                        FlagLink(sighting_id, parse_signature(trace), follows, flag_id)
                    )
                    self._stored[sighting_id] = follows
        self._entries |= fresh
        return [self._entries[brief_id] for brief_id in dict.fromkeys(row[0] for row in found)]

    @property
    def _links(self) -> list[FlagLink]:
        entries = sorted(self._entries.values(), key=lambda entry: entry.position)
        return [each for entry in entries for each in entry.links]

    def save(self) -> None:
        """Store the other briefs' links, and give each of this brief's sightings a flag id."""
        own = set(self._entry.links)
        moved = {
            each.id: each.follows
            for each in self._links
            if each not in own and each.follows != self._stored[each.id]
        }
        stored.update(self._con, "follows", moved)
        self._merge()

    def _merge(self) -> None:
        """Give the chains that are now linked one flag id: that of the chain that starts first."""
        links = self._links
        chain = components(
            (each.id, other)
            for each in links
            for other in (each.follows, each.flag_id, each.id)
            if other
        )
        names: dict[str, str] = {}
        for each in links:
            if each.flag_id:
                names.setdefault(chain[each.id], each.flag_id)
        aliases: dict[str, str] = {}
        for each in links:
            name = names.setdefault(chain[each.id], each.id)
            if each.flag_id not in (None, name):
                aliases[str(each.flag_id)] = name
            each.flag_id = name
        stored.merge_flags(self._con, aliases)

    def split(self) -> None:
        """Part the chains that lost a link. The brief's own rows must be stored by now."""
        links = {each.id: each for each in self._links}
        chain = components((each.id, each.follows or each.id) for each in links.values())
        parted = {
            links[end].flag_id
            for child, parent in self._stored.items()
            if parent and (child not in links or chain[child] != chain.get(parent))
            for end in (child, parent)
            if end in links
        }
        for flag_id in sorted(filter(None, parted)):
            for sighting_id, name in _part(self._con, flag_id).items():
                if sighting_id in links:
                    links[sighting_id].flag_id = name


def _part(con: Connection, flag_id: str) -> dict[str, str]:
    """Give each piece of a chain an id of its own. Returns the sightings whose id changed.

    An id goes with the sighting that it was made from, so a merge that is undone gives each
    flag its old id, and with it its decisions and jobs.
    """
    follows = stored.chain(con, flag_id)
    piece = components((child, parent or child) for child, parent in follows.items())
    if len(set(piece.values())) < 2:
        return {}
    aliases = stored.aliases(con, flag_id)
    names = {piece.get(flag_id, piece[next(iter(follows))]): flag_id}
    for candidate in (*filter(piece.__contains__, aliases), *follows):
        names.setdefault(piece[candidate], candidate)
    renamed = {each: names[piece[each]] for each in follows if names[piece[each]] != flag_id}
    stored.update(con, "flag_id", renamed)
    stored.replace_aliases(con, flag_id, {alias: renamed.get(alias, flag_id) for alias in aliases})
    return renamed
