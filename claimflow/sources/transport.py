"""One request and its reply, within limits on address, time and size. No redirect, no retry."""

import errno
import json
import os
import socket
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from claimflow.sources.faults import Fault, Stalled, Transient, Unreachable
from claimflow.sources.guard import vetted_addresses
from claimflow.sources.messages import Reply, Request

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
    line = _Line(limits)
    watchdog = threading.Timer(limits.total_seconds, line.cut)
    watchdog.daemon = True
    watchdog.start()
    try:
        reply = line.carry(request)
    except requests.exceptions.SSLError:
        if not line.was_cut:
            raise Fault(f"no secure connection could be made to {host}") from None
    except ValueError:
        # The library's message would quote the header or the address, and so a credential.
        raise Fault(f"the request to {host} is malformed") from None
    except (OSError, urllib3.exceptions.HTTPError) as error:
        if _timed_out(error):
            raise Stalled(f"{host} did not answer within {limits.idle_seconds:g} s") from None
        if not line.was_cut:
            raise Transient(f"{host} broke off its reply") from None
    else:
        if not line.was_cut:
            return reply
    finally:
        watchdog.cancel()
        line.close()
    raise Stalled(f"{host} did not finish its reply within {limits.total_seconds:g} s")


def _timed_out(error: BaseException) -> bool:
    kinds = (requests.Timeout, urllib3.exceptions.ReadTimeoutError)
    return any(isinstance(cause, kinds) for cause in (error, *error.args))


class _Line(HTTPAdapter):
    """An adapter that opens its own socket, so that it can vet the address and hang up.

    It is used without a `Session`, which would read a redirect's body without limit and would
    add the user's .netrc credentials.
    """

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.limits = limits
        self.was_cut = False
        self._allowed = limits.allowed_hosts
        self._sockets: list[socket.socket] = []

    def carry(self, request: Request) -> Reply:
        prepared = requests.Request(
            request.method,
            request.url,
            headers=dict(request.headers),
            data=None if request.payload is None else json.dumps(request.payload).encode(),
        ).prepare()
        with self.send(
            prepared,
            stream=True,
            timeout=self.limits.idle_seconds,
            proxies=dict(self._proxies(prepared.url or "")),
            verify=os.environ.get("REQUESTS_CA_BUNDLE") or True,
        ) as response:
            body = b"" if response.is_redirect else self._read(response, request.host)
            headers = {name.lower(): value for name, value in response.headers.items()}
            return Reply(request.url, response.status_code, headers, body)

    def _proxies(self, url: str) -> Mapping[str, str]:
        proxies = requests.utils.get_environ_proxies(url)
        if self._allowed is not None and requests.utils.select_proxy(url, proxies):
            # The socket goes to the user's proxy, so the target has to be vetted beforehand.
            target = urlsplit(url)
            port = target.port or (443 if target.scheme == "https" else 80)
            vetted_addresses(target.hostname or "", port, self._allowed)
            self._allowed = None
        return proxies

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
        connect = {"_new_conn": lambda connection: self._connect(connection.host, connection.port)}
        pool.ConnectionCls = type("VettedConnection", (pool.ConnectionCls,), connect)
        return pool

    def _connect(self, host: str, port: int) -> socket.socket:
        addresses = vetted_addresses(host, port, self._allowed)[:ADDRESSES_TRIED]
        patience = min(CONNECT_SECONDS, self.limits.idle_seconds)
        refused = False
        for tried, address in enumerate(addresses):
            try:
                opened = socket.create_connection((address, port), patience / (1 + tried) ** 2)
            except OSError as error:
                refused |= error.errno == errno.ECONNREFUSED
                continue
            opened.settimeout(self.limits.idle_seconds)
            # TLS takes the socket over, so the watchdog needs a handle of its own.
            self._sockets.append(opened.dup())
            if self.was_cut:
                self.cut()
            return opened
        cause = "refused the connection" if refused else "could not be reached"
        raise Unreachable(f"{host} {cause}", silent=not refused)

    def cut(self) -> None:
        self.was_cut = True
        for handle in self._sockets:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        for handle in self._sockets:
            handle.close()
