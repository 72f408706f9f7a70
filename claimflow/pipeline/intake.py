"""Which files are briefs that need checking, and which stored brief each one is."""

import datetime as dt
import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from claimflow.briefs import extract, find_briefs, read_brief
from claimflow.defaults import BATCH_SIZE
from claimflow.errors import InputError
from claimflow.memory.records import BriefPlace
from claimflow.model import Problem, fingerprint, storable
from claimflow.names import squash
from claimflow.pipeline.batch import Batch
from claimflow.pipeline.context import RunContext
from claimflow.records import Brief, StoredClaim
from claimflow.warehouse import briefs as stored_briefs
from claimflow.warehouse import rulings
from claimflow.warehouse.briefs import StoredBrief
from claimflow.warehouse.database import Warehouse, now
from claimflow.warehouse.verdicts import stored_claims
from claimflow.wording import plural

log = logging.getLogger(__name__)

RuledOn = tuple[dt.datetime, list[str]]


@dataclass(frozen=True)
class PendingBrief:
    """A brief to check. `brief_id` is set where its text is already stored."""

    brief: Brief
    brief_id: str | None = None
    earlier: Sequence[StoredBrief] = ()
    """The briefs that stand, or first stood, at this path."""
    edited_from: StoredBrief | None = None
    """A brief of this file name and much the same text, whose own file has gone."""
    from_warehouse: bool = False
    is_living: bool = False
    first_checked_at: dt.datetime | None = None
    """When the stored brief was first checked. It is set together with `brief_id`."""
    stored_claims: dict[str, list[StoredClaim]] = field(default_factory=dict)
    """The stored claims of each of the `possible_ids`."""

    @property
    def possible_ids(self) -> list[str]:
        others = [*self.earlier, *filter(None, [self.edited_from])]
        return [self.brief_id] if self.brief_id else [old.brief_id for old in others]

    def identify(self, date: dt.date | None) -> str:
        """The id of the stored brief with this path and date, or else a new id.

        A living document is known by its path alone.
        """
        path = self.brief.path
        same: Iterator[str] = (
            old.brief_id
            for old in reversed(self.earlier)
            if old.path == path and (self.is_living or old.brief_date == date)
        )
        if self.edited_from and self.edited_from.brief_date == date:
            same = chain(same, [self.edited_from.brief_id])
        taken = {old.brief_id for old in self.earlier}
        fresh = (fingerprint(path, date, attempt) for attempt in count())
        return self.brief_id or next(same, None) or next(i for i in fresh if i not in taken)

    def place(self, date: dt.date | None, if_new: dt.datetime) -> BriefPlace:
        brief_id = self.identify(date)
        stored = (old.first_checked_at for old in self.earlier if old.brief_id == brief_id)
        since = self.first_checked_at or next(stored, if_new)
        return BriefPlace(brief_id, self.brief.path, date, since, self.is_living)

    @classmethod
    def again(cls, brief: Brief, old: StoredBrief, **fields: Any) -> "PendingBrief":
        """A stored brief that is to be checked again."""
        same = cls(brief, old.brief_id, is_living=old.living, first_checked_at=old.first_checked_at)
        return replace(same, **fields)


class BriefQueue:
    """The files of a run: those to check, those that are unchanged, and those that failed."""

    def __init__(self) -> None:
        self.pending: list[PendingBrief] = []
        self.as_given: dict[str, str] = {}
        self.unchanged: dict[str, str] = {}
        """Brief ids by path."""
        self.problems: list[Problem] = []

    def batches(self, size: int = BATCH_SIZE) -> list[Batch[PendingBrief]]:
        parts = (self.pending[at : at + size] for at in range(0, len(self.pending), size))
        return [Batch([a.brief.path for a in part], dict(enumerate(part))) for part in parts]


class _StoredBriefs:
    def __init__(self, stored: Iterable[StoredBrief], context: RunContext) -> None:
        self._context = context
        self.by_path: dict[str, list[StoredBrief]] = defaultdict(list)
        self._by_digest: dict[str, list[StoredBrief]] = defaultdict(list)
        self._by_name: dict[str, list[StoredBrief]] = defaultdict(list)
        for old in stored:
            self._by_name[os.path.basename(old.path)].append(old)
            self._by_digest[old.digest].append(old)
            for path in {old.path, old.first_path}:
                self.by_path[path].append(old)

    def take(self, brief: Brief) -> StoredBrief | None:
        """The stored brief with these very bytes, here or moved here. Each is given out once."""
        twins = self._by_digest[brief.digest]
        here = (old for old in self.by_path[brief.path] if old.path == brief.path and old in twins)
        found = next(here, None)
        if found is None and not any(old.path == brief.path for old in self.by_path[brief.path]):
            found = next(filter(self._has_left, twins), None)
        if found:
            twins.remove(found)
        return found

    def take_edited(self, brief: Brief) -> StoredBrief | None:
        """The stored brief that was corrected and filed here before any run saw either step."""
        namesakes = self._by_name[os.path.basename(brief.path)]
        gone = {old.brief_id: old for old in namesakes if not os.path.exists(old.path)}
        if not gone:
            return None
        with Warehouse(self._context.settings.home).read() as con:
            texts = stored_briefs.texts(con, list(gone))
        lines = set(brief.lines)
        for brief_id, text in texts.items():
            old = gone[brief_id]
            is_alike = len(lines.intersection(text.lines)) > len(lines) / 2
            if is_alike and old in self._by_digest[old.digest]:
                self._by_digest[old.digest].remove(old)
                return old
        return None

    def _has_left(self, old: StoredBrief) -> bool:
        try:
            there = read_brief(Path(old.path))
            same = there.digest == old.digest
            return not (same or extract(there, self._context.vocabulary).date == old.brief_date)
        except InputError:
            return not os.path.exists(old.path)


