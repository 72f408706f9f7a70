"""`claimflow sql`."""

import csv
import math
import sys
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any

import typer

from claimflow.cli.common import print_json, print_table
from claimflow.report.escape import spreadsheet


class SqlFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def sql(
    query: Annotated[str, typer.Argument(help="One query, or - to read it from standard input.")],
    form: Annotated[SqlFormat, typer.Option("--format", help="How to print the rows.")] = (
        SqlFormat.TABLE
    ),
) -> None:
    """Query the verdicts, read-only. docs/sql.md describes the views; start with `verdicts`."""
    from claimflow.decoding import decode
    from claimflow.settings import load_settings
    from claimflow.warehouse.database import Warehouse
    from claimflow.warehouse.query import run_query

    text = decode(sys.stdin.buffer.read(), "-") if query == "-" else query
    columns, rows = run_query(Warehouse(load_settings().home), text)
    match form:
        case SqlFormat.TABLE:
            print_table(columns, rows)
        case SqlFormat.JSON:
            print_json([dict(zip(columns, map(_for_json, row), strict=True)) for row in rows])
        case SqlFormat.CSV:
            csv.writer(sys.stdout, lineterminator="\n").writerows(
                [spreadsheet(cell) if isinstance(cell, str) else cell for cell in row]
                for row in (columns, *rows)
            )


def _for_json(value: Any) -> Any:
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return list(map(_for_json, value))
    if isinstance(value, dict):
        return {k if isinstance(k, int) else str(k): _for_json(v) for k, v in value.items()}
    return value
