"""What the commands share."""

import json
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from claimflow.report.escape import json_text, terminal
from claimflow.settings import ReaderName, Settings, load_settings


class ListFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    HTML = "html"
    COMPACT = "compact"


ListFormatOption = Annotated[ListFormat, typer.Option("--format", help="How to print the list.")]
ReportFormatOption = Annotated[
    ReportFormat | None, typer.Option("--format", help="Default: by the ending of --output.")
]
SourcesOption = Annotated[
    list[Path] | None,
    typer.Option(help="A local library, read before the network. May be repeated."),
]
OfflineOption = Annotated[
    bool, typer.Option("--offline", help="Use only local libraries and the cache.")
]
ReaderOption = Annotated[
    ReaderName | None, typer.Option(help="What reads statements in prose. Default: none.")
]
NotesOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="A folder of the notes that briefs cite. May be repeated."),
]
AuthorOption = Annotated[str | None, typer.Option(help="Who decides. Default: your login.")]
OutputOption = Annotated[Path | None, typer.Option(help="Write to this file instead.")]


def form_for(output: Path | None, default: ReportFormat = ReportFormat.TEXT) -> ReportFormat:
    """The format that the output file's suffix implies, or else `default`."""
    endings = {".html": ReportFormat.HTML, ".md": ReportFormat.MARKDOWN, ".json": ReportFormat.JSON}
    return endings.get(output.suffix.lower(), default) if output else default


def settings_from(
    sources: list[Path] | None, offline: bool, reader: ReaderName | None, **others: Any
) -> Settings:
    return load_settings(sources=sources, offline=offline or None, reader=reader, **others)


def print_json(value: Any) -> None:
    print(json_text(json.dumps(value, ensure_ascii=False, indent=2, default=str)))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a table, folded to fit a terminal, or with one line for each row in a pipe."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        table.add_column(Text(terminal(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else terminal(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 100_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