def _is_settled(
    old: StoredBrief, brief: Brief, ruled: Sequence[RuledOn], context: RunContext
) -> bool:
    """Whether checking again could find nothing new. Any brief may bear on a living document."""
    settings = context.settings
    if old.stamp != context.stamp or old.living:
        return False
    if context.notes.changed_at > old.checked_at.timestamp():
        return False
    if recent := [names for at, names in ruled if at > old.checked_at]:
        text = squash(" ".join(brief.lines))
        if any(not names or any(name in text for name in names) for names in recent):
            return False
    if settings.offline and settings.reader != "llm":
        return True
    return not old.unsettled and now() - old.checked_at < dt.timedelta(hours=settings.cache_hours)


def read_briefs(
    paths: Sequence[str], context: RunContext, *, again: bool = False, only_changed: bool = False
) -> BriefQueue:
    """Read the briefs under these paths, and sort out which need checking."""
    queue = BriefQueue()
    files, queue.problems = find_briefs([Path(path) for path in paths])
    with Warehouse(context.settings.home).read() as con:
        known = _StoredBriefs(stored_briefs.known(con), context)
        ruled = rulings.names_ruled_on(con)
        # The earlier brief may since have been corrected or forgotten.
        drifted = set() if again or only_changed else stored_briefs.with_drift(con)
    living = set(map(os.path.realpath, context.settings.living))
    for file in files:
        path = storable(os.path.abspath(file))
        if path in queue.as_given:
            continue
        queue.as_given[path] = storable(str(file))
        try:
            brief = read_brief(file).model_copy(update={"path": path})
        except InputError as error:
            queue.problems.append(Problem.of(str(file), error))
            continue
        old = known.take(brief)
        here = known.by_path[path]
        is_living = os.path.realpath(file) in living or any(b.living for b in (*here, old) if b)
        may_skip = old and not again and (old.path, old.living) == (path, is_living)
        may_skip = may_skip and old and old.brief_id not in drifted
        if old and may_skip and (only_changed or _is_settled(old, brief, ruled, context)):
            queue.unchanged[path] = old.brief_id
        elif old:
            queue.pending.append(PendingBrief.again(brief, old, is_living=is_living))
        else:
            queue.pending.append(PendingBrief(brief, None, here, is_living=is_living))
    queue.pending.sort(key=lambda one: one.is_living)
    # Only now, so that a file that was merely moved has had the first claim on its past.
    queue.pending = [
        one
        if one.brief_id or one.earlier
        else replace(one, edited_from=known.take_edited(one.brief))
        for one in queue.pending
    ]
    _attach_stored_claims(queue.pending, context)
    return queue


def stored_briefs_to_recheck(revised_papers: Sequence[str], context: RunContext) -> BriefQueue:
    """A queue of the stored texts of the briefs that `briefs.to_recheck` selects."""
    queue = BriefQueue()
    with Warehouse(context.settings.home).read() as con:
        ids = stored_briefs.to_recheck(con, context.settings.recheck_days, revised_papers)
        noted = set() if context.settings.notes else stored_briefs.with_notes(con) & set(ids)
        if noted:
            log.warning("%s left out, for want of --notes", plural(len(noted), "brief"))
        texts = stored_briefs.texts(con, [id for id in ids if id not in noted])
        known = {old.brief_id: old for old in stored_briefs.known(con)}
    queue.pending = [
        PendingBrief.again(brief, known[id], from_warehouse=True) for id, brief in texts.items()
    ]
    _attach_stored_claims(queue.pending, context)
    return queue


def _attach_stored_claims(pending: Sequence[PendingBrief], context: RunContext) -> None:
    if ids := [brief_id for one in pending for brief_id in one.possible_ids]:
        with Warehouse(context.settings.home).read() as con:
            stored = stored_claims(con, ids)
        for one in pending:
            one.stored_claims.update({id: stored[id] for id in one.possible_ids if id in stored})
