"""The arXiv records that verdicts rest on."""

from collections.abc import Iterable

from claimflow.identifiers import split_version
from claimflow.model import fingerprint
from claimflow.records import Paper
from claimflow.warehouse.database import AMONG, Connection, column, insert, json_list, now, rows


def changed(con: Connection, papers: Iterable[Paper]) -> list[Paper]:
    """The papers that are new, or differ from what is stored."""
    by_digest = {_digest(paper): paper for paper in papers}
    query = f"select digest from paper_records where digest {AMONG}"
    stored = set(column(con, query, [json_list(by_digest)]))
    return [paper for digest, paper in by_digest.items() if digest not in stored]


def store(con: Connection, papers: Iterable[Paper]) -> None:
    news = changed(con, {(paper.id, paper.version): paper for paper in papers}.values())
    if not news:
        return
    con.execute(
        f"delete from paper_records where concat(arxiv_id, 'v', version) {AMONG}",
        [json_list(f"{paper.id}v{paper.version or ''}" for paper in news)],
    )
    records = [
        paper.model_dump(mode="json", exclude={"id"})
        | {"arxiv_id": paper.id, "digest": _digest(paper), "stored_at": now()}
        for paper in news
    ]
    insert(con, "paper_records", records)


def find(con: Connection, key: str) -> Paper | None:
    """The stored version of a paper that the key names, or else its latest."""
    query = """
        select arxiv_id as id, * from paper_records where arxiv_id = ?
        order by version is not distinct from ? desc, version desc nulls last limit 1
    """
    found = rows(con, query, list(split_version(key)))
    return Paper(**{name: found[0][name] for name in Paper.model_fields}) if found else None


def cited_ids(con: Connection) -> list[str]:
    query = "select distinct arxiv_id from paper_records order by arxiv_id"
    return column(con, query)


def _digest(paper: Paper) -> str:
    return fingerprint(paper.model_dump_json())
