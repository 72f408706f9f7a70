"""The rules whose findings are not reported. The view `grades` leaves their claims out."""

from collections.abc import Collection, Sequence

from claimflow.warehouse.database import AMONG, Connection, Warehouse, column, insert, json_list


def apply(warehouse: Warehouse, rules: Collection[str]) -> None:
    """Store these as the silenced rules. It writes only if they have changed."""
    with warehouse.read() as con:
        stored = set(column(con, "from silenced_rules"))
    if stored != set(rules):
        with warehouse.write() as con:
            con.execute("delete from silenced_rules")
            insert(con, "silenced_rules", [{"rule": rule} for rule in set(rules)])


def counts(con: Connection, brief_ids: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each brief that has any, how many findings of each rule are hidden."""
    query = f"""
        select brief_id, histogram(rule) from verdicts semi join silenced_rules using (rule)
        where status <> 'supported' and brief_id {AMONG} group by all
    """
    return dict(con.execute(query, [json_list(brief_ids)]).fetchall())
