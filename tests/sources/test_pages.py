"""Every connection here goes to the test's own server: the resolver is a stub."""

import socket

import pytest

from claimflow.sources import addresses, store
from claimflow.sources.documents import html_tables, outline
from tests.sources.pdfs import simple_pdf
from tests.sources.server import Answer, html, redirect

ARTICLE = "<h1>Kestrel 2</h1><p>Kestrel now serves 4,100 tokens/s on one card.</p>"


@pytest.fixture(autouse=True)
def resolver(monkeypatch):
    """Every name leads to loopback. Gives the names that were asked for."""
    asked = []

    def resolve(host, port, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


@pytest.fixture
def read(run, server):
    def page(path="/post", host="blog.test", **settings):
        sources = run(**{"fetch_pages": True, "allow_hosts": ["blog.test"]} | settings)
        return sources.page(f"http://{host}:{server.port}{path}")

    server.routes["/post"] = html(ARTICLE)
    return page


def test_a_page_is_read_once(read, server):
    document = read("/post#results")
    assert (document.title, len(document.passages)) == ("Kestrel 2", 1)
    assert read().digest == read(offline=True).digest == document.digest
    assert server.paths == ["/robots.txt", "/post"]


def test_each_state_of_a_page_is_kept(read, server, home):
    first = read()
    server.routes["/post"] = html(ARTICLE.replace("4,100", "3,900"))
    second = read(cache_hours=0)
    kept = [(home / "documents" / f"{d.digest}.html").read_text() for d in (first, second)]
    assert "4,100" in kept[0] and "3,900" in kept[1]


WHOLE = f"<html><body>{ARTICLE}<p>It needs 12 GB of memory, and no more.</p></body></html>"


@pytest.mark.parametrize(
    "later",
    [
        "<html><body><h1>Hold tight</h1><p>Our hamsters are resting until noon.</p></body></html>",
        "<html><body><h1>Blog</h1>" + "<p>Read our other fine posts.</p>" * 50 + "</body></html>",
        WHOLE.replace("<body>", "<body id=x>").partition("12 GB")[0],
    ],
    ids=["notice", "another page", "cut off"],
)
def test_a_page_that_loses_its_text_is_believed_only_days_later(read, server, monkeypatch, later):
    server.routes["/post"] = [html(WHOLE), html(later)]
    good = read()
    for _ in range(2):
        assert read(cache_hours=0).reason.startswith("the page ")
    assert read(offline=True) == good
    monkeypatch.setattr(store, "DOUBT_SECONDS", 0)
    assert read(cache_hours=0).digest != good.digest


def test_what_was_not_read_of_a_page_is_named(read, server, monkeypatch):
    monkeypatch.setattr(html_tables, "MAX_ROWS", 3)
    monkeypatch.setattr(html_tables, "MAX_COLUMNS", 2)
    monkeypatch.setattr(outline, "MAX_CELLS", 3)
    table = "<table><tr><th>Engine<th>TTFT<th>Cost" + "<tr><td>Pike<td>40<td>2" * 3 + "</table>"
    server.routes["/post"] = html(f"<main>{table * 3}")
    unread = read().unread
    assert unread[:2] == [
        "not read: table 1 in introduction after row 3",
        "not read: table 1 in introduction after column 2",
    ]
    assert "after the first 3 cells" in unread[-2] and "breaks off" in unread[-1]


@pytest.mark.parametrize("setting", [{"offline": True}, {"fetch_pages": False}])
def test_pages_can_be_left_alone(read, server, setting):
    assert "neither the library nor the cache" in read(**setting).reason
    assert server.seen == []


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (Answer("User-agent: *\nDisallow: /po"), "list the copy in a sources.toml"),
        (Answer("User-agent: claimflow\nDisallow: /\n\nUser-agent: *\nAllow: /"), "robots.txt"),
        (Answer("", 500), "HTTP 500"),
    ],
)
def test_crawl_rules(read, server, robots, cause):
    server.routes["/robots.txt"] = robots
    assert cause in read().reason
    assert "/post" not in server.paths


def test_crawl_rules_hold_after_a_redirect(read, server):
    server.routes |= {
        "/robots.txt": Answer("User-agent: *\nDisallow: /post"),
        "/a": redirect("/post"),
    }
    assert "robots.txt" in read("/a").reason
    assert "/post" not in server.paths


def test_a_crawl_delay_too_long_to_wait_for(read, server):
    server.routes["/robots.txt"] = Answer("User-agent: *\nCrawl-delay: 3600")
    assert read().title == "Kestrel 2"
    assert "3600 s between requests" in read("/other").reason


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (html("", 401), "login"),
        (html("", 404), "does not exist"),
        (redirect("/login?next=/post"), "login"),
        (html('<p>Welcome back, reader</p><form><input type="password"></form>'), "login"),
        (html("<p>The results are in. Subscribe to continue reading.</p>"), "login"),
        (html("<p>请登录后查看全文</p>"), "login"),
        (html('<div id="app"></div><script src="app.js"></script>'), "empty shell"),
        (html("<p>Please enable JavaScript to use this site.</p>"), "empty shell"),
        (html(""), "empty"),
        (html("<h1>Sorry</h1><p>We are down for scheduled maintenance until 14:00.</p>"), "notice"),
        (html("<h1>404</h1><p>The page you asked for could not be found.</p>"), "notice"),
        (html("<p>该内容已被发布者删除,请返回首页继续浏览其他内容。</p>"), "notice"),
        (redirect("/"), "front page"),
        (Answer(b"\x89PNG", headers={"Content-Type": "image/png"}), "image/png"),
    ],
)
def test_what_is_no_page_is_unavailable_and_not_cached(read, server, answer, cause):
    server.routes |= {"/post": [answer, html(ARTICLE)], "/login": html(ARTICLE), "/": html(ARTICLE)}
    assert cause in read().reason
    assert read().title == "Kestrel 2"


