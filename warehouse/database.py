"""The warehouse's files: one writer at a time, and a snapshot for everyone who reads.

Any open DuckDB connection blocks a writer in another process. So only claimflow opens the store,
under a file lock, and after each write it publishes a read-only copy by rename.
"""

import datetime as dt
import filecmp
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection as Connection
from filelock import FileLock, Timeout
from pydantic_core import to_json

from claimflow.errors import WarehouseError
from claimflow.warehouse import migrate

__all__ = [
    "AMONG",
    "Connection",
    "Row",
    "Warehouse",
    "column",
    "insert",
    "json_list",
    "now",
    "rows",
    "transaction",
]

log = logging.getLogger(__name__)
Row = dict[str, Any]

LOCK_SECONDS = 600
AMONG = "in (select unnest(?::json::varchar[]))"
"""Ends a condition that a value is one of a parameter, which `json_list` makes."""
_WRITE_ERRORS = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)
_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.0.0",
}
_idle: list[Connection] = []
"""Connections with nothing attached. Starting DuckDB takes longer than most of our queries."""


class Warehouse:
    def __init__(self, home: Path) -> None:
        self.snapshot = home / "claimflow.duckdb"
        self.store = home / "warehouse" / "store.duckdb"
        # Present from before a write until after its snapshot, so that a crash is noticed.
        self._unpublished = self.store.with_name("unpublished")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open the store for one transaction, and publish a snapshot after it."""
        with self.session() as con, transaction(con):
            yield con

    @contextmanager
    def session(self, wait: float = LOCK_SECONDS) -> Iterator[Connection]:
        """Open the store, locked and migrated, for several transactions and one snapshot."""
        committed = False
        try:
            self.store.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.store.with_name("lock"), timeout=wait):
                with self._open_store() as con:
                    yield con
                    committed = True
                self._publish()
        except Timeout as error:
            raise BusyError(f"another run has held {self.store} for {wait:g} s") from error
        except (OSError, *_WRITE_ERRORS) as error:
            cause = error.strerror if isinstance(error, OSError) else _cause(error)
            if not committed:
                raise WarehouseError(f"cannot write {self.store}: {cause}") from error
            raise StaleSnapshotError(
                f"cannot write {self.snapshot}: {cause}. All changes are saved in the warehouse, "
                "but queries and reports are stale until it can be written"
            ) from error

    @contextmanager
    def read(self, *, alone: bool = False) -> Iterator[Connection]:
        """Open the snapshot, rebuilding it first if it is missing, behind or damaged.

        Readers take turns with a connection. One that changes its settings asks to be `alone`.
        """
        if self._unpublished.exists():
            try:
                self._republish(wait=0)
            except BusyError:
                pass  # the writer at work will publish it
            except WarehouseError as error:
                log.warning("%s may be stale: %s", self.snapshot, error.__cause__ or error)
        con = self._open_snapshot(alone)
        if con is None:
            self._republish()
            con = self._open_snapshot(alone)
        if con is None:
            raise WarehouseError(f"cannot open {self.snapshot}")
        with ExitStack() as stack:
            stack.callback(con.close)
            try:
                yield con
            except duckdb.IOException as error:
                self._republish()
                raise SnapshotRebuiltError(
                    f"{self.snapshot} was damaged and has been rebuilt; run the command again"
                ) from error
            if not alone:
                con.execute("use memory; detach claimflow")
                stack.pop_all()
                _idle.append(con)

    def _republish(self, wait: float = LOCK_SECONDS) -> None:
        with self.session(wait):
            pass

    def _open_snapshot(self, alone: bool) -> Connection | None:
        # Attached rather than opened: DuckDB would hand back the instance, and so the old
        # file, that any other connection of this process holds.
        con = duckdb.connect(config=_CONFIG) if alone else _idle_or_new()
        with ExitStack() as failed, suppress(duckdb.Error):
            failed.callback(con.close)
            path = str(self.snapshot).replace("'", "''")
            con.execute(f"attach '{path}' as claimflow (read_only, type duckdb); use claimflow")
            if not migrate.pending(con):
                failed.pop_all()
                return con
        return None

    @contextmanager
    def _open_store(self) -> Iterator[Connection]:
        if not self.store.exists():
            self._create()
        # At rest the two files are equal. If not, the store must prove whole before it may
        # replace the snapshot, which is its only backup.
        suspect = not (self.snapshot.exists() and _same(self.store, self.snapshot))
        with ExitStack() as stack:
            try:
                con = stack.enter_context(duckdb.connect(self.store, config=_CONFIG))
                migrate.pending(con)
                if suspect:
                    _read_every_block(con)
            except duckdb.Error as error:
                raise self._unreadable(_cause(error)) from error
            if suspect and self.snapshot.exists() and not self._unpublished.exists():
                self._keep_snapshot()
            self._unpublished.touch()
            migrate.migrate(con)
            yield con
            # Closing would swallow a failure here, and the snapshot would lack the log's rows.
            con.execute("checkpoint")

    def _keep_snapshot(self) -> None:
        """Set aside a snapshot that we did not publish: it may be a backup that was restored."""
        kept = self.store.with_name(f"snapshot-{now():%Y%m%d-%H%M%S-%f}.duckdb")
        self.snapshot.rename(kept)
        if _wal(self.snapshot).exists():
            _wal(self.snapshot).rename(_wal(kept))
        log.warning(
            "%s was not a copy of the warehouse, and is kept as %s. If it is a backup to restore, "
            "copy it to %s",
            *(self.snapshot, kept, self.store),
        )

    def _create(self) -> None:
        if os.path.lexists(self.snapshot):
            raise WarehouseError(
                f"the warehouse {self.store} is missing or damaged, and nothing was changed. To "
                f"recover, close any program that has it open, copy the snapshot {self.snapshot} "
                "to its place, and make the copy writable. To start anew, move the snapshot away"
            )
        draft = self.store.with_name("new.duckdb")
        for leftover in (draft, _wal(draft)):
            leftover.unlink(missing_ok=True)
        with duckdb.connect(draft, config=_CONFIG) as con:
            migrate.create_ledger(con)
            con.execute("checkpoint")
        draft.replace(self.store)

    def _unreadable(self, cause: str) -> WarehouseError:
        if "lock" in cause.lower().split():
            return WarehouseError(
                f"another program has {self.store} open; close it, and query {self.snapshot}"
            )
        if any(text in cause for text in ("Permission denied", "Read-only", "No space")):
            return WarehouseError(f"cannot write {self.store}: {cause}")
        return WarehouseError(
            f"the warehouse {self.store} is damaged ({cause}) and was not changed. To recover, "
            f"move it and any .wal file beside it away, copy the snapshot {self.snapshot} "
            "to its place, and make the copy writable"
        )

    def _publish(self) -> None:
        draft = self.store.with_name("snapshot.part")
        try:
            draft.unlink(missing_ok=True)
            shutil.copyfile(self.store, draft)
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.chmod(0o444)
            # A reader's leftover log would be replayed onto the new file.
            _wal(self.snapshot).unlink(missing_ok=True)
            draft.replace(self.snapshot)
        finally:
            draft.unlink(missing_ok=True)
        self._unpublished.unlink()


class BusyError(WarehouseError):
    """Another run holds the store."""


class StaleSnapshotError(WarehouseError):
    """What was written is in the store, and not yet in the snapshot."""


class SnapshotRebuiltError(WarehouseError):
    """The snapshot was damaged and has been rebuilt, so reading again will work."""


def _idle_or_new() -> Connection:
    with suppress(IndexError):
        return _idle.pop()
    # It outlives the read, and threads of its own would not survive a fork.
    return duckdb.connect(config=_CONFIG | {"threads": 1, "async_threads": 0})


def _wal(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def _same(one: Path, other: Path) -> bool:
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)


def _cause(error: Exception) -> str:
    return str(error).splitlines()[0]


def _read_every_block(con: Connection) -> None:
    """Read all tables to find damage: DuckDB verifies a block's checksum only on reading it."""
    for table in column(con, "select table_name from duckdb_tables()"):
        con.execute(f'select max(hash(columns(*))) from "{table}"').fetchall()


