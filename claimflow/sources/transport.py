"""One request and its reply, within limits on address, time and size. No redirect, no retry."""

import errno
import json
import re
import socket
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from socks import ProxyConnectionError
from urllib3.connection import HTTPConnection
from urllib3.contrib.socks import SOCKSConnection

from claimflow.sources.addresses import vetted_addresses
from claimflow.sources.faults import Fault, Stalled, Transient, Unreachable
from claimflow.sources.messages import Reply, Request
from claimflow.sources.proxies import proxy_for, trusted_certificates

CONNECT_SECONDS = 4.0
ADDRESSES_TRIED = 4
CHUNK = 1 << 16


@dataclass(frozen=True)
class Limits:
    idle_seconds: float
    total_seconds: float
    max_bytes: int
    allowed_hosts: Collection[str] | None


def exchange(request: Request, limits: Limits) -> Reply:
    host = request.host
    adapter = _VettingAdapter(limits)
    watchdog = threading.Timer(limits.total_seconds, adapter.cut)
    watchdog.daemon = True
    watchdog.start()
    try:
        reply = adapter.carry(request)
    except requests.exceptions.SSLError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Fault(
                f"the certificate of {host} is not trusted; if your network has certificates "
                "of its own, name their file in SSL_CERT_FILE"
            ) from None
        if not adapter.was_cut:
            raise Fault(f"no secure connection could be made to {host}") from None
    except requests.exceptions.ProxyError as error:
        status = re.search(r"Tunnel connection failed: (\d{3})", str(error))
        raise _proxy_fault(host, f"HTTP {status[1]}" if status else "no answer") from None
    except ValueError:
        # The library's message would quote the header or the address, and so a credential.
        raise Fault(f"the request to {host} is malformed") from None
    except (OSError, urllib3.exceptions.HTTPError) as error:
        if _timed_out(error):
            raise Stalled(f"{host} did not answer within {limits.idle_seconds:g} s") from None
        if not adapter.was_cut:
            raise Transient(f"{host} broke off its reply") from None
    else:
        if not adapter.was_cut:
            return reply
    finally:
        watchdog.cancel()
        adapter.close()
    raise Stalled(f"{host} did not finish its reply within {limits.total_seconds:g} s")


def _proxy_fault(host: str, cause: str) -> Fault:
    if cause == "HTTP 407" or "authentication" in cause:
        return Fault(f"the proxy wants a valid user name and password in its address ({cause})")
    return Transient(f"the proxy did not connect to {host} ({cause})")


def _through_socks(connection: SOCKSConnection) -> socket.socket:
    try:
        return SOCKSConnection._new_conn(connection)
    except urllib3.exceptions.NewConnectionError as error:
        if isinstance(error.__context__, ProxyConnectionError):
            raise Unreachable("the SOCKS proxy could not be reached", silent=False) from None
        raise _proxy_fault(connection.host, str(error).rpartition(": ")[2]) from None


def _timed_out(error: BaseException) -> bool:
    kinds = (requests.Timeout, urllib3.exceptions.ReadTimeoutError)
    return any(isinstance(cause, kinds) for cause in (error, *error.args))


class _VettingAdapter(HTTPAdapter):
    """An adapter that opens its own socket, so that it can vet the address and hang up.

    It is used without a `Session`, which would read a redirect's body without limit and would
    add the user's .netrc credentials.
    """

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.limits = limits
        self.was_cut = False
        self._proxy: str | None = None
        self._sockets: list[socket.socket] = []

    def carry(self, request: Request) -> Reply:
        prepared = requests.Request(
            request.method,
            request.url,
            headers=dict(request.headers),
            data=None if request.payload is None else json.dumps(request.payload).encode(),
        ).prepare()
        target = urlsplit(prepared.url or "")
        secure = target.scheme == "https"
        self._proxy = proxy_for(target.geturl())
        if self._proxy:
            # The socket goes to the user's proxy, so the target has to be vetted beforehand.
            port = target.port or (443 if secure else 80)
            vetted_addresses(target.hostname or "", port, self.limits.allowed_hosts, proxied=True)
        with self.send(
            prepared,
            stream=True,
            timeout=self.limits.idle_seconds,
            proxies={"all": self._proxy} if self._proxy else {},
            verify=trusted_certificates() if secure else True,
        ) as response:
            if response.status_code == 407:
                raise _proxy_fault(request.host, "HTTP 407")
            body = b"" if response.is_redirect else self._read(response, request.host)
            headers = {name.lower(): value for name, value in response.headers.items()}
            return Reply(request.url, response.status_code, headers, body)

    def _read(self, response: requests.Response, host: str) -> bytes:
        limit = self.limits.max_bytes
        too_large = Fault(f"the reply from {host} is over the limit of {limit / 1e6:g} MB")
        declared = response.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise too_large
        body = bytearray()
        for chunk in response.iter_content(CHUNK):
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        connect = {"_new_conn": lambda connection: self._open(connection)}
        pool.ConnectionCls = type("VettedConnection", (pool.ConnectionCls,), connect)
        return pool

    def _open(self, connection: HTTPConnection) -> socket.socket:
        if isinstance(connection, SOCKSConnection):
            opened = _through_socks(connection)
        else:
            opened = self._connect(connection.host, connection.port)
        opened.settimeout(self.limits.idle_seconds)
        # TLS takes the socket over, so the watchdog needs a handle of its own.
        self._sockets.append(socket.fromfd(opened.fileno(), opened.family, opened.type))
        if self.was_cut:
            self.cut()
        return opened

    def _connect(self, host: str, port: int) -> socket.socket:
        allowed = None if self._proxy else self.limits.allowed_hosts
        patience = min(CONNECT_SECONDS, self.limits.idle_seconds)
        refused = False
        for tried, address in enumerate(vetted_addresses(host, port, allowed)[:ADDRESSES_TRIED]):
            try:
                return socket.create_connection((address, port), patience / (1 + tried) ** 2)
            except OSError as error:
                refused |= error.errno == errno.ECONNREFUSED
        name = f"the proxy {host}:{port}" if self._proxy else host
        cause = "refused the connection" if refused else "could not be reached"
        raise Unreachable(f"{name} {cause}", silent=not refused)

    def cut(self) -> None:
        self.was_cut = True
        for handle in self._sockets:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        for handle in self._sockets:
            handle.close()
