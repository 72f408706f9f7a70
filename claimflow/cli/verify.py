"""The commands that check briefs."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import (
    NotesOption,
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
from claimflow.defaults import BATCH_SIZE
from claimflow.errors import ClaimflowError, InputError

if TYPE_CHECKING:
    from claimflow.model import Problem, Report
    from claimflow.settings import Settings

log = logging.getLogger(__name__)
PathsArgument = Annotated[
    list[Path], typer.Argument(help="Briefs, or folders of briefs.", readable=False)
]


STDIN = "-"
FIX_HELP = "Print the certain fixes as a unified diff. It changes no file and stores nothing."


def verify(
    command: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(help="Briefs, folders of briefs, or - for standard input.", readable=False),
    ],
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
    notes: NotesOption = None,
    living: Annotated[
        list[Path] | None,
        typer.Option(help="A file that is one document whatever its date. May be repeated."),
    ] = None,
    decisions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rulings that review --export wrote.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Use the warehouse, and store nothing.")
    ] = False,
) -> None:
    """Check briefs against their sources, store the verdicts and report them."""
    from claimflow.model import Status

    fatal = {name.strip() for name in fail_on.split(",")} - {""}
    if unknown := fatal.difference(Status):
        raise InputError(f"--fail-on: {min(unknown)} is not one of {', '.join(Status)}")
    settings = settings_from(
        sources, offline, reader, notes=notes, living=living, decisions=decisions
    )
    check_output(output, settings, paths)

    from claimflow.briefs.limits import FILE_BYTES
    from claimflow.cli.fix import print_fixes
    from claimflow.report.content import ReportContent

    is_fix, names = command.info_name == "fix", [str(path) for path in paths]
    piped = {STDIN: sys.stdin.buffer.read(FILE_BYTES + 1)} if STDIN in names else {}
    form = form or form_for(output)
    with _verified(names, piped, settings, again, dry_run or is_fix) as (report, used):
        if is_fix:
            print_fixes(report, piped, output)
        elif report.briefs or form is ReportFormat.JSON:
            show(ReportContent(report), form, output, used)
    _exit_on(report.errors)
    if any(claim.status in fatal for brief in report.briefs for claim in brief.claims):
        raise typer.Exit(1)


@contextmanager
def _verified(
    paths: list[str], piped: dict[str, bytes], settings: "Settings", again: bool, dry_run: bool
) -> Iterator[tuple["Report", "Settings"]]:
    """Verify the briefs, and yield the report and the settings whose warehouse holds it."""
    from claimflow.flows import start
    from claimflow.pipeline.scratch import renamed, scratch_home

    if (files := [path for path in paths if path != STDIN]) and not dry_run:
        report = start.verify(files, settings, again=again)
        if not piped:
            yield report, settings
            return
    with scratch_home(settings) as scratch:
        draft = scratch.home / "standard-input.md"
        draft.write_bytes(piped.get(STDIN, b""))
        paths = [str(draft) if path == STDIN else path for path in paths]
        report = start.verify(paths, scratch, again=again, is_dry=True)
        yield renamed(report, draft, STDIN), scratch


def recheck(
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    form: ReportFormatOption = None,
    output: OutputOption = None,
    reader: ReaderOption = None,
    notes: NotesOption = None,
) -> None:
    """Try again what could not be read, follow open flags, and notice revised papers."""
    from claimflow.flows import scheduled
    from claimflow.orchestration.launch import launch
    from claimflow.report.content import ReportContent

    settings = settings_from(sources, offline, reader, notes=notes)
    check_output(output, settings)
    report = launch(scheduled.recheck, settings)
    show(ReportContent(report), form or form_for(output), output, settings)
    _exit_on(report.errors)


def backfill(
    paths: PathsArgument,
    sources: SourcesOption = None,
    offline: OfflineOption = False,
    reader: ReaderOption = None,
    workers: Annotated[int, typer.Option(min=1, help="Processes that check at once.")] = 2,
    batch_size: Annotated[int, typer.Option(min=1, help="Briefs in one task.")] = BATCH_SIZE,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, or 'local'.")
    ] = None,
    notes: NotesOption = None,
) -> None:
    """Verify a large archive in parallel. Run it again to resume."""
    from claimflow.flows.backfill import on_runner
    from claimflow.orchestration.launch import launch_on_server

    done = launch_on_server(
        on_runner(workers, dask),
        settings_from(sources, offline, reader, notes=notes),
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