@contextmanager
def transaction(con: Connection) -> Iterator[None]:
    con.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            con.rollback()
        raise
    con.commit()


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


def rows(con: Connection, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
    result = con.execute(sql, list(parameters))
    names = [field[0] for field in result.description]
    return [dict(zip(names, values, strict=True)) for values in result.fetchall()]


def column(con: Connection, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
    """The values of a query that has one column."""
    return [value for (value,) in con.execute(sql, list(parameters)).fetchall()]


def json_list(values: Iterable[Any]) -> str:
    """The parameter of `AMONG`. As with `insert`, a long list is far faster as JSON."""
    return json.dumps(list(values))


_column_types: dict[str, dict[str, str]] = {}


def insert(con: Connection, table: str, records: Sequence[Mapping[str, Any]]) -> None:
    """Add rows in one statement. A JSON column takes a list or a dict, not its text.

    The rows travel as one JSON text, since binding values one by one is about 100 times slower.
    """
    if not records:
        return
    if table not in _column_types:
        _column_types[table] = {r[0]: r[1] for r in con.execute(f"describe {table}").fetchall()}
    shape = json.dumps([{name: _column_types[table][name] for name in records[0]}])
    con.execute(
        f"insert into {table} by name select record.* "
        f"from (select unnest(from_json_strict(?, '{shape}')) as record)",
        [to_json(records, fallback=str).decode()],
    )
