"""When a host may be asked: spacing and cool-downs, shared by all processes of one home."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from claimflow.model import Record
from claimflow.sources.cache import Cache
from claimflow.sources.faults import Banned, Fault, Throttled

LONGEST_COOL_DOWN = 3600.0
LONGEST_WAIT = 120.0


class CoolDown(Record):
    until: float
    reason: str
    busy: bool = False
    """The host named a rate limit or an overload, and neither failed nor banned us."""


class LastRequest(Record):
    at: float


class Pacer:
    """Spaces the requests to a host. Without `cool_downs`, a throttle holds for this run only."""

    def __init__(self, cache: Cache, *, cool_downs: bool) -> None:
        self._cache = cache
        self._cool_downs = cool_downs
        self._held: dict[str, CoolDown] = {}
        self._last: dict[str, float] = {}

    @contextmanager
    def turn(self, lane: str, delay: float) -> Iterator[None]:
        """Hold the lane's one connection, `delay` seconds after its last request ended."""
        self._refuse_if_cooling(lane)
        if not delay:
            yield
            return
        with self._cache.lock(f"pace {lane}"):
            self._refuse_if_cooling(lane)
            shared = self._cache.load("pace", lane, LastRequest)
            last = max(self._last.get(lane, 0), shared.at if shared else 0)
            wait = min(delay, max(0, last + delay - time.time()))
            if wait > LONGEST_WAIT:
                raise Fault(f"the host asks for {delay:g} s between requests")
            time.sleep(wait)
            self._stamp(lane)  # counts even if this process is killed during the request
            try:
                yield
            finally:
                self._stamp(lane)

    def hold(self, lane: str, seconds: float, fault: Fault) -> None:
        """Leave the lane alone in this run or, if the host asked for that, in every process."""
        until = time.time() + min(seconds, LONGEST_COOL_DOWN)
        busy = isinstance(fault, Throttled) and not isinstance(fault, Banned)
        self._held[lane] = CoolDown(until=until, reason=str(fault), busy=busy)
        if self._cool_downs and isinstance(fault, Throttled):
            self._cache.save("cool-downs", lane, self._held[lane])

    def cooling(self, lane: str) -> CoolDown | None:
        known = [self._held.get(lane)]
        if self._cool_downs:
            known.append(self._cache.load("cool-downs", lane, CoolDown, LONGEST_COOL_DOWN))
        return next((one for one in known if one and one.until > time.time()), None)

    def _refuse_if_cooling(self, lane: str) -> None:
        if cool_down := self.cooling(lane):
            raise Fault(cool_down.reason)

    def _stamp(self, lane: str) -> None:
        self._last[lane] = time.time()
        self._cache.save("pace", lane, LastRequest(at=self._last[lane]))
