"""GitHub's REST API: releases, tags, repositories, search, and the text behind its pages."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlencode, urljoin

from pydantic import AliasPath, BaseModel, Field, TypeAdapter, ValidationError

from claimflow.flags.facts import Facts, History, Lookups, Release, Repository
from claimflow.records import Absent, Unavailable
from claimflow.sources.faults import Fault, Transient
from claimflow.sources.http import Http, Policy, Reply
from claimflow.sources.messages import origin

PAGE_SIZE = 100
MAX_PAGES = 10
SEARCH_RESULTS = 10
MAX_QUERY = 200
MARKDOWN = {"content-type": "text/markdown; charset=utf-8"}

T = TypeVar("T")

_PAGE = re.compile(
    r"https?://(?:www\.)?github\.com/(?P<repository>[\w-]+/[\w.-]+)/(?P<kind>issues|pull|blob|tree)"
    r"/(?P<ref>(?:(?<=issues/)|(?<=pull/))\d+|(?:(?<=blob/)|(?<=tree/))[^/?#]+)(?P<path>/[^?#]*)?",
    re.ASCII,
)
_VERSION = re.compile(r"\d\.\d")


class _ReleaseJson(BaseModel):
    tag_name: str
    name: str | None = None
    body: str | None = None
    draft: bool = False
    prerelease: bool = False
    published_at: dt.datetime | None = None
    html_url: str = ""

    def record(self) -> Release:
        return Release(
            tag=self.tag_name,
            published=self.published_at.date() if self.published_at else None,
            prerelease=self.prerelease,
            notes="\n".join(filter(None, (self.name, self.body))),
        )


class _TagJson(BaseModel):
    name: str


class _RepositoryJson(BaseModel):
    full_name: str
    description: str | None = None
    archived: bool = False
    size: int | None = None
    private: bool = False

    def record(self) -> Repository:
        return Repository(
            name=self.full_name,
            description=self.description or "",
            archived=self.archived,
            empty=self.size == 0,
        )


class _SearchJson(BaseModel):
    items: list[_RepositoryJson]
    incomplete_results: bool = False


class _PostJson(BaseModel):
    title: str = ""
    body: str | None = None


class _Quota(BaseModel):
    remaining: int = Field(validation_alias=AliasPath("resources", "core", "remaining"))


_QUOTA = TypeAdapter(_Quota)
_POST = TypeAdapter(_PostJson)
_COMMENTS = TypeAdapter(list[_PostJson])
_RELEASES = TypeAdapter(list[_ReleaseJson])
_TAGS = TypeAdapter(list[_TagJson])
_REPOSITORY = TypeAdapter(_RepositoryJson)
_SEARCH = TypeAdapter(_SearchJson)


class GitHub:
    """A client of GitHub's API. A look-up gives a record, `Absent` or `Unavailable`."""

    def __init__(self, http: Http) -> None:
        self._http = http
        self._api = http.settings.github_api_url
        self._headers = {"Accept": "application/vnd.github+json"}
        if token := http.settings.github_token:
            self._headers["Authorization"] = f"Bearer {token.get_secret_value().strip()}"

    def facts(self, lookups: Lookups) -> Facts:
        return Facts(
            histories={name: self.history(name) for name in lookups.histories},
            repositories={name: self.repository(name) for name in lookups.repositories},
            searches={words: self.search(words) for words in lookups.searches},
        )

    def history(self, repository: str) -> History | Absent | Unavailable:
        """The repository's releases, together with its tags that have no release."""
        try:
            base = f"{self._api}/repos/{quote(repository)}"
            published, all_releases = self._pages(
                f"{base}/releases", _RELEASES, lambda each: _VERSION.search(each.tag_name)
            )
            tags, all_tags = self._pages(f"{base}/tags", _TAGS, lambda t: _VERSION.search(t.name))
        except _NotFoundError:
            return _absent(repository)
        except Fault as fault:
            return Unavailable(reason=str(fault))
        releases = {each.tag_name: each.record() for each in published if not each.draft}
        for tag in tags:
            releases.setdefault(tag.name, Release(tag=tag.name, tag_only=True))
        return History(
            repository=_present_name(published) or repository,
            releases=list(releases.values()),
            complete=all_releases and all_tags,
        )

    def repository(self, name: str) -> Repository | Absent | Unavailable:
        try:
            return self._get(f"{self._api}/repos/{quote(name)}", _REPOSITORY)[0].record()
        except _NotFoundError:
            return _absent(name)
        except Fault as fault:
            return Unavailable(reason=str(fault))

    def search(self, words: str) -> list[Repository] | Unavailable:
        """The repositories that the words find, best match first."""
        # Only plain words are sent, so that a brief cannot add qualifiers.
        plain = " ".join(re.findall(r"\w[\w.+-]*", words))[:MAX_QUERY]
        query = urlencode({"q": plain, "per_page": SEARCH_RESULTS})
        try:
            found, _ = self._get(f"{self._api}/search/repositories?{query}", _SEARCH, "search")
        except Fault as fault:
            return Unavailable(reason=str(fault))
        return [item.record() for item in found.items]

    def requests_left(self) -> int:
        """How many requests the rate limit still allows. Asking costs none. Raises `Fault`."""
        return self._get(f"{self._api}/rate_limit", _QUOTA, cached=False)[0].remaining

    def page(self, page: re.Match[str]) -> Reply:
        """As Markdown: an issue or pull request with its comments, a file, or a folder's README.

        Raises `Fault`.
        """
        base = f"{self._api}/repos/{page['repository']}"
        # A brief must not get to read what only the token can see.
        if "Authorization" in self._headers and self._get(base, _REPOSITORY)[0].private:
            raise Fault(_absent(page["repository"]).reason)
        if page["kind"] in ("blob", "tree"):
            route = "contents" if page["kind"] == "blob" else "readme"
            path = quote(unquote(page["path"] or "")).rstrip("/")
            url = f"{base}/{route}{path}?{urlencode({'ref': unquote(page['ref'])})}"
            raw = self._headers | {"Accept": "application/vnd.github.raw+json"}
            reply = self._http.get(url, headers=raw, policy=Policy(least_wait=60))
            return replace(reply, headers=MARKDOWN)
        post, reply = self._get(f"{base}/issues/{page['ref']}", _POST)
        comments, whole = self._pages(f"{base}/issues/{page['ref']}/comments", _COMMENTS)
        if not whole:
            raise Fault(f"the page has over {PAGE_SIZE * MAX_PAGES:,} comments")
        parts = [f"# {post.title}", post.body or ""]
        parts += [f"## Comment\n\n{comment.body or ''}" for comment in comments]
        return replace(reply, headers=MARKDOWN, body="\n\n".join(parts).encode())

    def _pages(
        self, url: str, shape: TypeAdapter[list[T]], useful: Callable[[T], object] = bool
    ) -> tuple[list[T], bool]:
        """The items of a paged list, and whether they are all.

        A full page with no `useful` item is the last that is read.
        """
        items: list[T] = []
        url += f"?per_page={PAGE_SIZE}"
        for number in range(MAX_PAGES):
            try:
                page, reply = self._get(url, shape)
            except _NotFoundError as error:
                raise (Fault(str(error)) if number else error) from None
            items += page
            following = _next_page(reply)
            if following is None:
                return items, True
            if len(page) >= PAGE_SIZE and not any(map(useful, page)):
                break
            # The token goes with every page, so a link to another host is not followed.
            url = self._on_the_api(reply.url, following)
        return items, False

    def _on_the_api(self, base: str, link: str) -> str:
        try:
            url = urljoin(base, link)
        except ValueError:
            raise Fault("GitHub's link to the next page is malformed") from None
        if origin(url) != origin(self._api):
            raise Fault("GitHub's link to the next page leads to another host")
        return url

    def _get(
        self, url: str, shape: TypeAdapter[T], lane: str = "", *, cached: bool = True
    ) -> tuple[T, Reply]:
        policy = Policy(
            max_age=self._http.settings.cache_seconds if cached else 0,
            # GitHub limits a token apart from the address that it is used from.
            lane=f"{lane} with a token" if "Authorization" in self._headers else lane,
            least_wait=60,
            check=lambda reply: _check(_parse(reply, shape)),
        )
        reply = self._http.get(url, headers=self._headers, policy=policy)
        if reply.status == 404:
            raise _NotFoundError("GitHub answered HTTP 404")
        if reply.status == 401:
            raise Fault("GitHub does not accept the token (HTTP 401)")
        if reply.status != 200:
            raise Fault(f"GitHub answered HTTP {reply.status}")
        return _parse(reply, shape), reply


