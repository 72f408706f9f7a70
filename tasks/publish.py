"""The last node of a run on briefs: its report, artifacts and events, and its outcome."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from claimflow.model import Action, BriefResult, ClaimKind, Grade, Problem, Report
from claimflow.orchestration import artifacts, events
from claimflow.orchestration.events import Event
from claimflow.orchestration.node import node
from claimflow.orchestration.outcome import Outcome, Tag
from claimflow.pipeline import unreadable
from claimflow.pipeline.context import RunContext
from claimflow.pipeline.intake import BriefQueue
from claimflow.pipeline.storing import RunSummary
from claimflow.report import labels, markdown
from claimflow.report.escape import shorten
from claimflow.report.triage import Triage
from claimflow.warehouse import results
from claimflow.warehouse.database import Warehouse
from claimflow.wording import first_few, plural

MOST_NAMES = 3
"""How many files are named in a run's name, and how many problems in its message."""
MOST_TAGS = 20
READ_AT_ONCE = 250


@dataclass
class Published:
    """What a run reported. All briefs are counted, but `report` holds them only if asked to."""

    report: Report
    problems: Sequence[Problem]
    """The problems that this run tells of: all of them, or only the new ones."""
    names: list[str] = field(default_factory=list)
    actions: Counter[Action] = field(default_factory=Counter)
    grades: Counter[tuple[Grade, ClaimKind]] = field(default_factory=Counter)

    def count(self, triage: Triage) -> None:
        self.names.append(triage.name)
        self.actions.update(triage.actions)
        self.grades.update(triage.grades)

    def outcome(self, verb: str) -> Outcome:
        if not (self.names or self.problems):
            return Outcome.idle(verb)
        names = [*self.names, *(PurePath(problem.path).name for problem in self.problems)]
        files = first_few([shorten(name, 50) for name in names], MOST_NAMES)
        found = labels.to_do(self.actions + Counter({Action.UNREADABLE: len(self.problems)}))
        sentences = [f"{p.path}: {p.reason.rstrip('.')}." for p in self.problems[:MOST_NAMES]]
        if self.names:
            tallies = "; ".join(map(str, labels.tallies(self.grades)))
            sentences.append(f"Checked {plural(len(self.names), 'brief')}; {tallies}.")
        tags = [*self._tags(), *names[:MOST_TAGS]]
        return Outcome(f"{verb} {files}: {found}", " ".join(sentences), tags, not self.names)

    def _tags(self) -> list[Tag]:
        grades = {grade for grade, _ in self.grades}
        applies = {
            Tag.UNREADABLE: self.problems,
            Tag.CONTRADICTED: Grade.WRONG in grades,
            Tag.NEEDS_A_PERSON: self.actions,
        }
        tags = [tag for tag, is_so in applies.items() if is_so]
        return tags or [Tag.CLEAN if Grade.CONFIRMED in grades else Tag.UNCONFIRMED]


@node("report")
def report(
    queue: BriefQueue,
    stored: RunSummary,
    context: RunContext,
    *,
    with_unchanged: bool = False,
    with_briefs: bool = True,
    only_news: bool = False,
    only_new_problems: bool = False,
) -> Published:
    """Leave the run's artifacts, announce its events, and return what was reported.

    With `only_news`, a brief whose artifact would stay as it is goes unmentioned.
    """
    settings, paths = context.settings, dict(stored.brief_ids)
    if with_unchanged:
        paths.update({brief_id: path for path, brief_id in queue.unchanged.items()})
    order = {path: position for position, path in enumerate(queue.as_given)}
    brief_ids = sorted(paths, key=lambda id: order.get(paths[id], 0))
    errors = [*queue.problems, *stored.problems]
    new_errors = unreadable.remember(queue, errors, Warehouse(settings.home))
    published = Published(
        Report(briefs=[], errors=errors), new_errors if only_new_problems else errors
    )
    news: list[Event] = []
    for brief in _read(settings.home, brief_ids):
        triage = Triage(brief)
        if artifacts.leave_brief(triage, if_changed=only_news) or not only_news:
            published.count(triage)
        news += _events(triage, stored.changed_claims)
        if with_briefs:
            as_given = queue.as_given.get(brief.path, brief.path)
            published.report.briefs.append(brief.model_copy(update={"path": as_given}))
    if published.problems:
        description = f"{plural(len(published.problems), 'file')} could not be read"
        artifacts.leave("unreadable-files", description, markdown.of_problems(published.problems))
    if published.names:
        artifacts.leave_jobs(settings)
    events.announce(news, settings)
    return published


def _read(home: Path, brief_ids: Sequence[str]) -> Iterator[BriefResult]:
    for at in range(0, len(brief_ids), READ_AT_ONCE):
        with Warehouse(home).read() as con:
            briefs = results.of_briefs(con, brief_ids[at : at + READ_AT_ONCE])
        yield from briefs


def _events(triage: Triage, changed: set[str]) -> Iterator[Event]:
    for claim in (claim for claim in triage.brief.claims if claim.id in changed):
        line = claim.mentions[0].line
        was = f" (was {claim.previous_status})" if claim.previous_status else ""
        text = f"{triage.name}:{line}: “{claim.text}” is {claim.status}{was}. {claim.reason}"
        yield from events.of_claim(
            claim.id, text, claim.status, flipped=bool(was), brief=triage.brief.path, line=line
        )