@pytest.mark.parametrize(
    "answer",
    [
        Answer(
            "<p>吞吐量提升 3 倍</p>".encode("gbk"),
            headers={"Content-Type": "text/html; charset=gb2312"},
        ),
        Answer('<meta charset="gbk"><p>吞吐量提升 3 倍</p>'.encode("gbk")),
        Answer("<p>吞吐量提升 3 倍</p>", headers={"Content-Type": "text/html"}),
        Answer("吞吐量提升 **3** 倍", headers={"Content-Type": "text/markdown"}),
    ],
)
def test_encodings_and_markdown(read, server, answer):
    server.routes["/post"] = answer
    assert read().passages[0].text == "吞吐量提升 3 倍"


def test_a_kept_page_is_read_in_the_charset_of_its_header(read, run, server):
    headers = {"Content-Type": "text/html; charset=windows-1252"}
    server.routes["/post"] = Answer(
        "<p>It is 3× faster, at 5 µs</p>".encode("cp1252"), headers=headers
    )
    document = read()
    assert run().kept(document.source, document.digest) == document


def test_a_cited_pdf(read, server):
    server.routes["/post"] = Answer(simple_pdf("It serves 4,100 tokens a second."))
    assert "4,100" in read().passages[0].text


def test_a_saved_page_answers_for_other_spellings_of_its_address(run, tmp_path):
    (tmp_path / "post.md").write_text("Kestrel serves 4,100 tokens/s.", encoding="utf-16")
    (tmp_path / "sources.toml").write_text('[pages]\n"https://blog.test/post/" = "post.md"')
    url = "http://www.blog.test/post?utm_source=feed#top"
    document = run(sources=[tmp_path], offline=True).page(url)
    assert (document.source, document.passages[0].text) == (url, "Kestrel serves 4,100 tokens/s.")


def test_a_saved_page_is_known_by_its_bytes_as_a_fetched_one_is(run, tmp_path):
    (tmp_path / "post.txt").write_text("<!doctype html><p>Kestrel serves <b>4,100</b> tokens/s.")
    (tmp_path / "sources.toml").write_text('[pages]\n"https://blog.test/post" = "post.txt"')
    document = run(sources=[tmp_path], offline=True).page("https://blog.test/post")
    assert document.passages[0].text == "Kestrel serves 4,100 tokens/s."


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "other.test"])
def test_a_private_address_is_never_reached(read, server, host):
    assert "CLAIMFLOW_ALLOW_HOSTS" in read(host=host).reason
    assert server.seen == []


def test_nor_after_a_redirect(read, server):
    server.routes["/a"] = redirect(f"http://inner.test:{server.port}/post")
    assert "private address" in read("/a").reason
    assert server.paths == ["/robots.txt", "/a"]


def test_nor_through_a_redirect_of_the_crawl_rules(read, server):
    server.routes["/robots.txt"] = redirect(f"http://inner.test:{server.port}/post")
    assert "private address" in read().reason
    assert server.paths == ["/robots.txt"]


def test_nor_through_a_proxy(read, server, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", server.url)
    assert "private address" in read(host="inner.test").reason
    assert server.seen == []
    assert read().title == "Kestrel 2"


def test_a_host_may_be_allowed_for_one_port(read, server):
    assert "private address" in read(allow_hosts=["blog.test:1"]).reason
    assert read(allow_hosts=[f"BLOG.test:{server.port}"]).title == "Kestrel 2"


def test_a_name_that_is_rebound_after_the_first_request(read, server, resolver, monkeypatch):
    verdicts = iter([True])
    monkeypatch.setattr(addresses, "is_public", lambda address: next(verdicts, False))
    assert "private address" in read(host="shifty.test").reason
    assert server.paths == ["/robots.txt"]
    # One look-up for each connection: the address that was vetted is the one connected to.
    assert resolver == ["shifty.test", "127.0.0.1", "shifty.test"]


def test_an_address_with_credentials_is_not_requested(read, server):
    assert "password" in read(host="me:secret@blog.test").reason
    assert server.seen == []


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.0.1", "169.254.0.1"),
        *("100.64.0.1", "224.0.0.1", "::1", "::", "fe80::1", "fc00::1", "fec0::1"),
        *("::ffff:127.0.0.1", "::7f00:1", "2002:7f00:1::", "64:ff9b::a00:1"),
    ],
)
def test_addresses_that_are_not_public(address):
    assert not addresses.is_public(address)


def test_addresses_that_are_public():
    assert all(map(addresses.is_public, ["11.0.0.1", "2600::1", "::ffff:11.0.0.1"]))
