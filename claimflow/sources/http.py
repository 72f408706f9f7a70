"""The one HTTP layer: redirects, retries, politeness and the cache, over `transport`."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from claimflow import __version__
from claimflow.settings import Settings
from claimflow.sources.addresses import is_local
from claimflow.sources.cache import FOREVER, Cache
from claimflow.sources.faults import Banned, Fault, Stalled, Throttled, Transient, Unreachable
from claimflow.sources.messages import Reply, Request, origin
from claimflow.sources.pacing import Pacer

__all__ = ["ARXIV_BANS", "Http", "Policy", "Reply"]

log = logging.getLogger(__name__)

USER_AGENT = f"claimflow/{__version__} (checks the citations of research briefs)"
MAX_REDIRECTS = 5
TOTAL_TIME_FACTOR = 6
FIRST_BACK_OFF = 0.25
LONGEST_WAIT = 30.0
COOL_DOWN = 60.0
BAN_COOL_DOWN = 600.0
ARXIV_BANS = frozenset({403, 406})
OUTAGE_SECONDS = 300.0
SILENT_HOSTS_MEAN_NO_NETWORK = 3


@dataclass(frozen=True)
class Policy:
    """How one service is to be asked."""

    max_age: float = 0
    """Seconds for which a reply of status 200 is reused. At 0 nothing is stored."""
    delay: float = 0
    """Seconds between requests to the host, across processes."""
    lane: str = ""
    """The name of a part of the host that has a rate limit of its own."""
    timeout: float | None = None
    cools_if_slow: bool = True
    """After a timeout the host is left alone for a while. Else the caller counts its failures."""
    least_wait: float = 0
    """Seconds to stay away after a rate limit that names no time."""
    max_bytes: int = 20_000_000
    untrusted: bool = False
    """The address comes from a brief, so it must be public."""
    bans: frozenset[int] = frozenset()
    """Statuses after which a retry would prolong the refusal."""
    check: Callable[[Reply], None] | None = None
    """Raises `Transient`, or another `Fault`, if a reply of status 200 is not what it should be."""
    admit: Callable[[str], float] | None = None
    """Sees the address before each try. Returns its delay, or raises `Fault`."""


DEFAULT = Policy()


class Http:
    """Gives a `Reply` for any final status, 404 included, and raises `Fault` otherwise."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.cache = Cache(settings.cache)
        self._pacer = Pacer(self.cache, cool_downs=settings.arxiv_delay > 0)
        self._silent_hosts: set[str] = set()
        self._any_answered = False
        self._outage_logged = False

    def get(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        policy: Policy = DEFAULT,
    ) -> Reply:
        """The reply to a GET, from the cache if it is fresh. Offline, one of any age serves."""
        key = repr((url, sorted((headers or {}).items())))
        max_age = FOREVER if self.settings.offline else policy.max_age
        if max_age and (stored := self.cache.read("http", key, max_age)):
            return Reply.from_bytes(stored)
        if self.settings.offline:
            raise Fault("offline, and not in the cache")
        reply = self._send(Request("GET", url, _headers(headers)), policy)
        if policy.max_age and reply.status == 200:
            self.cache.write("http", key, reply.to_bytes())
        return reply

    def post(
        self,
        url: str,
        payload: Any,
        *,
        headers: Mapping[str, str] | None = None,
        policy: Policy = DEFAULT,
    ) -> Reply:
        """Send JSON. Never cached. Offline, only an endpoint on this machine is asked."""
        if self.settings.offline and not is_local(url):
            raise Fault("offline")
        sent = _headers({"Content-Type": "application/json", **(headers or {})})
        return self._send(Request("POST", url, sent, payload), policy)

    def is_busy(self, url: str) -> bool:
        """Whether the host is being left alone for a rate limit or an overload."""
        cool_down = self._pacer.cooling(f"{origin(url)[1]} {DEFAULT.lane}")
        return cool_down is not None and cool_down.busy

    def _send(self, request: Request, policy: Policy) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send_with_retries(request, policy)
            if reply.location is None:
                return reply
            request = request.redirected(reply.location)
        raise Fault(f"{request.host} redirects more than {MAX_REDIRECTS} times")

    def _send_with_retries(self, request: Request, policy: Policy) -> Reply:
        """Ask one address, again after a passing fault, with a growing pause."""
        lane = f"{request.host} {policy.lane}"
        attempt = 0
        while True:
            delay = max(policy.delay, policy.admit(request.url) if policy.admit else 0)
            try:
                with self._pacer.turn(lane, delay):
                    return _accepted(self._exchange(request, policy), request.host, policy)
            except (Transient, Throttled, Stalled, Unreachable) as fault:
                pause = _pause(fault, attempt, delay)
                if attempt >= self.settings.http_retries or pause is None:
                    self._give_up(request.host, lane, fault, policy)
                    raise
                log.debug("%s; trying again in %g s", fault, pause)
                time.sleep(pause)
                attempt += 1

    def _exchange(self, request: Request, policy: Policy) -> Reply:
        from claimflow.sources.transport import Limits, exchange

        # The few configured hosts are always tried. A brief may cite any number of others.
        if policy.untrusted and self._network_is_down:
            raise Fault("the network could not be reached")
        idle = policy.timeout or self.settings.http_timeout
        allowed = self.settings.allow_hosts if policy.untrusted else None
        reply = exchange(request, Limits(idle, idle * TOTAL_TIME_FACTOR, policy.max_bytes, allowed))
        self._any_answered = True
        return reply

    @property
    def _network_is_down(self) -> bool:
        return not self._any_answered and len(self._silent_hosts) >= SILENT_HOSTS_MEAN_NO_NETWORK

    def _give_up(self, host: str, lane: str, fault: Fault, policy: Policy) -> None:
        reason = str(fault)
        if isinstance(fault, Throttled):
            self._pacer.hold(lane, fault.seconds or COOL_DOWN, fault)
            log.warning("%s; it is not asked again for now", reason)
        elif isinstance(fault, Stalled) and policy.cools_if_slow:
            self._pacer.hold(lane, COOL_DOWN, fault)
            log.warning("%s", reason)
        elif isinstance(fault, Unreachable):
            self._pacer.hold(lane, OUTAGE_SECONDS, fault)
            if fault.silent:
                self._silent_hosts.add(host)
            if not self._outage_logged:
                log.warning("%s; what needs the network is reported as unavailable", reason)
            self._outage_logged = True


