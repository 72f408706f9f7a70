import gzip
import itertools
import logging
import socket
import subprocess
import sys
import time

import pytest

from claimflow.sources import addresses
from claimflow.sources.faults import Fault
from claimflow.sources.http import Policy
from tests.sources.server import Answer, Server, redirect

SECRET = {"Authorization": "Bearer hush-hush"}


def fault_of(send, *arguments, **options):
    with pytest.raises(Fault) as raised:
        send(*arguments, **options)
    return str(raised.value)


def test_a_reply_comes_whole_and_the_client_names_itself(run, server):
    server.routes["/a"] = Answer('{"n": 1}', headers={"X-Extra": "yes"})
    reply = run().http.get(server.url + "/a?q=a+b")
    assert (reply.status, reply.body, reply.headers["x-extra"]) == (200, b'{"n": 1}', "yes")
    assert server.seen[0].query == {"q": "a b"}
    assert server.seen[0].headers["user-agent"].startswith("claimflow/")


def test_a_final_status_is_a_reply_and_is_not_retried(run, server):
    assert run().http.get(server.url + "/missing").status == 404
    assert len(server.seen) == 1


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503])
def test_a_passing_fault_is_retried(run, server, status):
    server.routes["/a"] = [Answer("", status), Answer("fine")]
    assert run().http.get(server.url + "/a").body == b"fine"


def test_retries_are_bounded(run, server):
    server.routes["/a"] = Answer("", 500)
    assert "HTTP 500" in fault_of(run(http_retries=3).http.get, server.url + "/a")
    assert len(server.seen) == 4


def test_a_short_retry_after_is_waited_for(run, server):
    server.routes["/a"] = [Answer("", 429, {"Retry-After": "1"}), Answer("fine")]
    assert run().http.get(server.url + "/a").status == 200
    assert server.seen[1].at - server.seen[0].at >= 1


@pytest.mark.parametrize(
    "answer",
    [
        Answer("", 429, {"Retry-After": "900"}),
        Answer("", 503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
        Answer("", 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "4102444800"}),
    ],
)
def test_a_long_wait_ends_the_asking_for_every_run(run, server, answer):
    server.routes["/a"] = answer
    for _ in range(2):
        assert fault_of(run(arxiv_delay=0.01).http.get, server.url + "/a")
    assert len(server.seen) == 1


def test_a_lane_has_a_rate_limit_of_its_own(run, server):
    server.routes = {"/search": Answer("", 429, {"Retry-After": "900"}), "/a": Answer("fine")}
    http = run().http
    fault_of(http.get, server.url + "/search", policy=Policy(lane="search"))
    assert http.get(server.url + "/a").status == 200


def test_a_hanging_host_is_given_up_once(run, server):
    server.routes["/a"] = Answer("late", stall=1)
    http = run(http_timeout=0.1).http
    assert all("did not answer" in fault_of(http.get, server.url + "/a") for _ in range(3))
    assert len(server.seen) == 1


def test_an_endless_trickle_is_cut_off(run, server):
    server.routes["/a"] = Answer(time.sleep(0.01) or b"x" for _ in itertools.count())
    assert "did not finish" in fault_of(run(http_timeout=0.15).http.get, server.url + "/a")


