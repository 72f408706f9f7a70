"""A loopback arXiv: the query API, /html and /pdf.

with ArxivServer() as arxiv:
    arxiv.add("2609.00001", "A title", "An abstract.", html=latexml("<p>...</p>"))
    arxiv.faults.append(Answer("Rate exceeded.", 429))  # the next query only
    arxiv.outage = Answer("", 503)                      # every query
    for name, value in arxiv.variables.items():
        monkeypatch.setenv(name, value)
"""

import re
from dataclasses import dataclass
from xml.sax.saxutils import escape

from tests.sources.server import Answer, Server
from tests.sources.server import html as html_answer

WELL_FORMED = re.compile(r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v(\d+))?")


@dataclass
class Entry:
    id: str
    version: int
    title: str
    abstract: str
    comment: str | None = None
    published: str = "2026-09-01"

    def xml(self):
        comment = f"<arxiv:comment>{escape(self.comment)}</arxiv:comment>" if self.comment else ""
        return (
            f"<entry><id>http://arxiv.org/abs/{self.id}v{self.version}</id>"
            f"<title>{escape(self.title)}</title><summary> {escape(self.abstract)}\n</summary>"
            f"<published>{self.published}T08:00:00Z</published>"
            f"<updated>{self.published}T08:00:00Z</updated>"
            f'<author><name>Example Lab</name></author><category term="cs.DC"/>{comment}</entry>'
        )


def feed(*entries, total=None):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><feed xmlns="http://www.w3.org/2005/Atom"'
        ' xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/"'
        ' xmlns:arxiv="http://arxiv.org/schemas/atom"><title>arXiv Query</title>'
        f"<opensearch:totalResults>{len(entries) if total is None else total}"
        f"</opensearch:totalResults>{''.join(entries)}</feed>"
    )


def error_feed(key):
    return feed(
        f"<entry><id>https://arxiv.org/api/errors#incorrect_id_format_for_{key}</id>"
        f"<title>Error</title><summary>incorrect id format for {key}</summary></entry>"
    )


def latexml(body, title="A title", abstract="An abstract."):
    """A page in the shape of arXiv's HTML, with `body` as its one section."""
    return (
        '<html><body><article class="ltx_document">'
        f'<h1 class="ltx_title ltx_title_document">{title}</h1>'
        f'<div class="ltx_abstract"><p class="ltx_p">{abstract}</p></div>'
        '<section class="ltx_section"><h2 class="ltx_title ltx_title_section">'
        f'<span class="ltx_tag">1 </span>Results</h2>{body}</section>'
        '<section class="ltx_bibliography"></section></article></body></html>'
    )


class ArxivServer(Server):
    def __init__(self):
        super().__init__()
        self.entries = {}
        self.faults = []
        self.outage = None
        self.variables = {
            "CLAIMFLOW_ARXIV_API_URL": f"{self.url}/api/query",
            "CLAIMFLOW_ARXIV_URL": self.url,
        }

    def add(self, id, title="A title", abstract="An abstract.", *, html=None, pdf=None, **fields):
        """Add the paper's next version."""
        versions = self.entries.setdefault(id, [])
        versions.append(Entry(id, len(versions) + 1, title, abstract, **fields))
        for key in (id, f"{id}v{len(versions)}"):
            if html:
                self.routes[f"/html/{key}"] = html_answer(html)
            if pdf:
                self.routes[f"/pdf/{key}"] = Answer(pdf, 200, {"Content-Type": "application/pdf"})
        return versions[-1]

    @property
    def queries(self):
        return [request.query for request in self.seen if request.path == "/api/query"]

    def answer(self, request):
        if request.path != "/api/query":
            return super().answer(request)
        if self.faults or self.outage:
            return self.faults.pop(0) if self.faults else self.outage
        keys = [key for key in request.query.get("id_list", "").split(",") if key]
        for key in keys:
            if not WELL_FORMED.fullmatch(key):
                return Answer(error_feed(key), 400)
        found = self._by_id(keys) if keys else self._by_title(request.query["search_query"])
        start = int(request.query.get("start", 0))
        page = found[::-1][start : start + int(request.query.get("max_results", 10))]
        return Answer(feed(*(entry.xml() for entry in page), total=len(found)))

    def _by_id(self, keys):
        found = []
        for key in keys:
            id, version = WELL_FORMED.fullmatch(key).groups()
            versions = self.entries.get(id, [])
            found += [e for e in versions if e.version == int(version or len(versions))]
        return found

    def _by_title(self, query):
        phrases = [_words(phrase) for phrase in re.findall(r'ti:"([^"]*)"', query)]
        latest = [versions[-1] for versions in self.entries.values()]
        return [e for e in latest if any(phrase in _words(e.title) for phrase in phrases)]


def _words(text):
    return " ".join(re.findall(r"\w+", text.lower()))
