"""The nodes that publish the morning report and send its summary."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path, PurePath
from zoneinfo import ZoneInfo

from claimflow.errors import ClaimflowError, writing
from claimflow.orchestration import artifacts, notify
from claimflow.orchestration.node import node
from claimflow.report import content, html, labels, markdown
from claimflow.report.escape import shorten
from claimflow.settings import Settings
from claimflow.sources.cache import write_whole
from claimflow.warehouse import silence
from claimflow.warehouse.database import Warehouse
from claimflow.wording import plural

MOST_ENTRIES = 8
"""How many entries of the queue the summary lists."""


@dataclass(frozen=True)
class Morning:
    page: Path
    title: str
    summary: list[str]


@node("publish the report")
def publish(settings: Settings) -> Morning:
    day = dt.datetime.now(ZoneInfo(settings.timezone)).date()
    warehouse = Warehouse(settings.home)
    silence.apply(warehouse, settings.silence)
    with warehouse.read() as con:
        shown = content.of_news(con)
        text = html.render(con, shown)
    page = (settings.morning_folder or settings.home / "reports") / f"report-{day}.html"
    with writing(page, ClaimflowError):
        write_whole(page, text.encode(errors="replace"))
    actions, grades = shown.totals()
    title = f"morning report {day}: {labels.to_do(actions)}"
    artifacts.leave("morning-report", title, markdown.render(shown))
    briefs = plural(len(shown.report.briefs) + len(shown.others), "brief")
    summary = [f"In {briefs}:", *map(str, labels.tallies(grades))]
    for entry in shown.queue[:MOST_ENTRIES]:
        place = ":".join(map(str, filter(None, (PurePath(entry.brief or "").name, entry.line))))
        what = shorten(f"{place} “{shorten(entry.text, 60)}” {entry.reason}", 240)
        summary.append(f"{labels.HEADINGS[entry.action]}: {what}")
    if shown.queue[MOST_ENTRIES:]:
        summary.append(f"The queue holds {len(shown.queue) - MOST_ENTRIES} more.")
    return Morning(page, title, summary)


@node("send the summary")
def send(morning: Morning, settings: Settings) -> list[str]:
    """Send the summary and the page to the `notify` addresses. Returns the services that failed."""
    lines = [*morning.summary, f"The report: {morning.page}"]
    return notify.send(settings, f"claimflow {morning.title}", lines, morning.page)
