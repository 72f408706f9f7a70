"""Pages of GitHub are read through its API, here a loopback one."""

import json

import pytest

from claimflow.sources.github import GitHub, page_of
from tests.sources.server import Answer

REPOSITORY = "/repos/example-lab/quillon"
SITE = "https://github.com/example-lab/quillon"


@pytest.fixture
def read(run, server, monkeypatch):
    def refuse(*_):
        raise AssertionError("the site itself was asked")

    monkeypatch.setattr("claimflow.sources.pages.Pages._admit", refuse)
    return lambda path, **more: run(github_api_url=server.url, fetch_pages=True, **more).page(
        SITE + path
    )


@pytest.mark.parametrize(
    ("path", "unread"), [("/issues/7#issuecomment-1", 0), ("/pull/7/files", 1)]
)
def test_a_thread_is_read_with_its_comments(read, server, path, unread):
    server.routes = {
        f"{REPOSITORY}/issues/7": Answer('{"title": "Slow start", "body": "It takes 9 s."}'),
        f"{REPOSITORY}/issues/7/comments": Answer('[{"body": "Now **4 s**."}, {"body": null}]'),
    }
    document = read(path)
    assert [passage.text for passage in document.passages] == ["It takes 9 s.", "Now 4 s."]
    assert (document.title, len(document.unread)) == ("Slow start", unread)


@pytest.mark.parametrize(
    ("path", "route"),
    [("/blob/v2/docs/a.md?plain=1", "/contents/docs/a.md"), ("/tree/v2/docs/", "/readme/docs")],
)
def test_a_file_and_the_readme_of_a_folder(read, server, path, route):
    server.routes[REPOSITORY + route] = Answer("吞吐提升 3 倍")
    assert read(path).passages[0].text == "吞吐提升 3 倍"
    assert server.seen[0].query == {"ref": "v2"}


def test_the_token_opens_no_private_repository_to_a_brief(read, server):
    server.routes[REPOSITORY] = Answer('{"full_name": "example-lab/quillon", "private": true}')
    assert "no public repository" in read("/blob/main/a.md", github_token="made-up").reason
    assert server.paths == [REPOSITORY]


@pytest.mark.parametrize("path", ["", "/issues/new", "/blob/main/../../x", "/tree/main/%2e%2e/x"])
def test_other_addresses_are_not_put_to_the_api(path):
    assert page_of(SITE + path) is None


def test_lists_of_build_numbers_are_not_paged_through(run, server):
    builds = [{"tag_name": f"b{n}", "name": f"b{n}"} for n in range(100)]
    for route in (f"{REPOSITORY}/releases", f"{REPOSITORY}/tags"):
        server.routes[route] = Answer(json.dumps(builds), headers={"Link": '<?p=2>; rel="next"'})
    history = GitHub(run(github_api_url=server.url).http).history("example-lab/quillon")
    assert (len(server.seen), history.complete) == (2, False)
