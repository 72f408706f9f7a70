"""`claimflow review`: a person's last word."""

import getpass
import logging
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from claimflow.cli.common import ListFormat, ListFormatOption, print_json
from claimflow.errors import InputError
from claimflow.report.escape import terminal
from claimflow.wording import plural

if TYPE_CHECKING:
    from claimflow.warehouse.database import Connection

log = logging.getLogger(__name__)


def review(
    id: Annotated[
        str | None, typer.Argument(help="A claim's or a flag's id, or its first characters.")
    ] = None,
    decision: Annotated[
        str | None,
        typer.Argument(
            help="For a claim a status, such as supported; for a flag resolved or open."
        ),
    ] = None,
    note: Annotated[str, typer.Option(help="Why. It is kept with the decision.")] = "",
    conditions: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A condition that the brief leaves out of a claim."
        ),
    ] = None,
    author: Annotated[str | None, typer.Option(help="Who decides. Default: your login.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also list the prose that no reader doubts.")
    ] = False,
    form: ListFormatOption = ListFormat.TABLE,
) -> None:
    """List what waits for a decision, or record one: review ID DECISION --note WHY."""
    from claimflow.settings import load_settings
    from claimflow.warehouse.database import StaleSnapshotError, Warehouse

    warehouse = Warehouse(load_settings().home)
    if conditions:
        from claimflow.pipeline.claim_conditions import set_conditions

        if id is None or decision is not None:
            raise InputError("--set takes a claim's id, and no decision")
        try:
            with warehouse.write() as con:
                who = author or getpass.getuser()
                lines = set_conditions(con, load_settings().home, id, conditions, who)
        except StaleSnapshotError as error:
            log.warning("%s", error)
        print(*map(terminal, lines), sep="\n")
    elif id is None or id == "list":
        with warehouse.read() as con:
            _list(con, form, everything=everything)
    elif decision is None:
        raise InputError("give a decision too: claimflow review ID DECISION --note WHY")
    else:
        from claimflow.warehouse.decisions import decide

        try:
            with warehouse.write() as con:
                done = decide(con, id, decision, author or getpass.getuser(), note)
        except StaleSnapshotError as error:
            log.warning("%s", error)
        print(terminal(done))


def _list(con: "Connection", form: ListFormat, *, everything: bool) -> None:
    from claimflow.report import text
    from claimflow.report.triage import is_folded, urgency
    from claimflow.warehouse import flags, results

    waiting = sorted(results.claims_awaiting_review(con), key=lambda found: urgency(found[1]))
    open_flags = flags.awaiting_review(con)
    if form is ListFormat.JSON:
        claims = [{"brief": path, **claim.model_dump(mode="json")} for path, claim in waiting]
        print_json({"claims": claims, "flags": [f.model_dump(mode="json") for f in open_flags]})
        return
    shown = [(path, claim) for path, claim in waiting if everything or not is_folded(claim)]
    for path, claim in shown:
        print(*text.claim_lines(PurePath(path).name, claim), "", sep="\n")
    for flag in open_flags:
        print(*text.flag_lines(PurePath(flag.brief).name, flag), "", sep="\n")
    counts = f"{plural(len(shown), 'claim')} and {plural(len(open_flags), 'flag')}"
    print(f"Waiting for a decision: {counts}.")
    if folded := len(waiting) - len(shown):
        print(f"--all adds {plural(folded, 'statement')} that no reader doubts.")
    if shown or open_flags:
        print("Decide with: claimflow review ID supported|contradicted|resolved --note WHY")
