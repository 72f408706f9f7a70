"""`claimflow report`, and printing a report in each of its forms."""

import logging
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
from claimflow.defaults import MOST_BRIEFS
from claimflow.report.escape import json_text

if TYPE_CHECKING:
    from claimflow.report.content import ReportContent
    from claimflow.settings import Settings

log = logging.getLogger(__name__)


def report(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Only these briefs, or those in these folders.")
    ] = None,
    form: ReportFormatOption = None,
    output: OutputOption = None,
    days: Annotated[
        int, typer.Option(min=0, max=36500, help="Briefs with a new verdict in this many days.")
    ] = 1,
    most: Annotated[
        int, typer.Option(min=1, help="Show this many of them, and count the rest.")
    ] = MOST_BRIEFS,
) -> None:
    """The morning report, from what is stored. It checks nothing anew."""
    from claimflow.report import content
    from claimflow.settings import load_settings
    from claimflow.warehouse import silence
    from claimflow.warehouse.database import Warehouse

    settings = load_settings()
    check_output(output, settings, paths or ())
    silence.apply(Warehouse(settings.home), settings.silence)
    with Warehouse(settings.home).read() as con:
        shown = content.of_paths(con, paths) if paths else content.of_news(con, days, most)
    on_terminal = output is None and sys.stdout.isatty()
    form = form or form_for(output, ReportFormat.TEXT if on_terminal else ReportFormat.HTML)
    if form in (ReportFormat.JSON, ReportFormat.COMPACT):
        for line in shown.left_out():
            log.warning("not in the %s: %s", "JSON" if form is ReportFormat.JSON else "list", line)
    show(shown, form, output, settings)


def show(
    shown: "ReportContent", form: ReportFormat, output: Path | None, settings: "Settings"
) -> None:
    from claimflow.report import compact, markdown, text

    match form:
        case ReportFormat.JSON:
            page = json_text(shown.report.model_dump_json(indent=2))
        case ReportFormat.MARKDOWN:
            page = markdown.render(shown)
        case ReportFormat.COMPACT:
            page = compact.render(shown)
        case ReportFormat.HTML:
            from claimflow.report import html
            from claimflow.warehouse.database import Warehouse

            with Warehouse(settings.home).read() as con:
                page = html.render(con, shown)
        case ReportFormat.TEXT:
            colour = output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
            page = text.render(shown, colour=colour)
    write_output(page, output)
