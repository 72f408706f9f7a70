"""A client of chat completions that keeps within a run's caps and remembers its answers."""

import json
import logging
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from claimflow.errors import InputError
from claimflow.model import Unavailable
from claimflow.readers.llm.budget import Budget
from claimflow.settings import Settings
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http, Policy, Reply

log = logging.getLogger(__name__)

ROUTE = "/chat/completions"
REPLY_TOKENS = 2048
TEMPLATE_TOKENS = 64
MAX_REPLY_BYTES = 1_000_000
FAILURES_MEAN_OUTAGE = 3
BAD_REQUEST = frozenset({400, 413, 422})
OVERFLOW_WORDS = ("context", "too long", "too large")
ADVICE = {401: "check llm_key", 403: "check llm_key", 404: "check llm_url and llm_model"}


class TooLong(Fault):
    """The request does not fit the model's context."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Chat:
    def __init__(self, settings: Settings, http: Http, schema: Mapping[str, Any]) -> None:
        if not settings.llm_url or not settings.llm_model:
            raise InputError(
                "the llm reader needs CLAIMFLOW_LLM_URL, such as http://localhost:8000/v1,"
                " and CLAIMFLOW_LLM_MODEL"
            )
        self.model = settings.llm_model
        self._url = _endpoint(settings.llm_url)
        self._key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("llm_key holds a character that cannot be sent in a header")
        self._http = http
        self._timeout = settings.llm_timeout
        self._budget = Budget(settings.llm_max_requests, settings.llm_max_tokens)
        self._dialects = _dialects(schema)
        self._failures: list[str] = []
        self._logged: set[str] = set()

    def ask(self, instructions: str, question: str) -> str:
        """The model's reply. Raises Fault if there is none, and then nothing is remembered."""
        key = json.dumps([self._url, self.model, instructions, question])
        if (stored := self._http.cache.read("llm", key)) is not None:
            return stored.decode()
        if len(self._failures) >= FAILURES_MEAN_OUTAGE:
            raise Fault(self._failures[-1])
        try:
            answer = self._complete(instructions, question)
        except TooLong:
            raise
        except Fault as fault:
            self._warn_once(str(fault))
            raise
        self._http.cache.write("llm", key, answer.encode(errors="replace"))
        return answer

    def _complete(self, instructions: str, question: str) -> str:
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": question},
        ]
        # No tokenizer makes more tokens than there are bytes.
        most = len((instructions + question).encode()) + TEMPLATE_TOKENS + REPLY_TOKENS
        for dialect in self._dialects:
            reply = self._post({"model": self.model, "messages": messages, **dialect}, most)
            if reply.status not in BAD_REQUEST:
                break
            if reply.status == 413 or _mentions_overflow(reply):
                raise TooLong("the passages do not fit the model's context")
        completion = self._completion(reply)
        self._dialects = [dialect]
        self._failures.clear()
        if completion.usage and (used := completion.usage.total_tokens or 0) > 0:
            self._budget.refund(most - used)
        return completion.choices[0].message.content or ""

    def _post(self, payload: dict[str, Any], most: int) -> Reply:
        def charge(_url: str) -> float:
            self._budget.charge(most)
            return 0

        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        policy = Policy(lane="llm", timeout=self._timeout, max_bytes=MAX_REPLY_BYTES, admit=charge)
        reply = self._http.post(self._url, payload, headers=headers, policy=policy)
        if isinstance(reply, Unavailable):
            raise self._failure(reply.reason)
        if reply.status != 200:
            self._budget.refund(most)
        return reply

    def _completion(self, reply: Reply) -> _Completion:
        # The body of an error stays out of every message: some servers echo the key in it.
        if reply.status != 200:
            advice = f"; {ADVICE[reply.status]}" if reply.status in ADVICE else ""
            raise self._failure(f"the endpoint answered HTTP {reply.status}{advice}")
        try:
            return _Completion.model_validate_json(reply.body)
        except ValidationError:
            raise self._failure("the endpoint's reply is not a chat completion") from None

    def _failure(self, reason: str) -> Fault:
        self._failures.append(reason)
        return Fault(reason)

    def _warn_once(self, reason: str) -> None:
        if reason not in self._logged:
            self._logged.add(reason)
            log.warning("llm reader: %s; what it has not read is left for a later run", reason)


def _endpoint(address: str) -> str:
    """The address may be a bare host, a base such as `/v1`, or the whole route."""
    try:
        parts = urlsplit(address)
    except ValueError:
        raise InputError("llm_url is not a valid address") from None
    base = parts.path.rstrip("/").removesuffix(ROUTE) if parts.path.strip("/") else "/v1"
    return parts._replace(path=base + ROUTE).geturl()


def _dialects(schema: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Tried in turn while the server rejects the request; the first that it takes is kept."""
    shape = {"name": "answer", "strict": True, "schema": schema}
    constrained = {"response_format": {"type": "json_schema", "json_schema": shape}}
    greedy = {"temperature": 0, "max_tokens": REPLY_TOKENS}
    # Hosted reasoning models take neither a temperature nor `max_tokens`.
    return [greedy | constrained, greedy, {"max_completion_tokens": REPLY_TOKENS} | constrained]


def _mentions_overflow(reply: Reply) -> bool:
    message = reply.body.decode(errors="replace").lower()
    return any(word in message for word in OVERFLOW_WORDS)
