"""`claimflow report`, and printing a report in each of its forms."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import (
    OutputOption,
    ReportFormat,
    ReportFormatOption,
    form_for,
)
from claimflow.cli.output import check_output, write_output
from claimflow.errors import InputError
from claimflow.report.escape import json_text

if TYPE_CHECKING:
    from claimflow.model import Report
    from claimflow.settings import Settings


def report(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Only these briefs, or those in these folders.")
    ] = None,
    form: ReportFormatOption = None,
    output: OutputOption = None,
    days: Annotated[
        int, typer.Option(min=0, max=36500, help="Briefs with a new verdict in this many days.")
    ] = 1,
    most: Annotated[int, typer.Option(min=1, help="At most this many of them.")] = 20,
) -> None:
    """The morning report, from what is stored. It checks nothing anew."""
    from claimflow.model import Report
    from claimflow.settings import load_settings
    from claimflow.warehouse import briefs, results
    from claimflow.warehouse.database import Warehouse

    settings = load_settings()
    check_output(output, settings, paths or ())
    with Warehouse(settings.home).read() as con:
        known = briefs.known(con) if paths else []
        brief_ids = [] if paths else briefs.with_news(con, days, most)
        for path in paths or ():
            wanted = os.path.abspath(path)
            found = [old.brief_id for old in known if Path(old.path).is_relative_to(wanted)]
            if not found:
                raise InputError(f"{path}: nothing is stored for it; run claimflow verify first")
            brief_ids += found
        stored = results.of_briefs(con, list(dict.fromkeys(brief_ids)))
    on_terminal = output is None and sys.stdout.isatty()
    form = form or form_for(output, ReportFormat.TEXT if on_terminal else ReportFormat.HTML)
    show(Report(briefs=stored), form, output, settings)


def show(report: "Report", form: ReportFormat, output: Path | None, settings: "Settings") -> None:
    from claimflow.report import markdown, text

    match form:
        case ReportFormat.JSON:
            page = json_text(report.model_dump_json(indent=2))
        case ReportFormat.MARKDOWN:
            page = markdown.render(report)
        case ReportFormat.HTML:
            page = _html(report, settings)
        case ReportFormat.TEXT:
            colour = output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            page = text.render(report, colour=colour)
    write_output(page, output)


def _html(report: "Report", settings: "Settings") -> str:
    from claimflow.report import html
    from claimflow.warehouse import briefs, measurements, results
    from claimflow.warehouse.database import Warehouse

    with Warehouse(settings.home).read() as con:
        background = html.Background(
            texts=briefs.texts(con, [brief.id for brief in report.briefs]),
            flags=results.all_flags(con),
            measurements=measurements.for_report(con),
            statuses_by_day=results.statuses_by_day(con),
        )
    return html.render(report, background)
