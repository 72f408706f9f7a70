"""Each site's crawl rules (RFC 9309)."""

from typing import TYPE_CHECKING

from claimflow.model import Record
from claimflow.records import Unavailable
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http, Policy
from claimflow.sources.messages import origin

if TYPE_CHECKING:
    from protego import Protego

AGENT = "claimflow"
MAX_AGE = 24 * 3600
MAX_BYTES = 2_000_000
PARSED_BYTES = 512_000


class RobotsFile(Record):
    text: str


class Robots:
    def __init__(self, http: Http) -> None:
        self._http = http
        self._sites: dict[str, Protego | Unavailable] = {}

    def admit(self, url: str) -> float:
        """The delay that the site asks for. Raises `Fault` unless its rules allow the address."""
        rules = self._rules(url, untrusted=True)
        if isinstance(rules, Unavailable):
            raise Fault(rules.reason)
        if not rules.can_fetch(url, AGENT):
            raise Fault(
                f"the robots.txt of {origin(url)[1]} does not allow reading this page; "
                "save it from a browser, and list the copy in a sources.toml under --sources"
            )
        return rules.crawl_delay(AGENT) or 0

    def delay(self, url: str) -> float:
        """The delay for arXiv's own pages, which it documents as open to clients."""
        if not (least := self._http.settings.arxiv_delay):
            return 0
        rules = self._rules(url, untrusted=False)
        return max(least, 0 if isinstance(rules, Unavailable) else rules.crawl_delay(AGENT) or 0)

    def _rules(self, url: str, *, untrusted: bool) -> "Protego | Unavailable":
        from protego import Protego

        site = "://".join(origin(url))
        if site not in self._sites:
            found = self._read(site, untrusted)
            self._sites[site] = (
                found if isinstance(found, Unavailable) else Protego.parse(found.text)
            )
        return self._sites[site]

    def _read(self, site: str, untrusted: bool) -> RobotsFile | Unavailable:
        """The site's robots.txt. A missing file allows everything, an unreadable one nothing."""
        if cached := self._http.cache.load("robots", site, RobotsFile, MAX_AGE):
            return cached
        delay = 0 if untrusted else self._http.settings.arxiv_delay
        policy = Policy(untrusted=untrusted, max_bytes=MAX_BYTES, delay=delay)
        try:
            reply = self._http.get(f"{site}/robots.txt", policy=policy)
        except Fault as fault:
            return Unavailable(reason=str(fault))
        body = reply.body[:PARSED_BYTES] if reply.status == 200 else b""
        found = RobotsFile(text=body.decode("utf-8-sig", "replace"))
        self._http.cache.save("robots", site, found)
        return found
