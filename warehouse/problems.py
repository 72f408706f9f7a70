"""Files that could not be read, kept so that a later report still names them."""

from collections.abc import Sequence

from claimflow.model import Problem
from claimflow.warehouse.database import Connection, insert, rows


def current(con: Connection) -> list[Problem]:
    return [Problem(**row) for row in rows(con, "from problem_records order by path")]


def replace(con: Connection, gone: Sequence[str], new: Sequence[Problem]) -> None:
    """Forget the problems of the paths that are `gone`, and keep the `new` ones."""
    paths = [*gone, *(problem.path for problem in new)]
    con.execute("delete from problem_records where list_contains(?::varchar[], path)", [paths])
    insert(con, "problem_records", [problem.model_dump() for problem in new])