def _headers(extra: Mapping[str, str] | None) -> dict[str, str]:
    return {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip", "Accept": "*/*", **(extra or {})}


def _accepted(reply: Reply, host: str, policy: Policy) -> Reply:
    status = reply.status
    if status in policy.bans:
        raise Banned(f"{host} refuses requests (HTTP {status})", BAN_COOL_DOWN)
    says_limit = reply.wait is not None or b"rate limit" in reply.body[:2000].lower()
    if status == 429 or (status == 403 and says_limit):
        wait = policy.least_wait if reply.wait is None else reply.wait
        raise Throttled(f"the rate limit of {host} is exceeded (HTTP {status})", wait)
    if status == 503 and (policy.delay or reply.wait is not None):
        raise Throttled(f"{host} is overloaded (HTTP 503)", reply.wait)
    if status >= 500 or status == 408:
        raise Transient(f"{host} answered HTTP {status}")
    if status == 200 and policy.check:
        policy.check(reply)
    return reply


def _pause(fault: Fault, attempt: int, delay: float) -> float | None:
    """How long to wait before the next try, or None if there should be none."""
    if isinstance(fault, Stalled | Unreachable):
        return None
    back_off = min(max(delay, FIRST_BACK_OFF) * 2.0 ** min(attempt, 10), LONGEST_WAIT)
    asked = fault.seconds or 0 if isinstance(fault, Throttled) else 0
    return max(back_off, asked) if asked <= LONGEST_WAIT else None
