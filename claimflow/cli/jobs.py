"""`claimflow jobs`."""

import getpass
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import AuthorOption, ListFormat, ListFormatOption
from claimflow.errors import ClaimflowError, InputError

if TYPE_CHECKING:
    from claimflow.settings import Settings
    from claimflow.warehouse.database import Warehouse

log = logging.getLogger(__name__)
app = typer.Typer(no_args_is_help=True, help="Measure disputed numbers on real engines.")

IdArgument = Annotated[str, typer.Argument(help="A job's id, or the start of it.")]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Settle an assumption. May be repeated."),
]
AgainOption = Annotated[bool, typer.Option("--again", help="Add restarts to a finished job.")]


def _open() -> "tuple[Settings, Warehouse]":
    from claimflow.orchestration.local_runs import end_abandoned
    from claimflow.settings import load_settings
    from claimflow.warehouse.database import Warehouse

    settings = load_settings()
    end_abandoned(settings)
    return settings, Warehouse(settings.home)


def _show(warehouse: "Warehouse", job_id: str, form: ListFormat = ListFormat.TABLE) -> None:
    from claimflow.cli.job_views import print_job
    from claimflow.pipeline.measured_verdicts import catch_up

    catch_up(warehouse)
    with warehouse.read() as con:
        print_job(con, job_id, form)


@app.command("list")
def list_jobs(form: ListFormatOption = ListFormat.TABLE) -> None:
    """List the jobs, with why each waits or failed."""
    from claimflow.cli.job_views import print_jobs
    from claimflow.warehouse import jobs

    with _open()[1].read() as con:
        print_jobs(jobs.listing(con), form)


@app.command()
def show(id: IdArgument, form: ListFormatOption = ListFormat.TABLE) -> None:
    """Show a job: its plan, its assumptions, the claims that it could decide, and its results."""
    _show(_open()[1], id, form)


def _add(settings: "Settings", warehouse: "Warehouse", file: Path) -> str:
    from claimflow.measure.jobfile import load_factors, read_job_file
    from claimflow.pipeline.measured_verdicts import weigh_pending
    from claimflow.warehouse import jobs

    written = read_job_file(file, load_factors(settings.home))
    with warehouse.write() as con:
        job_id = jobs.add(con, written)
        weigh_pending(con)
    return job_id


@app.command()
def add(file: Annotated[Path, typer.Argument(help="A job, written as TOML.")]) -> None:
    """Propose the job in a file, and print its id."""
    print(_add(*_open(), file))


@app.command()
def approve(
    id: IdArgument,
    values: SetOption = None,
    author: AuthorOption = None,
    again: AgainOption = False,
) -> None:
    """Let a job run. Assumptions that you do not set keep the values that `show` lists."""
    _, warehouse = _open()
    _show(warehouse, _approve(warehouse, id, values, author, again=again))


def _approve(
    warehouse: "Warehouse",
    prefix: str,
    values: list[str] | None,
    author: str | None,
    *,
    again: bool,
) -> str:
    from claimflow.report.jobs import lost_claims
    from claimflow.warehouse import jobs

    with warehouse.write() as con:
        stored = jobs.approve(con, prefix, values or [], author or getpass.getuser(), again=again)
        for line in lost_claims(con, stored):
            log.warning("%s", line)
    return stored.id


@app.command()
def cancel(id: IdArgument, author: AuthorOption = None) -> None:
    """Cancel a job, and stop its run if it has one."""
    from claimflow.flows.cancel import cancel_job

    print(f"job {cancel_job(id, author or getpass.getuser(), _open()[0])} is cancelled")


