"""The command line. Each command imports what it needs, so that `--help` and `sql` start fast."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

import claimflow
from claimflow.cli import (
    desk,
    doctor,
    evaluate,
    flags,
    jobs,
    questions,
    report,
    review,
    serve,
    sql,
    verify,
)
from claimflow.errors import ClaimflowError
from claimflow.report.escape import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(verify.verify)
app.command("fix", help=verify.FIX_HELP)(verify.verify)
app.command()(report.report)
app.command()(desk.desk)
app.command()(review.review)
app.command()(review.forget)
app.command()(questions.questions)
app.command()(questions.answer)
app.command()(flags.flags)
app.command()(sql.sql)
app.add_typer(jobs.app, name="jobs")
app.command()(serve.serve)
app.command()(serve.morning)
app.command()(serve.webhook)
app.command()(verify.recheck)
app.command()(verify.backfill)
app.command()(doctor.doctor)
app.command("eval")(evaluate.evaluate)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"claimflow {claimflow.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Check the numbers, citations and doubts of research briefs against their sources."""


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return "claimflow: " + printable(super().format(record))


def main() -> None:
    # Imports and the claims of a batch are long-lived, and at the default of 700 are scanned over
    # and over. This is more objects than a batch of real briefs holds.
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)  # and then several times more, on the way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Prefect's line for each task still reaches its UI.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "WARNING")
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    log = logging.getLogger("claimflow")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        app(prog_name="claimflow")
    except ClaimflowError as error:
        log.error("%s", error)
        sys.exit(error.exit_status)
    except Exception:
        log.exception("the run failed")
        sys.exit(ClaimflowError.exit_status)
