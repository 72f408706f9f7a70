"""The arXiv records that verdicts rest on."""

from collections.abc import Iterable

from claimflow.model import fingerprint
from claimflow.records import Paper
from claimflow.warehouse.database import Connection, insert, now, rows


def changed(con: Connection, papers: Iterable[Paper]) -> list[Paper]:
    """Those that are new, or differ from what is stored."""
    by_digest = {_digest(paper): paper for paper in papers}
    query = "select digest from paper_records where digest in (select unnest(?::varchar[]))"
    stored = {row["digest"] for row in rows(con, query, [list(by_digest)])}
    return [paper for digest, paper in by_digest.items() if digest not in stored]


def store(con: Connection, papers: Iterable[Paper]) -> None:
    news = changed(con, {(paper.id, paper.version): paper for paper in papers}.values())
    if not news:
        return
    con.execute(
        "delete from paper_records where concat(arxiv_id, 'v', version) in (select unnest(?))",
        [[f"{paper.id}v{paper.version or ''}" for paper in news]],
    )
    records = [
        paper.model_dump(mode="json", exclude={"id"})
        | {"arxiv_id": paper.id, "digest": _digest(paper), "stored_at": now()}
        for paper in news
    ]
    insert(con, "paper_records", records)


def cited_ids(con: Connection) -> list[str]:
    query = "select distinct arxiv_id from paper_records order by arxiv_id"
    return [row["arxiv_id"] for row in rows(con, query)]


def _digest(paper: Paper) -> str:
    return fingerprint(paper.model_dump_json())
