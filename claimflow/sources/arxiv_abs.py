"""A paper's record from its `/abs` page, for when the API is too busy to give it."""

import re
from email.utils import parsedate_to_datetime

from claimflow.identifiers import split_version
from claimflow.records import Paper
from claimflow.sources.documents.content import Unreadable
from claimflow.sources.documents.markup import parse, text_of, tidy, with_class
from claimflow.sources.faults import Fault
from claimflow.sources.http import ARXIV_BANS, Http, Policy
from claimflow.sources.paper_versions import withdrawal_notice
from claimflow.sources.robots import Robots

_SUBMISSION = re.compile(r"\[v(\d{1,3})\] ?(\w{3}, \d\d? \w{3} \d{4} [\d:]{8})")


def from_abs_page(http: Http, robots: Robots, key: str) -> Paper | None:
    """The record on a paper's `/abs` page, or None unless the page is whole and is that paper's.

    None never shows that the paper is absent.
    """
    policy = Policy(bans=ARXIV_BANS, admit=robots.delay)
    try:
        reply = http.get(f"{http.settings.arxiv_url}/abs/{key}", policy=policy)
        return _paper(reply.body.decode(), key) if reply.status == 200 else None
    except (Fault, Unreadable, LookupError, ValueError):
        return None


def _paper(html: str, key: str) -> Paper | None:
    root = parse(html)

    def tags(name: str) -> list[str]:
        found = root.iterfind(f".//meta[@name='citation_{name}']")
        return [tidy(tag.get("content", "")) for tag in found]

    def part(name: str) -> str:
        return next(map(text_of, with_class(root, name)), "")

    paper_id, version = split_version(key)
    if tags("arxiv_id") != [paper_id] or "</html>" not in html:
        return None
    history = _SUBMISSION.findall(part("submission-history"))
    dates = {int(number): parsedate_to_datetime(day).date() for number, day in history}
    version = version or max(dates)
    abstract, comment = tags("abstract")[0], part("comments") or None
    return Paper(
        id=paper_id,
        version=version,
        latest_version=max(dates),
        title=tags("title")[0],
        abstract=abstract,
        authors=[" ".join(reversed(name.split(", ", 1))) for name in tags("author")],
        published=dates[1],
        updated=dates[version],
        categories=re.findall(r"\(([a-z-]+(?:\.[A-Za-z-]+)?)\)", part("subjects")),
        comment=comment,
        withdrawn=withdrawal_notice(comment, abstract),
    )
