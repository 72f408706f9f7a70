"""Files that could not be read, kept so that a later report still names them."""

from collections.abc import Sequence

from claimflow.model import Problem
from claimflow.warehouse.database import AMONG, Connection, insert, json_list, rows


def current(con: Connection, *, with_dismissed: bool = False) -> list[Problem]:
    query = "select * exclude (dismissed) from problem_records where ? or not dismissed order by 1"
    return [Problem(**row) for row in rows(con, query, [with_dismissed])]


def dismiss(con: Connection, path: str) -> bool:
    """Take the file out of the queue, until it fails in another way. False if it is not there."""
    query = "update problem_records set dismissed = true where path = ? returning path"
    return bool(rows(con, query, [path]))


def replace(con: Connection, gone: Sequence[str], new: Sequence[Problem]) -> None:
    """Forget the problems of the paths that are `gone`, and keep the `new` ones."""
    paths = [*gone, *(problem.path for problem in new)]
    con.execute(f"delete from problem_records where path {AMONG}", [json_list(paths)])
    insert(con, "problem_records", [problem.model_dump() for problem in new])
