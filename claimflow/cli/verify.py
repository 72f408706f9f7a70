"""The commands that check briefs."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import (
    OfflineOption,
    OutputOption,
    ReaderOption,
    ReportFormat,
    ReportFormatOption,
    SourcesOption,
    form_for,
    settings_from,
)
from claimflow.cli.output import check_output
from claimflow.cli.report import show
from claimflow.errors import ClaimflowError, InputError

if TYPE_CHECKING:
    from claimflow.model import Problem

log = logging.getLogger(__name__)
PathsArgument = Annotated[
    list[Path], typer.Argument(help="Briefs, or folders of briefs.", readable=False)
]


def verify(
    paths: PathsArgument,
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    form: ReportFormatOption = None,
    output: OutputOption = None,
    reader: ReaderOption = None,
    fail_on: Annotated[
        str, typer.Option(metavar="STATUS[,STATUS]", help="Exit with 1 if any of these occurs.")
    ] = "",
    again: Annotated[
        bool, typer.Option("--again", help="Check even what cannot have changed.")
    ] = False,
) -> None:
    """Check briefs against their sources, store the verdicts and report them."""
    from claimflow.model import Status

    fatal = {name.strip() for name in fail_on.split(",")} - {""}
    if unknown := fatal.difference(Status):
        raise InputError(f"--fail-on: {min(unknown)} is not one of {', '.join(Status)}")
    settings = settings_from(sources, offline, reader)
    check_output(output, settings, paths)

    from claimflow.flows.verify import verify_briefs
    from claimflow.orchestration.launch import launch
    from claimflow.report.edition import Edition

    report = launch(verify_briefs, settings, paths=[str(path) for path in paths], again=again)
    if report.briefs or form is ReportFormat.JSON:
        show(Edition(report), form or form_for(output), output, settings)
    _exit_on(report.errors)
    if any(claim.status in fatal for brief in report.briefs for claim in brief.claims):
        raise typer.Exit(1)


def recheck(
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    form: ReportFormatOption = None,
    output: OutputOption = None,
    reader: ReaderOption = None,
) -> None:
    """Try again what could not be read, follow open flags, and notice revised papers."""
    from claimflow.flows import scheduled
    from claimflow.orchestration.launch import launch
    from claimflow.report.edition import Edition

    settings = settings_from(sources, offline, reader)
    check_output(output, settings)
    report = launch(scheduled.recheck, settings)
    show(Edition(report), form or form_for(output), output, settings)
    _exit_on(report.errors)


def backfill(
    paths: PathsArgument,
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    reader: ReaderOption = None,
    workers: Annotated[int, typer.Option(min=1, help="Processes that check at once.")] = 2,
    batch_size: Annotated[int, typer.Option(min=1, help="Briefs in one task.")] = 50,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, or 'local'.")
    ] = None,
) -> None:
    """Verify a large archive in parallel. Run it again to resume."""
    from claimflow.flows.backfill import on_runner
    from claimflow.orchestration.launch import launch_on_server

    done = launch_on_server(
        on_runner(workers, dask),
        settings_from(sources, offline, reader),
        paths=[str(path) for path in paths],
        batch_size=batch_size,
        ahead=2 * workers,
    )
    print(f"Briefs: {done}.")
    _exit_on(done.errors)


def _exit_on(problems: Sequence["Problem"]) -> None:
    for problem in problems:
        log.error("%s: %s", problem.path, problem.reason)
    if problems:
        ours = any(problem.our_fault for problem in problems)
        raise typer.Exit((ClaimflowError if ours else InputError).exit_status)
