"""Numbered migrations, each committed together with its row in the ledger."""

from importlib.resources import files

from duckdb import DuckDBPyConnection

from claimflow.errors import WarehouseError

_FOLDER = files("claimflow.warehouse") / "migrations"


def known() -> list[str]:
    return sorted(file.name for file in _FOLDER.iterdir() if file.name.endswith(".sql"))


def pending(con: DuckDBPyConnection) -> list[str]:
    """The migrations still to apply. Refuses a warehouse that a later release wrote."""
    applied = {name for (name,) in con.execute("select name from migrations").fetchall()}
    if newer := sorted(applied.difference(known())):
        raise WarehouseError(
            f"the warehouse has a newer format ({newer[-1]}) than this claimflow reads; "
            "upgrade claimflow. The warehouse was not changed"
        )
    return [name for name in known() if name not in applied]


def create_ledger(con: DuckDBPyConnection) -> None:
    con.execute("create table migrations (name varchar not null, applied_at timestamptz not null)")


def migrate(con: DuckDBPyConnection) -> None:
    for name in pending(con):
        con.begin()
        con.execute((_FOLDER / name).read_text(encoding="utf-8"))
        con.execute("insert into migrations values (?, now())", [name])
        con.commit()
