"""Which stored briefs a report shows in full, and what it must still say of the others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from claimflow.defaults import MOST_BRIEFS
from claimflow.errors import InputError
from claimflow.model import Action, ClaimKind, Grade, Problem, QueueEntry, Report
from claimflow.report import labels
from claimflow.report.triage import Triage
from claimflow.warehouse import briefs, jobs, problems, queue, results
from claimflow.warehouse.database import Connection
from claimflow.warehouse.queue import BriefSummary
from claimflow.wording import plural


@dataclass(frozen=True)
class ReportContent:
    report: Report
    others: Sequence[BriefSummary] = ()
    """Briefs that are only counted."""
    queue: Sequence[QueueEntry] = ()
    """The whole queue, where the report is about the whole warehouse."""
    job_ids: Sequence[str] = ()
    """Jobs that no brief gave rise to."""

    def totals(self) -> tuple[Counter[Action], Counter[tuple[Grade, ClaimKind]]]:
        actions = Counter(e.action for e in self.queue if e.subject == "job" and not e.brief_id)
        actions[Action.UNREADABLE] = len(self.report.errors)
        grades: Counter[tuple[Grade, ClaimKind]] = Counter()
        counted: list[Triage | BriefSummary] = [*map(Triage, self.report.briefs), *self.others]
        for one in counted:
            actions.update(one.actions)
            grades.update(one.grades)
        return actions, grades

    def left_out(self) -> list[str]:
        """A line for each brief that is only counted, and for each job that waits outside them."""
        lines = [
            f"{brief.path} ({brief.date or 'undated'}): {labels.to_do(brief.actions)}"
            for brief in self.others[:MOST_BRIEFS]
        ]
        if rest := self.others[MOST_BRIEFS:]:
            actions: Counter[Action] = sum((brief.actions for brief in rest), Counter())
            lines.append(f"{plural(len(rest), 'more brief')}: {labels.to_do(actions)}")
        loose = (entry for entry in self.queue if entry.subject == "job" and not entry.brief_id)
        return lines + [f"job {entry.id} to approve: {entry.text}" for entry in loose]


def of_paths(con: Connection, paths: Sequence[Path]) -> ReportContent:
    """All that is stored of these files and folders."""
    unread = problems.current(con)
    errors = [one for path in paths for one in unread if briefs.is_under(one.path, path)]
    shown = results.of_briefs(con, ids_under(con, paths, errors))
    return ReportContent(Report(briefs=shown, errors=list(dict.fromkeys(errors))))


def ids_under(con: Connection, paths: Sequence[Path], unread: Sequence[Problem] = ()) -> list[str]:
    """The ids of the briefs stored for these paths. Each must hold a brief or an `unread` file."""
    brief_ids = []
    for path in paths:
        found = [old.brief_id for old in briefs.under(con, path)]
        if not (found or any(briefs.is_under(one.path, path) for one in unread)):
            raise InputError(f"{path}: nothing is stored for it; run claimflow verify first")
        brief_ids += found
    return list(dict.fromkeys(brief_ids))


def of_news(con: Connection, days: int = 1, most: int = MOST_BRIEFS) -> ReportContent:
    """A report that shows the briefs with a new verdict or changed evidence, and counts others."""
    waiting = queue.entries(con)
    changed = [entry.brief_id for entry in waiting if entry.action is Action.LOOK_AGAIN]
    news = list(dict.fromkeys(filter(None, [*briefs.with_news(con, days), *changed])))
    everything = list(dict.fromkeys(filter(None, [*news, *(e.brief_id for e in waiting)])))
    shown = news[:most]
    return _of_warehouse(con, shown, everything[len(shown) :], waiting)


def of_all(con: Connection) -> ReportContent:
    """A report that counts every brief, and shows none in full."""
    return _of_warehouse(con, [], briefs.latest_first(con), queue.entries(con))


def _of_warehouse(
    con: Connection, shown: Sequence[str], counted: Sequence[str], waiting: Sequence[QueueEntry]
) -> ReportContent:
    report = Report(
        briefs=results.of_briefs(con, shown) if shown else [], errors=problems.current(con)
    )
    return ReportContent(
        report, queue.summaries(con, counted, waiting), waiting, jobs.without_brief(con)
    )
