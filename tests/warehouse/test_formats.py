"""What a released claimflow stored opens, whole, in this one."""

import gzip
import json

import pytest

import claimflow
from claimflow.warehouse.database import Warehouse
from tests.support import EXAMPLE, OFFLINE, cli_here, query
from tests.warehouse.sample import FORMATS, contents

RELEASED = ["1"]


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_format_opens_whole(home, name):
    store = Warehouse(home).store
    store.parent.mkdir(parents=True)
    store.write_bytes(gzip.decompress((FORMATS / f"{name}.duckdb.gz").read_bytes()))
    then = json.loads(gzip.decompress((FORMATS / f"{name}.json.gz").read_bytes()))

    now = contents(home)
    for view, rows in then.items():
        kept = [{column: row[column] for column in rows[0]} for row in now[view]]
        assert sorted(kept, key=repr) == sorted(rows, key=repr), view

    for command in (["report", "/briefs"], ["review"], ["flags"], ["jobs", "list"]):
        assert cli_here(*command).returncode == 0
    claimflow.verify(EXAMPLE, **OFFLINE)
    assert query("select count(*) from briefs") == [(len(then["briefs"]) + 1,)]


def test_the_snapshot_keeps_to_what_duckdb_1_reads():
    assert "v1.0.0" in str(query("select tags from duckdb_databases() where path is not null"))
    views = query("select sql from duckdb_views() where not internal")
    assert not [sql for (sql,) in views if "lambda" in sql.lower()]
