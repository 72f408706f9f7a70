"""Rulings in a text file beside the briefs, one line of JSON each, so that git can merge them."""

import json
import os
from pathlib import Path

from claimflow.decoding import read_json_lines
from claimflow.errors import InputError, writing
from claimflow.memory.records import Ruling
from claimflow.pipeline import carrying
from claimflow.pipeline.context import RunContext
from claimflow.sources.cache import write_whole
from claimflow.warehouse import rulings
from claimflow.warehouse.database import Warehouse

MAX_BYTES = 64 * 2**20


def load(file: Path, context: RunContext) -> None:
    """Make the warehouse follow the file: a line that has been deleted rules no more."""
    warehouse, name = Warehouse(context.settings.home), os.path.abspath(file)
    written = _read(file)
    with warehouse.read() as con:
        kept = rulings.kept_from(con, name)
        own = rulings.made_here(con)
    new = [one for id, one in written.items() if id not in own and one != kept.get(id)]
    gone = [one for id, one in kept.items() if id not in written]
    if new or gone:
        with warehouse.write() as con:
            rulings.remove(con, [ruling.id for ruling in gone])
            rulings.keep(con, new, name)
            carrying.spread(con, [*new, *gone], context.comparer)


def export(file: Path, warehouse: Warehouse) -> int:
    """Write the standing rulings to the file, keeping other people's. Returns how many it holds."""
    written = _read(file) if (is_there := file.exists()) else {}
    with warehouse.read() as con:
        deleted = rulings.kept_from(con, os.path.abspath(file)).keys() - written.keys()
        standing = {r.id: r for r in rulings.standing(con) if not (is_there and r.id in deleted)}
        undone = rulings.made_here(con) - standing.keys()
    kept = [one for id, one in (standing | written).items() if id not in undone]
    lines = [_line(one, file) for one in sorted(kept, key=lambda ruling: ruling.decided_at)]
    with writing(file):
        write_whole(Path(os.path.realpath(file)), "".join(lines).encode())
    return len(lines)


def _line(ruling: Ruling, file: Path) -> str:
    relative = Path(os.path.relpath(ruling.brief, file.absolute().parent)).as_posix()
    fields = ruling.model_dump(mode="json", exclude_defaults=True) | {"brief": relative}
    return json.dumps(fields, ensure_ascii=False) + "\n"


def _read(file: Path) -> dict[str, Ruling]:
    found = {}
    for place, ruling in read_json_lines(file, Ruling, "not a ruling: ", MAX_BYTES):
        if not (ruling.status or ruling.source):
            raise InputError(f"{place}: not a ruling: it has no status and no source")
        brief = os.path.abspath(file.parent / ruling.brief)
        found[ruling.id] = ruling.model_copy(update={"brief": brief})
    return found
