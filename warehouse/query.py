"""A person's SQL, over the snapshot, able to change nothing and to read no other file."""

from itertools import count
from typing import Any

import duckdb

from claimflow.errors import InputError
from claimflow.warehouse.database import SnapshotRebuiltError, Warehouse

Result = tuple[list[str], list[tuple[Any, ...]]]

# This, and the read-only snapshot, keep a statement harmless. With external access alone turned
# off, DuckDB leaves its temporary folder and the snapshot's own files open to queries.
_SEAL = """
    set temp_directory = ''; set enable_external_access = false;
    set disabled_filesystems = 'LocalFileSystem'; set lock_configuration = true
"""
# A PIVOT is a MULTI: it first collects its columns.
_QUERIES = frozenset({"SELECT", "EXPLAIN", "MULTI", "PRAGMA", "CALL"})


def run_query(warehouse: Warehouse, sql: str) -> Result:
    """Run one read-only query. Returns its column names, made distinct, and its rows."""
    try:
        return _run(warehouse, sql)
    except SnapshotRebuiltError:
        return _run(warehouse, sql)


def _run(warehouse: Warehouse, sql: str) -> Result:
    with warehouse.read(alone=True) as con:
        con.execute(_SEAL)
        try:
            statements = con.extract_statements(sql)
            if len(statements) != 1:
                raise InputError(f"give one query, not {len(statements)}")
            if statements[0].type.name not in _QUERIES:
                raise InputError("claimflow sql is read-only: give a SELECT, DESCRIBE or SHOW")
            result = con.execute(statements[0])
            return _distinct([column[0] for column in result.description or ()]), result.fetchall()
        except duckdb.IOException:
            raise
        except (duckdb.Error, OverflowError) as error:
            raise InputError(str(error).split("\n\nLINE")[0]) from error


def _distinct(names: list[str]) -> list[str]:
    """The names made distinct: a repeated one gets the first suffix, such as `_1`, that is free."""
    distinct: list[str] = []
    for name in names:
        numbered = (f"{name}_{number}" for number in count(1))
        free = (other for other in numbered if other not in names and other not in distinct)
        distinct.append(next(free) if name in distinct else name)
    return distinct
