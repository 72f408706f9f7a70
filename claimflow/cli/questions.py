"""`claimflow questions` and `claimflow answer`: any model as the reader."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from claimflow.cli.common import NotesOption, SourcesOption, settings_from
from claimflow.errors import InputError
from claimflow.report.escape import json_text, terminal

log = logging.getLogger(__name__)
MAX_BYTES = 64 * 2**20


def questions(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Only these briefs, or those in these folders.")
    ] = None,
    sources: SourcesOption = None,
    notes: NotesOption = None,
) -> None:
    """Print the open claims for a model to judge, as JSON Lines with passages and instructions."""
    from claimflow.pipeline.context import RunContext
    from claimflow.pipeline.questions import open_claims
    from claimflow.report.content import ids_under
    from claimflow.warehouse import briefs
    from claimflow.warehouse.database import Warehouse

    context = RunContext(settings_from(sources, True, None, notes=notes))
    with Warehouse(context.settings.home).read() as con:
        brief_ids = ids_under(con, paths) if paths else briefs.latest_first(con)
        for one in open_claims(con, brief_ids, context):
            print(json_text(str(one)))


def answer(
    file: Annotated[Path, typer.Argument(help="JSON Lines: id, verdict, quote, reason. Or -.")],
    model: Annotated[str, typer.Option(help="Its name, kept with its verdicts.")] = "agent",
    sources: SourcesOption = None,
    notes: NotesOption = None,
) -> None:
    """Take a model's answers to the questions. A verdict needs a verbatim quote."""
    from claimflow.decoding import decode, read_text
    from claimflow.pipeline.context import RunContext
    from claimflow.pipeline.questions import read_replies, take_replies
    from claimflow.warehouse.database import Warehouse

    is_piped = str(file) == "-"
    text = decode(sys.stdin.buffer.read(), "-") if is_piped else read_text(file, MAX_BYTES)
    replies = read_replies(text, str(file))
    context = RunContext(settings_from(sources, True, None, notes=notes))
    with Warehouse(context.settings.home).write() as con:
        earned = take_replies(con, replies, model, context)
    for id, verdict in earned.items():
        if verdict:
            print(terminal(f"{id}: {verdict.status}: {verdict.reason}"))
        else:
            log.error("%s: no open claim has this id, so the answer was not taken", id)
    if not all(earned.values()):
        raise typer.Exit(InputError.exit_status)
