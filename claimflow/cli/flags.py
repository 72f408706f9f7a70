"""`claimflow flags`: every flagged doubt, followed across briefs."""

from itertools import groupby
from typing import Annotated

import typer

from claimflow.cli.common import ListFormat, ListFormatOption, print_json, print_table
from claimflow.model import Flag, FlagState
from claimflow.report.escape import shorten
from claimflow.report.labels import FLAG_KINDS
from claimflow.settings import load_settings

COLUMNS = ("id", "state", "age", "risk", "kind", "labels", "doubt", "finding")
LABELS_SHOWN = 4
TITLE_WIDTH = 60

StateOption = Annotated[FlagState | None, typer.Option(help="List only flags in this state.")]


def flags(output_format: ListFormatOption = ListFormat.TABLE, state: StateOption = None) -> None:
    """List the flagged doubts of all briefs, with their age, labels, state and latest finding."""
    from claimflow.warehouse.database import Warehouse
    from claimflow.warehouse.results import all_flags

    with Warehouse(load_settings().home).read() as con:
        found = [flag for flag in all_flags(con) if state in (None, flag.state)]
    if output_format is ListFormat.JSON:
        print_json([flag.model_dump(mode="json") for flag in found])
    elif found:
        print_table(COLUMNS, map(_row, found))
    else:
        print(f"No {state} flags." if state else "No flags.")


def _row(flag: Flag) -> tuple[str | None, ...]:
    return (
        flag.id,
        f"{flag.state}, look again" if flag.look_again else flag.state,
        None if flag.age_days is None else f"{flag.age_days} d on {flag.last_seen}",
        flag.risk,
        FLAG_KINDS[flag.kind],
        _labels(flag),
        shorten(flag.title, TITLE_WIDTH),
        f"CHANGED: {flag.finding}" if flag.previous_finding else flag.finding,
    )


def _labels(flag: Flag) -> str:
    """Each label with the day on which the flag took it, and the last with its latest day too."""
    runs = [(label, list(days)) for label, days in groupby(flag.labels, key=flag.labels.get)]
    changes = [f"{label} ({days[0]})" for label, days in runs]
    if runs and len(runs[-1][1]) > 1:
        label, days = runs[-1]
        changes[-1] = f"{label} ({days[0]}, last {days[-1]})"
    if len(changes) > LABELS_SHOWN:
        changes[1 : 2 - LABELS_SHOWN] = ["…"]
    return " → ".join(changes)
