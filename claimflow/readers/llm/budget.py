"""The caps on what one run may spend."""

import threading

from claimflow.sources.faults import Fault


class Budget:
    """A request is charged the most that it could cost, and refunded once its cost is known."""

    def __init__(self, requests: int, tokens: int) -> None:
        self._max_requests, self._max_tokens = requests, tokens
        self._requests = self._tokens = 0
        self._lock = threading.Lock()

    def charge(self, tokens: int) -> None:
        """Raises Fault, and charges nothing, if the request could pass a cap."""
        with self._lock:
            if self._requests >= self._max_requests:
                raise Fault(f"the run has used its llm_max_requests ({self._max_requests})")
            if self._tokens + tokens > self._max_tokens:
                raise Fault(f"the run would pass its llm_max_tokens ({self._max_tokens})")
            self._requests += 1
            self._tokens += tokens

    def refund(self, tokens: int) -> None:
        with self._lock:
            self._tokens -= tokens
