"""The caps on what one run may spend."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from claimflow.model import Record
from claimflow.settings import Settings
from claimflow.sources.cache import Cache
from claimflow.sources.faults import Fault


class _Totals(Record):
    counts: dict[str, int] = {}


class Budget:
    """Counts a run's requests and tokens against its caps.

    A request is charged the most that it could cost, and refunded once its cost is known.
    The processes of one run share their totals through the cache.
    """

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._settings = settings
        self._cache = cache
        self._own: Counter[str] = Counter()

    def charge(self, tokens: int) -> None:
        """Counts a request and its tokens. Raises Fault instead if it could pass a cap."""
        most_requests, most_tokens = self._settings.llm_max_requests, self._settings.llm_max_tokens
        with self._totals() as totals:
            if totals["requests"] >= most_requests:
                raise Fault(f"the run has used its llm_max_requests ({most_requests})")
            if totals["charged"] - totals["refunded"] + tokens > most_tokens:
                raise Fault(f"the run would pass its llm_max_tokens ({most_tokens})")
            totals.update(requests=1, charged=tokens)

    def refund(self, tokens: int) -> None:
        with self._totals() as totals:
            totals["refunded" if tokens > 0 else "charged"] += abs(tokens)

    @contextmanager
    def _totals(self) -> Iterator[Counter[str]]:
        """The run's totals, under a lock. Changes to them are saved when the block ends."""
        # Totals only grow, so the larger is the later, also if the cache cannot be written.
        with self._cache.lock("llm budget"):
            shared = self._cache.load("llm-budget", self._settings.run_id, _Totals) or _Totals()
            self._own |= Counter(shared.counts)
            yield self._own
            self._cache.save("llm-budget", self._settings.run_id, _Totals(counts=self._own))
