"""The GitHub client, one test for each way of failing."""

import logging
import time

import pytest

from claimflow.records import Absent, Unavailable
from claimflow.settings import load_settings
from claimflow.sources.github import GitHub
from claimflow.sources.http import Http
from tests.flags.desk import as_json, release
from tests.sources.server import Answer, Server, redirect

NAME = "example-lab/quillon"
RELEASES = f"/repos/{NAME}/releases"
TOKEN = "made-up-token"


def client(**settings):
    return GitHub(Http(load_settings(**settings)))


def test_pages_are_followed_and_tags_added_but_not_drafts(github):
    github.page_size = 2
    history = client().history(NAME)
    tags = {each.tag: each.tag_only for each in history.releases}
    assert (history.complete, len(tags)) == (True, 9)
    assert (tags["v1.2.0"], tags["v1.5.1rc0"], "v9.0.0" in tags) == (False, True, False)


def test_a_moved_repository_gives_its_new_name(github):
    link = "https://github.example/new-lab/quill/releases/tag/v1.0.0"
    for path, reply in (
        ("", {"full_name": "new-lab/quill"}),
        ("/releases", [release("v1.0.0", "2031-01-01", html_url=link)]),
        ("/tags", []),
    ):
        github.routes[f"/repos/{NAME}{path}"] = redirect(f"/repositories/7{path}", 301)
        github.routes[f"/repositories/7{path}"] = as_json(reply)
    assert client().repository(NAME).name == client().history(NAME).repository == "new-lab/quill"


def test_a_missing_repository_is_absent(github):
    assert isinstance(client().history("example-lab/none"), Absent)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Answer("", 500), "HTTP 500"),
        (Answer("", 401), "token"),
        (Answer("", 403), "HTTP 403"),
        (Answer('[{"tag_name": "v1'), "malformed"),
        (as_json({"message": "not a list"}), "malformed"),
        (as_json([], headers={"Link": '</gone>; rel="next"'}), "HTTP 404"),
    ],
)
def test_a_fault_is_unavailable_and_is_tried_again(github, answer, words):
    github.routes[RELEASES] = answer
    history = client().history(NAME)
    assert isinstance(history, Unavailable)
    assert words in history.reason
    del github.routes[RELEASES]
    assert not isinstance(client(cache_hours=0 if answer.headers else 1).history(NAME), Unavailable)


def test_a_spent_rate_limit_stops_requests_but_not_searches(github):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 900)}
    github.routes[RELEASES] = Answer("", 403, spent)
    asking = client()
    assert "rate limit" in asking.history(NAME).reason
    assert "rate limit" in asking.repository(NAME).reason
    assert asking.search("quillon") == []
    assert github.paths == [RELEASES, "/search/repositories"]


def test_a_token_is_not_held_to_the_limit_that_was_spent_without_it(github):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 900)}
    github.routes[RELEASES] = Answer("", 403, spent)
    assert "rate limit" in client(arxiv_delay=1).history(NAME).reason
    del github.routes[RELEASES]
    assert "rate limit" in client(arxiv_delay=1).history(NAME).reason
    assert client(arxiv_delay=1, github_token="not-a-token").history(NAME).releases


def test_answers_are_cached_and_serve_offline(github):
    first = client().history(NAME)
    asked = len(github.seen)
    assert client().history(NAME) == client(offline=True).history(NAME) == first
    assert len(github.seen) == asked


def test_a_search_sends_plain_words(github):
    client().search('Tidepool user:someone "x"')
    assert github.seen[0].query["q"] == "Tidepool user someone x"


def test_the_token_goes_to_github_alone(github, home, caplog):
    caplog.set_level(logging.DEBUG)
    with Server() as elsewhere:
        elsewhere.routes["/moved"] = as_json({"full_name": NAME})
        github.routes[f"/repos/{NAME}"] = redirect(f"{elsewhere.url}/moved")
        github.routes[RELEASES] = as_json([], headers={"Link": f'<{elsewhere.url}/2>; rel="next"'})
        asking = client(github_token=TOKEN)
        assert asking.repository(NAME).name == NAME
        assert "another host" in asking.history(NAME).reason
    assert {request.headers["authorization"] for request in github.seen} == {f"Bearer {TOKEN}"}
    assert [(r.path, "authorization" in r.headers) for r in elsewhere.seen] == [("/moved", False)]
    files = [path for path in home.rglob("*") if path.is_file()]
    assert TOKEN not in caplog.text
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)