@pytest.mark.parametrize(
    "answer",
    [
        Answer(b"x" * 2000),
        Answer(itertools.repeat(b"x" * 500)),
        Answer(gzip.compress(b"x" * 100_000), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["declared", "endless", "compressed"],
)
def test_size_is_capped(run, server, answer):
    server.routes["/a"] = answer
    assert "limit" in fault_of(run().http.get, server.url + "/a", policy=Policy(max_bytes=1000))


def test_a_body_shorter_than_promised_is_a_fault(run, server):
    server.routes["/a"] = Answer("95.", headers={"Content-Length": "50"})
    assert "broke off" in fault_of(run().http.get, server.url + "/a")


def test_a_redirect_loop_ends(run, server):
    server.routes["/a"] = redirect("/a")
    assert "redirects more than" in fault_of(run().http.get, server.url + "/a")


@pytest.mark.parametrize("target", ["file:///none", "http://[broken", "http://localhost:99999/"])
def test_a_redirect_must_lead_to_a_web_address(run, server, target):
    server.routes["/a"] = redirect(target)
    assert fault_of(run().http.get, server.url + "/a")


def test_credentials_stay_with_their_host(run, server):
    with Server() as other:
        server.routes = {"/a": redirect("/b"), "/b": redirect(other.url + "/c")}
        run().http.get(server.url + "/a", headers=SECRET)
        assert ["authorization" in seen.headers for seen in server.seen] == [True, True]
        assert "authorization" not in other.seen[0].headers


def test_a_post_does_not_follow_to_another_host(run, server):
    with Server() as other:
        server.routes["/a"] = redirect(other.url, 307)
        assert "another host" in fault_of(run().http.post, server.url + "/a", {"k": "值"})
        assert other.seen == []
    assert server.seen[0].body == rb'{"k": "\u503c"}'


@pytest.mark.parametrize("token", ["hush-hush", "hush-hush\nbroken"])
def test_credentials_reach_no_log_reason_or_file(run, server, caplog, home, token):
    caplog.set_level(logging.DEBUG)
    server.routes["/a"] = [Answer("", 500), Answer("fine")]
    try:
        found = run().http.get(
            server.url + "/a", headers={"Authorization": token}, policy=Policy(max_age=60)
        )
    except Fault as fault:
        found = fault
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert "hush" not in f"{caplog.text} {found} {stored}"


def test_the_cache_serves_until_it_is_old_and_offline_for_ever(run, server):
    server.routes["/a"] = [Answer("first"), Answer("second")]
    url = server.url + "/a"
    assert run().http.get(url, policy=Policy(max_age=60)).body == b"first"
    assert run().http.get(url, policy=Policy(max_age=60)).body == b"first"
    assert run(offline=True).http.get(url, policy=Policy(max_age=1e-9)).body == b"first"
    assert run().http.get(url, policy=Policy(max_age=1e-9)).body == b"second"


def test_offline_asks_only_a_local_endpoint_by_post(run, server):
    http = run(offline=True).http
    assert "offline" in fault_of(http.get, server.url)
    assert http.post(server.url, {}).status == 404
    assert [seen.method for seen in server.seen] == ["POST"]


def test_no_network_is_said_once_and_soon_believed(run, monkeypatch, caplog):
    asked = []

    def no_answer(host, *_, **__):
        asked.append(host)
        raise socket.gaierror(socket.EAI_AGAIN, "no answer")

    monkeypatch.setattr(socket, "getaddrinfo", no_answer)
    http = run().http
    for n in range(9):
        assert fault_of(http.get, f"http://h{n}.invalid/", policy=Policy(untrusted=True))
    assert (len(asked), len(caplog.records)) == (3, 1)
    fault_of(http.get, "http://configured.invalid/")
    assert asked[3:] == ["configured.invalid"]


@pytest.mark.parametrize("answer", [Answer("", 429), Answer("A secondary rate limit", 403)])
def test_a_rate_limit_that_names_no_time_gets_the_least_wait(run, server, answer):
    server.routes["/a"] = answer
    http = run().http
    for _ in range(3):
        assert "rate limit" in fault_of(http.get, server.url + "/a", policy=Policy(least_wait=60))
    assert len(server.seen) == 1


def test_a_resolver_that_hangs_is_not_waited_for(run, monkeypatch):
    monkeypatch.setattr(addresses, "RESOLVE_SECONDS", 0.05)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: time.sleep(1) or [])
    assert "could not be resolved" in fault_of(run().http.get, "http://slow.invalid/")


def test_the_delay_holds_across_processes(server):
    script = (
        "import sys; from claimflow.settings import load_settings\n"
        "from claimflow.sources.http import Http, Policy\n"
        "for _ in 'ab': Http(load_settings()).get(sys.argv[1], policy=Policy(delay=0.2))"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script, server.url]) for _ in range(2)]
    assert [process.wait(60) for process in processes] == [0, 0]
    gaps = [later.at - earlier.at for earlier, later in itertools.pairwise(server.seen)]
    assert len(gaps) == 3 and min(gaps) >= 0.19
