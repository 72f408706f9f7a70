"""From a brief's text to its sightings and version claims, against a loopback GitHub."""

import json
from urllib.parse import urlencode

from claimflow import flags
from claimflow.briefs import extract
from claimflow.quantities import load_vocabulary
from claimflow.records import Brief, Paper, Ref, SourceContent
from claimflow.settings import load_settings
from claimflow.sources.github import GitHub
from claimflow.sources.http import Http
from tests.sources.server import Answer, Server


class GitHubServer(Server):
    """Lists are paged as GitHub pages them. Every product in the tests is fictional."""

    page_size = 100

    def __init__(self):
        super().__init__()
        self.lists = {}
        self.found = []

    def add(self, name, releases=(), tags=(), **fields):
        """A release is (tag, date, notes), or the fields of GitHub's reply."""
        published = [each if isinstance(each, dict) else release(*each) for each in releases]
        self.lists[f"/repos/{name}/releases"] = published[::-1]
        self.lists[f"/repos/{name}/tags"] = [
            {"name": tag}
            for tag in (*tags, *(r["tag_name"] for r in published[::-1] if not r["draft"]))
        ]
        self.routes[f"/repos/{name}"] = as_json({"full_name": name, "size": 10, **fields})

    def answer(self, request):
        if request.path in self.routes:
            return super().answer(request)
        if request.path == "/search/repositories":
            return as_json({"items": self.found, "incomplete_results": False})
        if request.path not in self.lists:
            return as_json({"message": "Not Found"}, 404)
        items, page = self.lists[request.path], int(request.query.get("page", 1))
        end = page * self.page_size
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': page + 1})}"
        link = {"Link": f'<{following}>; rel="next"'} if end < len(items) else {}
        return as_json(items[end - self.page_size : end], headers=link)


def release(tag, date, notes="", **fields):
    return {
        "tag_name": tag,
        "name": None,
        "body": notes,
        "published_at": f"{date}T10:00:00Z",
        "draft": False,
        "prerelease": False,
    } | fields


def as_json(value, status=200, headers=None):
    return Answer(json.dumps(value), status, headers or {})


def paper(abstract, title="A study", document=None, **fields):
    """The reading of arXiv 3103.01234."""
    record = Paper(id="3103.01234", title=title, abstract=abstract, **fields)
    reading = SourceContent(source="arxiv:3103.01234", paper=record, document=document)
    return {Ref(kind="arxiv", key="3103.01234"): reading}


def _prepare(text, readings):
    settings = load_settings()
    brief = Brief(path="/desk/brief-2031-03-05.md", digest="", lines=text.split("\n"))
    extraction = extract(brief, load_vocabulary())
    parsed = flags.parse_flags(extraction, settings)
    return extraction, parsed, GitHub(Http(settings)).facts(flags.lookups(parsed, readings))


def sighting(doubt, readings=None, above="", label="F1"):
    """`doubt` is a title, and on further lines its text. The brief is of Wednesday 5 March 2031."""
    text = f"# Brief 2031-03-05\n\n{above}\n\n## Open questions\n\n### {label}: {doubt}"
    extraction, parsed, facts = _prepare(text, readings or {})
    (found,) = flags.assess(extraction, parsed, [], readings or {}, facts)
    return found


def version_claims(text):
    _, parsed, facts = _prepare(f"# Brief 2031-03-05\n\n{text}", {})
    return flags.check_versions(parsed, facts)