class _NotFoundError(Fault):
    """GitHub answered 404, as it does for a private repository and for a missing one alike."""


def page_of(url: str) -> re.Match[str] | None:
    """The parts of the address of a GitHub issue, pull request, file or folder, else None.

    These pages are filled in by JavaScript, or closed to robots, so the API is asked instead.
    """
    page = _PAGE.match(url)
    return None if page and {".", ".."} & set(unquote(page[0]).split("/")) else page


def _next_page(reply: Reply) -> str | None:
    from requests.utils import parse_header_links

    links = parse_header_links(reply.headers.get("link", ""))
    return next((link["url"] for link in links if link.get("rel") == "next"), None)


def _absent(repository: str) -> Absent:
    return Absent(reason=f"GitHub has no public repository {repository}")


def _parse(reply: Reply, shape: TypeAdapter[T]) -> T:
    try:
        return shape.validate_json(reply.body)
    except ValidationError:
        raise Transient("GitHub's reply is cut short or malformed") from None


def _check(answer: Any) -> None:
    if isinstance(answer, _SearchJson) and answer.incomplete_results:
        raise Transient("GitHub's search timed out")


def _present_name(releases: list[_ReleaseJson]) -> str | None:
    """The repository's name in its release links. A moved one also answers under its old name."""
    link = re.search(r"/([^/]+/[^/]+)/releases/tag/", releases[0].html_url) if releases else None
    return link[1] if link else None
