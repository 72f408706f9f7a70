"""The page: one file that needs no other, or the desk's live form of the same."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from claimflow.identifiers import is_address
from claimflow.model import Action, BriefResult, Flag, QueueEntry
from claimflow.report import charts, jobs, labels, phrases
from claimflow.report.content import ReportContent
from claimflow.report.document import MarkedBrief
from claimflow.report.escape import printable, shorten
from claimflow.report.jobs import JobCard
from claimflow.report.triage import Triage
from claimflow.warehouse import briefs, flags
from claimflow.warehouse import jobs as stored_jobs
from claimflow.warehouse.database import Connection, now
from claimflow.warehouse.jobs import StoredJob
from claimflow.wording import plural

MOST_ENTRIES = 40
"""How many entries of the queue the overview shows. Each brief shows the whole of its own."""
BRIEFS_A_PAGE = 40


@dataclass(frozen=True)
class BriefPage:
    """All that the page shows of one brief."""

    triage: Triage
    document: MarkedBrief
    doubts: Mapping[str, str]
    """Each flag's own words, by its id."""
    jobs: Sequence[JobCard]

    @property
    def flags_by_part(self) -> dict[int, list[Flag]]:
        """The brief's flags, by the index of the part of the document at which each starts."""
        found = defaultdict(list)
        for flag in self.triage.brief.flags:
            found[self.document.index_of(flag.line)].append(flag)
        return found

    def jobs_of(self, claim_id: str) -> list[StoredJob]:
        return [j.stored for j in self.jobs if any(c.claim_id == claim_id for c, _ in j.claims)]


def render(con: Connection, content: ReportContent, *, live: bool = False, page: int = 0) -> str:
    """The report as HTML. If `live`, it has buttons, and links to a `page` of counted briefs."""
    shown = content.report.briefs
    brief_pages = [_brief_page(con, brief) for brief in shown]
    is_one_brief = len(shown) == 1 and not (content.others or content.job_ids)
    first = page * BRIEFS_A_PAGE
    others = content.others[first : first + BRIEFS_A_PAGE] if live else content.others
    return (
        _environment()
        .get_template("page.html.j2")
        .render(
            live=live,
            content=content,
            brief_pages=brief_pages,
            has_overview=not is_one_brief,
            others=others,
            next_page=page + 1 if live and content.others[first + BRIEFS_A_PAGE :] else None,
            queue=_queue(content),
            loose_jobs=[JobCard.read(con, job_id) for job_id in content.job_ids],
            made_at=now().strftime("%Y-%m-%d %H:%M UTC"),
        )
    )


def _queue(content: ReportContent) -> list[QueueEntry]:
    entries = content.queue or [entry for brief in content.report.briefs for entry in brief.queue]
    order = list(Action)
    return sorted((e for e in entries if e.subject != "file"), key=lambda e: order.index(e.action))


def _brief_page(con: Connection, brief: BriefResult) -> BriefPage:
    triage = Triage(brief)
    document = MarkedBrief.of(briefs.texts(con, [brief.id])[brief.id], brief.claims)
    extents = flags.extents(con, brief.id)
    job_ids = [
        *stored_jobs.claim_ids_by_job(con, brief.id),
        *(job_id for flag in triage.flags.values() for job_id in flag.jobs),
    ]
    return BriefPage(
        triage,
        document,
        {flag_id: document.quote(*lines) for flag_id, lines in extents.items()},
        [JobCard.read(con, job_id, brief.id) for job_id in dict.fromkeys(job_ids)],
    )


@cache
def _asset(name: str) -> str:
    return (files("claimflow.report") / "templates" / name).read_text(encoding="utf-8")


def content_policy() -> str:
    """The Content-Security-Policy: only the page's own script runs, and nothing else is loaded."""
    digest = base64.b64encode(hashlib.sha256(_asset("report.js").encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "connect-src 'self'; img-src data:; form-action 'none'; base-uri 'none'"
    )


def _address(source: str) -> str | None:
    if source.startswith("arxiv:"):
        return "https://arxiv.org/abs/" + source.removeprefix("arxiv:")
    return source if is_address(source) else None


def _finalize(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("claimflow.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(address=_address, name=lambda p: PurePath(p).name, shorten=shorten)
    environment.globals.update(
        charts=charts,
        jobs=jobs,
        labels=labels,
        phrases=phrases,
        plural=plural,
        MOST_ENTRIES=MOST_ENTRIES,
        policy=content_policy(),
        style=Markup(_asset("report.css")),
        script=Markup(_asset("report.js")),
    )
    return environment
