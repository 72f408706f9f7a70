"""Proxies, certificates and resolvers. The resolver is a stub, and every socket is on loopback."""

import os
import socket
import ssl
from unittest import mock

import httpx
import pytest
import trustme

from claimflow.orchestration.server import is_up
from claimflow.processes import free_port
from claimflow.sources.addresses import vetted_addresses
from claimflow.sources.faults import Fault
from claimflow.sources.proxies import CERTIFICATE_VARIABLES
from tests.sources.proxy import Proxy
from tests.sources.server import Answer, Server, html

ARTICLE = html("<h1>Kestrel 2</h1><p>Kestrel now serves 4,100 tokens/s on one card.</p>")


@pytest.fixture(autouse=True)
def names(monkeypatch, quick_and_direct):
    """What the resolver knows, in an environment without proxies or certificates."""
    known = {"127.0.0.1": ["127.0.0.1"], "localhost": ["127.0.0.1"]}

    def resolve(host, port, *_, **__):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (a, port)) for a in known[host]]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with mock.patch.dict(os.environ):
        for name in list(os.environ):
            if name.lower().endswith("_proxy") or name in CERTIFICATE_VARIABLES:
                del os.environ[name]
        yield known


@pytest.fixture
def authority(tmp_path):
    made = trustme.CA()
    made.cert_pem.write_to_path(tmp_path / "company.pem")
    return made


@pytest.fixture(params=["http", "https"])
def site(request, authority, tmp_path):
    """The address of a page whose name only the proxy knows, and the proxy."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("blog.test").configure_cert(context)
    os.environ["SSL_CERT_FILE"] = str(tmp_path / "company.pem")
    with Server(context if request.param == "https" else None) as server:
        server.routes["/post"] = ARTICLE
        with Proxy(server.port) as proxy:
            yield f"{request.param}://blog.test/post", proxy


def page(run, url, proxy):
    os.environ["ALL_PROXY"] = proxy
    return run(fetch_pages=True).page(url)


@pytest.mark.parametrize("scheme", ["http://", "", "socks5://", "socks5h://", "socks://"])
def test_a_name_that_only_the_proxy_resolves(run, site, scheme):
    url, proxy = site
    assert page(run, url, scheme + proxy.address).title == "Kestrel 2"
    assert set(proxy.names) == {"blog.test"}


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_wants_a_login(run, site, scheme):
    url, proxy = site
    proxy.login = "me:hush"
    for login in ("", "me:hush-not@"):
        reason = page(run, url, f"{scheme}://{login}{proxy.address}").reason
        assert "user name and password" in reason and "hush" not in reason
    assert page(run, url, f"{scheme}://me:hush@{proxy.address}").title == "Kestrel 2"


@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_that_is_down_is_named(run, scheme):
    assert "proxy" in page(run, "https://blog.test/", f"{scheme}://127.0.0.1:{free_port()}").reason


@pytest.mark.parametrize("site", ["https"], indirect=True)
def test_certificates_that_are_not_trusted(run, site, tmp_path):
    url, proxy = site
    del os.environ["SSL_CERT_FILE"]
    assert "SSL_CERT_FILE" in page(run, url, proxy.address).reason
    os.environ["SSL_CERT_FILE"] = str(tmp_path / "gone.pem")
    assert "gone.pem, which does not exist" in page(run, url, proxy.address).reason


@pytest.mark.parametrize("site", ["http"], indirect=True)
@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("host", ["wiki", "wiki.internal", "app.localhost", "127.1", "inner.test"])
def test_the_guard_holds_behind_a_proxy(run, site, names, scheme, host):
    _, proxy = site
    names["inner.test"] = ["127.0.0.1"]
    assert "private address" in page(run, f"http://{host}/", f"{scheme}://{proxy.address}").reason
    assert proxy.names == []


@pytest.mark.parametrize(
    ("host", "addresses", "allowed", "passes"),
    [
        ("blog.test", ["198.18.0.7", "fdfe:dcba:9876::7"], [], True),
        ("198.18.0.7", ["198.18.0.7"], [], False),
        ("wiki.corp", ["198.18.0.7"], [], False),
        ("blog.test", ["198.18.0.7", "10.0.0.7"], [], False),
        ("wiki.corp", ["10.0.0.7"], ["wiki.other", "10.0.0.0/24"], True),
        ("wiki.corp", ["10.0.1.7"], ["10.0.0.0/24", "fd00::/8"], False),
    ],
)
def test_fake_addresses_and_allowed_ranges(names, host, addresses, allowed, passes):
    names[host] = addresses
    if passes:
        assert vetted_addresses(host, 80, allowed) == addresses
    else:
        with pytest.raises(Fault, match="private address"):
            vetted_addresses(host, 80, allowed)


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_never_goes_through_a_proxy(run, server, scheme, host):
    server.routes["/api/health"] = Answer("true")
    api = f"http://{host}:{server.port}/api"
    with Proxy(server.port) as proxy:
        os.environ.update(ALL_PROXY=f"{scheme}://{proxy.address}", NO_PROXY="wiki.corp")
        assert run(offline=True).http.post(f"{api}/health", {}).status == 200
        assert is_up(api)
        assert httpx.get(f"{api}/health").status_code == 200  # as Prefect's client asks
        assert proxy.names == []
    assert os.environ["no_proxy"] == "wiki.corp,127.0.0.1,localhost"