@app.command()
def run(
    job: Annotated[
        str | None,
        typer.Argument(help="A job's id, or a TOML file. Default: every approved job."),
    ] = None,
    approving: Annotated[bool, typer.Option("--approve", help="Approve the job first.")] = False,
    values: SetOption = None,
    author: AuthorOption = None,
    again: AgainOption = False,
) -> None:
    """Measure on this machine, with no work pool."""
    from claimflow.measure.job import MAY_BE_APPROVED, JobState
    from claimflow.model import RISKS
    from claimflow.warehouse import jobs

    settings, warehouse = _open()
    if (values or again) and not approving:
        raise InputError("--set and --again go with --approve")
    if job is None:
        if approving:
            raise InputError("name the job to approve")
        with warehouse.read() as con:
            approved = jobs.listing(con, JobState.APPROVED)
        if not approved:
            log.info("no job is approved")
        approved.sort(key=lambda stored: RISKS.index(stored.job.risk))
        _run_here([stored.id for stored in approved], settings, warehouse)
        return
    if job.lower().endswith(".toml") or os.path.isfile(job):
        job = _add(settings, warehouse, Path(job))
    if approving:
        _approve(warehouse, job, values, author, again=again)
    with warehouse.read() as con:
        stored = jobs.find(con, job)
    if stored.state is not JobState.APPROVED:
        remedies = {JobState.DONE: "--approve --again"} | dict.fromkeys(
            MAY_BE_APPROVED, "--approve"
        )
        hint = f"; add {remedies[stored.state]}" if stored.state in remedies else ""
        raise InputError(f"job {stored.id} is {stored.state}, and only an approved job runs{hint}")
    _run_here([stored.id], settings, warehouse)


def _run_here(job_ids: list[str], settings: "Settings", warehouse: "Warehouse") -> None:
    from claimflow.flows.jobs import run_job_here
    from claimflow.orchestration.launch import launch

    unfinished = []
    for job_id in job_ids:
        try:
            update = launch(run_job_here, settings, job_id=job_id)
        except ClaimflowError as error:
            unfinished.append(str(error))
            continue
        _show(warehouse, job_id)
        if update.fault:
            unfinished.append(f"job {job_id} is {update.state} ({update.note})")
    if unfinished:
        raise ClaimflowError("; ".join(unfinished))


@app.command()
def dispatch() -> None:
    """Send approved jobs to the work pool now. `serve` does this on a schedule."""
    from claimflow.flows.jobs import dispatch_jobs
    from claimflow.orchestration.launch import connected, launch

    settings, _ = _open()
    with connected(settings):
        for job_id in launch(dispatch_jobs, settings):
            print(f"job {job_id} is dispatched")


@app.command()
def collect() -> None:
    """Store the workers' results now. `serve` does this on a schedule."""
    from claimflow.flows.jobs import collect_jobs
    from claimflow.orchestration.launch import connected, launch
    from claimflow.report.escape import terminal

    settings, _ = _open()
    with connected(settings):
        for update in launch(collect_jobs, settings):
            note = f" ({update.note})" if update.note else ""
            print(terminal(f"job {update.job_id} is {update.state}{note}"))


@app.command("import")
def import_results(
    files: Annotated[
        list[Path], typer.Argument(help="Results of vllm bench serve, SGLang, guidellm or aiperf.")
    ],
    job: Annotated[str | None, typer.Option(help="Tie the results to this job.")] = None,
    values: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A condition that the files leave out."),
    ] = None,
) -> None:
    """Read other load generators' result files into the measurements view."""
    from claimflow.measure.given import parse_conditions
    from claimflow.measure.importers import read_results
    from claimflow.measure.jobfile import load_factors
    from claimflow.measure.wording import failures
    from claimflow.pipeline.measured_verdicts import weigh_pending
    from claimflow.report.escape import terminal
    from claimflow.warehouse import jobs, measurements

    settings, warehouse = _open()
    given = parse_conditions(values or [], load_factors(settings.home), of_claim=False)
    with warehouse.read() as con:
        tied = None if job is None else jobs.find(con, job)
    unreadable = False
    for file in files:
        try:
            runs = read_results(file, given)
        except InputError as error:
            log.error("%s", error)
            unreadable = True
            continue
        with warehouse.write() as con:
            path = terminal(os.path.abspath(file))
            new = measurements.store_imported(con, runs, path, tied.id if tied else None)
            weigh_pending(con)
        print(terminal(f"{file}: {runs[0].tool}, {new} of {len(runs)} runs are new"))
        for failed in filter(None, (failures(run.series) for run in runs)):
            log.warning("%s: %s, and its figures are only of the others", file, failed)
    if unreadable:
        raise typer.Exit(InputError.exit_status)
