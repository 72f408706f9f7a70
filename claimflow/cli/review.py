"""`claimflow review` and `claimflow forget`: a person's last word."""

import getpass
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import AuthorOption, ListFormat, ListFormatOption, print_json
from claimflow.errors import InputError
from claimflow.report.escape import terminal
from claimflow.wording import plural

if TYPE_CHECKING:
    from claimflow.warehouse.database import Connection, Warehouse

log = logging.getLogger(__name__)


def review(
    id: Annotated[
        str | None, typer.Argument(help="A claim's or a flag's id, or its first characters.")
    ] = None,
    decision: Annotated[
        str | None,
        typer.Argument(
            help="For a claim a status, such as supported; for a flag resolved or open; or undo."
        ),
    ] = None,
    note: Annotated[str, typer.Option(help="Why. It is kept with the decision.")] = "",
    conditions: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A condition that the brief leaves out of a claim."
        ),
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="The source that the brief leaves out.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep all rulings in this text file.")
    ] = None,
    author: AuthorOption = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list the prose that no reader doubts.")
    ] = False,
    form: ListFormatOption = ListFormat.TABLE,
) -> None:
    """List what waits for a decision, or record one: review ID DECISION --note WHY."""
    from claimflow.settings import load_settings
    from claimflow.warehouse import silence
    from claimflow.warehouse.database import Warehouse

    settings = load_settings()
    warehouse = Warehouse(settings.home)
    if (conditions or source) and (id is None or decision is not None):
        raise InputError(f"{'--source' if source else '--set'} takes a claim's id, and no decision")
    if id == "":
        raise InputError("the id is empty")
    if id and id != "list":
        if not (decision or conditions or source):
            raise InputError("give a decision too: claimflow review ID DECISION --note WHY")
        from claimflow.model import storable
        from claimflow.pipeline import claim_conditions, deciding
        from claimflow.pipeline.context import RunContext

        id, note, who = map(storable, (id, note, author or getpass.getuser()))
        with _changing(warehouse) as (con, lines):
            if decision:
                lines.append(deciding.decide(con, id, decision, who, note, RunContext(settings)))
            if source:
                lines.append(deciding.attach_source(con, id, source, who, note))
            if conditions:
                lines += claim_conditions.set_conditions(con, settings.home, id, conditions, who)
    elif id or not export:
        silence.apply(warehouse, settings.silence)
        with warehouse.read() as con:
            _list(con, form, everything=everything)
    if export:
        from claimflow.pipeline import ruling_file

        log.info("%s holds %s", export, plural(ruling_file.export(export, warehouse), "ruling"))


def forget(
    paths: Annotated[
        list[Path], typer.Argument(help="Briefs or folders. They need not exist.", readable=False)
    ],
) -> None:
    """Take briefs out of the warehouse, and undo what they did to flags. Rulings stay."""
    from claimflow.pipeline import deciding
    from claimflow.settings import load_settings
    from claimflow.warehouse.database import Warehouse

    with _changing(Warehouse(load_settings().home)) as (con, lines):
        lines += deciding.forget(con, paths)


@contextmanager
def _changing(warehouse: "Warehouse") -> Iterator[tuple["Connection", list[str]]]:
    """Yield a transaction, and a list for lines that are printed once it is committed."""
    from claimflow.warehouse.database import StaleSnapshotError

    lines: list[str] = []
    try:
        with warehouse.write() as con:
            yield con, lines
    except StaleSnapshotError as error:
        log.warning("%s", error)
    print(*map(terminal, lines), sep="\n")


def _list(con: "Connection", form: ListFormat, *, everything: bool) -> None:
    from claimflow.report import labels, text
    from claimflow.warehouse import queue, results

    entries, prose = queue.entries(con), results.unjudged_prose(con)
    claims = results.claims_among(con, [id for e in entries for id in (e.id, *e.echoes)])
    flags = {flag.id: flag for flag in results.all_flags(con)}
    if form is ListFormat.JSON:
        queued = [
            (e.brief, claims[id]) for e in entries for id in (e.id, *e.echoes) if id in claims
        ]
        print_json(
            {
                "claims": [
                    {"brief": at, **c.model_dump(mode="json")} for at, c in (*queued, *prose)
                ],
                "flags": [flags[e.id].model_dump(mode="json") for e in entries if e.id in flags],
                "queue": [entry.model_dump(mode="json") for entry in entries],
            }
        )
        return
    for entry in entries:
        name = PurePath(entry.brief or "a job file").name
        if entry.id in claims:
            echoes = [claims[id] for id in entry.echoes]
            lines = text.claim_lines(name, claims[entry.id], echoes, claims.values())
        else:
            lines = text.entry_lines(name, entry, flags.get(entry.id))
        print(*lines, "", sep="\n")
    for path, claim in prose if everything else ():
        print(*text.claim_lines(PurePath(path).name, claim), "", sep="\n")
    print(f"The queue: {labels.to_do(Counter(entry.action for entry in entries))}.")
    if prose and not everything:
        print(f"--all adds {plural(len(prose), 'statement')} that no reader doubts.")
    if entries:
        print("Decide with: claimflow review ID contradicted|supported|resolved --note WHY")
        print("The same with buttons: claimflow desk")
