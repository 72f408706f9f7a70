"""Each query of docs/sql.md at a million verdicts, beside a plain scan of the same view."""

import re
import tempfile
import time
from pathlib import Path

import claimflow
from claimflow.warehouse.database import Warehouse
from claimflow.warehouse.query import run_query

ROOT = Path(__file__).parent.parent
VERDICTS = 1_000_000
SCAN = "select max(length(reason) + length(text)) from verdicts"


def recipes():
    page = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8")
    return dict(re.findall(r"### (.+)\n\n```sql\n((?s:.*?))```", page))


def multiply(con):
    """Copy the one stored brief, with ids, texts and sources of its own, ten copies to a day."""
    (claims,) = con.execute("select count(*) from verdict_records").fetchone()
    salted = "left(md5({0} || n), 16) as {0}".format
    claim = f"{salted('brief_id')}, {salted('claim_id')}, verdict_id + n * {claims} as verdict_id"
    changes = {
        "brief_records": f"{salted('brief_id')}, path || n as path, "
        "brief_date - (n // 10)::int as brief_date",
        "claim_records": f"{claim}, text || n as text, source || n % 5000 as source",
        "signature_records": f"{salted('brief_id')}, {salted('claim_id')}",
        "verdict_records": f"{claim}, reason || n as reason, quote || n as quote",
    }
    copies = f"range(1, {VERDICTS // claims + 1}) copies(n)"
    for table, replaced in changes.items():
        select = f"select t.* replace ({replaced}) from {table} t, {copies} order by n"
        con.execute(f"insert into {table} {select}")


def seconds(warehouse, sql):
    start = time.perf_counter()
    run_query(warehouse, sql)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as home:
        examples = ROOT / "examples"
        claimflow.verify(
            examples / "brief.md", sources=[examples / "sources"], offline=True, home=home
        )
        warehouse = Warehouse(Path(home))
        with warehouse.write() as con:
            multiply(con)
        print(f"{run_query(warehouse, 'select count(*) from verdicts')[1][0][0]:,} verdicts")
        scan = min(seconds(warehouse, SCAN) for _ in range(3))
        print(f"{scan:.2f} s         a plain scan")
        for question, sql in recipes().items():
            took = min(seconds(warehouse, sql) for _ in range(3))
            print(f"{took:.2f} s  {took / scan:4.1f}x  {question}")


if __name__ == "__main__":
    main()
