"""Queries to arXiv's API: the `arxiv` package, over our HTTP layer and a strict check."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from types import SimpleNamespace
from typing import Any

import arxiv  # type: ignore[import-untyped]
from lxml import etree

from claimflow.identifiers import split_version
from claimflow.records import Paper
from claimflow.sources.faults import Fault, Throttled, Transient
from claimflow.sources.http import ARXIV_BANS, Http, Policy, Reply
from claimflow.sources.messages import origin
from claimflow.sources.metadata import BATCH
from claimflow.sources.paper_versions import withdrawal_notice

# arXiv stems even a quoted phrase and drops its small words, so a plain title has many hits.
TITLE_RESULTS = 200
TITLE_WORDS = 30
NAMESPACES = {"a": "http://www.w3.org/2005/Atom", "s": "http://a9.com/-/spec/opensearch/1.1/"}
REQUIRED = ("title", "summary", "published", "updated")


class Rejected(Fault):
    """arXiv found fault with the query. `explanation` is its reply."""

    def __init__(self, explanation: str) -> None:
        super().__init__("arXiv rejected the query (HTTP 400)")
        self.explanation = explanation


def by_ids(http: Http, keys: Sequence[str]) -> list[Paper]:
    """The papers that arXiv returns for at most 100 valid ids, in any order. Raises `Fault`."""
    return _query(http, arxiv.Search(id_list=list(keys), max_results=None), BATCH, whole=True)


def by_title(http: Http, title: str, *, loosely: bool) -> list[Paper]:
    """Papers whose title holds the phrase or, `loosely`, its longer words in any order."""
    # Accents stay, since arXiv tells `ö` from `o`.
    terms = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title).lower())[:TITLE_WORDS]
    query = f'ti:"{" ".join(terms)}"'
    if loosely and (plain := [f"ti:{term}" for term in terms if len(term) > 3 and term.isascii()]):
        query += f" OR ({' AND '.join(plain)})"
    search = arxiv.Search(query=query, max_results=TITLE_RESULTS)
    return _query(http, search, TITLE_RESULTS, whole=False)


def _query(http: Http, search: arxiv.Search, page_size: int, *, whole: bool) -> list[Paper]:
    session = _Session(http, whole=whole)
    client = arxiv.Client(page_size=page_size, delay_seconds=0, num_retries=0)
    client.query_url_format = http.settings.arxiv_api_url + "?{}"
    client._session = session
    results = client.results(search)
    try:
        first = list(islice(results, 1))
        # Taking no more than the reply holds keeps the client from asking for a next page.
        return [_paper(result) for result in (*first, *islice(results, max(session.held - 1, 0)))]
    except ValueError:
        raise Fault("arXiv sent an entry that cannot be read") from None


class _Session:
    """Stands in for the client's `requests.Session`, and passes on only sound replies."""

    def __init__(self, http: Http, *, whole: bool) -> None:
        self.held = 0
        self._http = http
        self._whole = whole

    def get(self, url: str, **_: Any) -> SimpleNamespace:
        policy = Policy(delay=self._http.settings.arxiv_delay, bans=ARXIV_BANS, check=self._check)
        reply = self._http.get(url, policy=policy)
        if reply.status == 400:
            raise Rejected(reply.body.decode(errors="replace"))
        if reply.status != 200:
            raise Fault(f"{origin(url)[1]} answered HTTP {reply.status}")
        return SimpleNamespace(status_code=200, content=reply.body)

    def _check(self, reply: Reply) -> None:
        """Raises for a cut-off or foreign reply, which the client would take for a short list."""
        feed = _parse(reply.body)
        entries = feed.findall("a:entry", NAMESPACES)
        ids = [entry.findtext("a:id", "", NAMESPACES) for entry in entries]
        if any("/api/errors" in entry_id for entry_id in ids):
            raise Transient("arXiv answered with an error")
        papers = [entry for entry, entry_id in zip(entries, ids, strict=True) if entry_id]
        if any(paper.find(f"a:{tag}", NAMESPACES) is None for paper in papers for tag in REQUIRED):
            raise Transient("arXiv sent an incomplete entry")
        total = feed.findtext("s:totalResults", "", NAMESPACES).strip()
        promised = int(total) if total.isdecimal() else 1
        if promised and (not entries or (self._whole and len(entries) < promised)):
            raise Transient("arXiv sent fewer entries than it counted")
        self.held = len(papers)


def _parse(body: bytes) -> etree._Element:
    if body.lstrip()[:13].lower() == b"rate exceeded":
        raise Throttled("arXiv's rate limit is exceeded")
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise Transient("arXiv's reply is empty, cut off or not XML") from None
    if root.tag != f"{{{NAMESPACES['a']}}}feed":
        raise Transient("arXiv's reply is not an Atom feed")
    return root


def _paper(result: arxiv.Result) -> Paper:
    paper_id, version = split_version(result.entry_id.strip().rpartition("/abs/")[2])
    abstract = " ".join(result.summary.split())
    comment = " ".join((result.comment or "").split()) or None
    return Paper(
        id=paper_id,
        version=version,
        latest_version=version,
        title=result.title.strip(),
        abstract=abstract,
        authors=[author.name for author in result.authors],
        published=result.published.date(),
        updated=result.updated.date(),
        categories=result.categories,
        comment=comment,
        withdrawn=withdrawal_notice(comment, abstract),
    )
