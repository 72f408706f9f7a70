"""Which files are briefs that need checking, and which stored brief each one is."""

import datetime as dt
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path

from claimflow.briefs import extract, find_briefs, read_brief
from claimflow.errors import InputError
from claimflow.model import Brief, Problem, fingerprint, storable
from claimflow.orchestration.node import log_step, node
from claimflow.pipeline.context import RunContext
from claimflow.tasks.batch import Batch, label_of
from claimflow.warehouse import briefs as stored_briefs
from claimflow.warehouse.briefs import StoredBrief
from claimflow.warehouse.database import Warehouse, now
from claimflow.warehouse.verdicts import decided_claims

BATCH_SIZE = 50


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
    decided: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """From `verdicts.decided_claims`."""

    def identify(self, date: dt.date | None) -> str:
        """A brief is its path and its date."""
        path = self.brief.path
        same: Iterator[str] = (
            old.brief_id for old in self.earlier if (old.path, old.brief_date) == (path, date)
        )
        if self.edited_from and self.edited_from.brief_date == date:
            same = chain(same, [self.edited_from.brief_id])
        taken = {old.brief_id for old in self.earlier}
        fresh = (fingerprint(path, date, attempt) for attempt in count())
        return self.brief_id or next(same, None) or next(i for i in fresh if i not in taken)


class BriefQueue:
    def __init__(self) -> None:
        self.arrivals: list[PendingBrief] = []
        self.as_given: dict[str, str] = {}
        self.unchanged: dict[str, str] = {}
        """Brief ids by path."""
        self.problems: list[Problem] = []

    @property
    def label(self) -> str:
        return label_of([arrival.brief.path for arrival in self.arrivals])

    def batches(self, size: int = BATCH_SIZE) -> list[Batch[PendingBrief]]:
        parts = (self.arrivals[at : at + size] for at in range(0, len(self.arrivals), size))
        return [Batch([a.brief.path for a in part], dict(enumerate(part))) for part in parts]


class _Known:
    def __init__(self, stored: Iterable[StoredBrief], context: RunContext) -> None:
        self._tools = context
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
        with Warehouse(self._tools.settings.home).read() as con:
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
            return not (same or extract(there, self._tools.vocabulary).date == old.brief_date)
        except InputError:
            return not os.path.exists(old.path)


def _is_settled(old: StoredBrief, context: RunContext) -> bool:
    """Whether checking again could find nothing new."""
    settings = context.settings
    if old.stamp != context.stamp:
        return False
    if settings.offline and settings.reader != "llm":
        return True
    return not old.unsettled and now() - old.checked_at < dt.timedelta(hours=settings.cache_hours)


@node("read briefs")
def read_briefs(
    paths: Sequence[str], context: RunContext, *, again: bool = False, only_changed: bool = False
) -> BriefQueue:
    intake = BriefQueue()
    files, intake.problems = find_briefs([Path(path) for path in paths])
    with Warehouse(context.settings.home).read() as con:
        known = _Known(stored_briefs.known(con), context)
        decided = decided_claims(con)
    for file in files:
        path = storable(os.path.abspath(file))
        if path in intake.as_given:
            continue
        intake.as_given[path] = storable(str(file))
        try:
            brief = read_brief(file).model_copy(update={"path": path})
        except InputError as error:
            intake.problems.append(Problem.of(str(file), error))
            continue
        old = known.take(brief)
        if old and old.path == path and not again and (only_changed or _is_settled(old, context)):
            intake.unchanged[path] = old.brief_id
        elif old:
            intake.arrivals.append(PendingBrief(brief, old.brief_id, decided=decided))
        else:
            intake.arrivals.append(PendingBrief(brief, None, known.by_path[path], decided=decided))
    # Only now, so that a file that was merely moved has had the first claim on its past.
    intake.arrivals = [
        one
        if one.brief_id or one.earlier
        else replace(one, edited_from=known.take_edited(one.brief))
        for one in intake.arrivals
    ]
    log_step(
        "%d to check, %d unchanged, %d unreadable",
        *map(len, (intake.arrivals, intake.unchanged, intake.problems)),
    )
    return intake


@node("take a batch")
def take_batch(batch: Batch[PendingBrief], intake: BriefQueue) -> Batch[PendingBrief]:
    """Prefect draws an edge only from a task's result, and a batch is just a part of one."""
    log_step("%d of %d briefs", len(batch.paths), len(intake.arrivals))
    return batch
