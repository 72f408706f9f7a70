"""HTTP requests and replies, and the origin of an address."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.parse import urljoin, urlsplit

from claimflow.sources.faults import Fault

REDIRECTS = frozenset({301, 302, 303, 307, 308})
HARMLESS_HEADERS = frozenset({"accept", "accept-encoding", "user-agent"})


@dataclass(frozen=True)
class Reply:
    """An HTTP reply. `url` is where the redirects ended. Header names are in lower case."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def location(self) -> str | None:
        return self.headers.get("location") if self.status in REDIRECTS else None

    @property
    def wait(self) -> float | None:
        """The seconds for which the host asks to be left alone, if it says."""
        asked = self.headers.get("retry-after", "").strip()
        try:
            if asked.isdecimal():
                return float(asked)
            if asked:
                return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
            if self.headers.get("x-ratelimit-remaining") == "0":
                return max(0, int(self.headers.get("x-ratelimit-reset", "")) - time.time())
        except (ValueError, OverflowError):
            pass
        return None

    def to_bytes(self) -> bytes:
        kept = {name: value for name, value in self.headers.items() if name != "set-cookie"}
        return json.dumps([self.url, self.status, kept]).encode() + b"\n" + self.body

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        head, _, body = data.partition(b"\n")
        url, status, headers = json.loads(head)
        return cls(url, status, headers, body)


@dataclass(frozen=True)
class Request:
    method: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    payload: Any = None

    @property
    def host(self) -> str:
        """Host and port: the only part of an address that messages and logs may show."""
        return origin(self.url)[1]

    def redirected(self, location: str) -> Self:
        """The next request. Credentials and payloads stay with the host they were meant for."""
        try:
            url = urljoin(self.url, location)
        except ValueError:
            raise Fault(f"{self.host} redirects to a malformed address") from None
        if origin(url) == origin(self.url):
            return replace(self, url=url)
        if self.method != "GET":
            raise Fault(f"{self.host} redirects to another host, {origin(url)[1]}")
        kept = {k: v for k, v in self.headers.items() if k.lower() in HARMLESS_HEADERS}
        return replace(self, url=url, headers=kept)


def origin(url: str) -> tuple[str, str]:
    """The scheme, and the host with its port."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.scheme, parts.netloc.rpartition("@")[2].lower()
    except ValueError:
        pass
    raise Fault("the address is not a valid http or https address")
