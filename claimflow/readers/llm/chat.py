"""A client of chat completions that keeps within a run's caps and remembers its answers."""

import json
import re
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from claimflow.errors import InputError
from claimflow.identifiers import CHAT_ROUTE, api_address
from claimflow.readers.llm import prompt
from claimflow.readers.llm.budget import Budget
from claimflow.settings import Settings
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http, Policy, Reply

# Asked for first, since a server refuses a request whose reply could overrun its context.
SHORT_REPLY_TOKENS = 2048
LONGEST_COMPLAINT = 200
TEMPLATE_TOKENS = 64
MAX_REPLY_BYTES = 1_000_000
FAILURES_MEAN_OUTAGE = 3
BAD_REQUEST = frozenset({400, 413, 422})
OVERFLOW = re.compile(r"context[ _](?:length|size|window)|too long|(?:input|model) length", re.I)
ADVICE = {401: "check llm_key", 403: "check llm_key", 404: "check llm_url and llm_model"}

_SHAPE = {"name": "answer", "strict": True, "schema": prompt.SCHEMA}
_CONSTRAINED: dict[str, Any] = {"response_format": {"type": "json_schema", "json_schema": _SHAPE}}
# The field that limits the reply, and the other fields. Each is tried in turn while the server
# rejects the request. Hosted reasoning models take neither a temperature nor `max_tokens`.
_DIALECTS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("max_tokens", {"temperature": 0} | _CONSTRAINED),
    ("max_tokens", {"temperature": 0}),
    ("max_completion_tokens", _CONSTRAINED),
)


class TooLong(Fault):
    """The request does not fit the model's context."""


class _Message(BaseModel):
    content: str | None = None


class _CompletionChoice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_CompletionChoice] = Field(min_length=1)
    tokens: int | None = Field(None, validation_alias=AliasPath("usage", "total_tokens"))


class _Refusal(BaseModel):
    message: str = Field(
        validation_alias=AliasChoices(AliasPath("error", "message"), "message", "error", "detail")
    )


class Chat:
    def __init__(self, settings: Settings, http: Http) -> None:
        if not settings.llm_url or not settings.llm_model:
            raise InputError(
                "the llm reader needs CLAIMFLOW_LLM_URL, such as http://localhost:8000/v1,"
                " and CLAIMFLOW_LLM_MODEL"
            )
        self.model = settings.llm_model
        self._url = api_address(settings.llm_url, CHAT_ROUTE)
        self._key = settings.llm_key.get_secret_value().strip() if settings.llm_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("llm_key holds a character that cannot be sent in a header")
        self._http = http
        self._settings = settings
        self._budget = Budget(settings, http.cache)
        self._dialects = list(_DIALECTS)
        self._reply_tokens = min(SHORT_REPLY_TOKENS, settings.llm_reply_tokens)
        self._failures: list[str] = []

    def ask(self, question: str) -> prompt.Answer:
        """The model's answer, cached. Raises Fault if there is none, and then caches nothing."""
        extra = [self._settings.llm_extra] if self._settings.llm_extra else []
        key = json.dumps([self._url, self.model, prompt.INSTRUCTIONS, question, *extra])
        if answer := prompt.read_answer((self._http.cache.read("llm", key) or b"").decode()):
            return answer
        if len(self._failures) >= FAILURES_MEAN_OUTAGE:
            raise Fault(self._failures[-1])
        answer = self._answer(question)
        self._http.cache.write("llm", key, json.dumps(answer.model_dump()).encode())
        return answer

    def probe(self) -> None:
        """Put a trivial question, past the cache. Raises Fault if there is no answer."""
        self._answer(prompt.TRIVIAL_QUESTION)

    def _answer(self, question: str) -> prompt.Answer:
        """The model's answer, past the cache. Once a reply is cut off, all may be long."""
        # A model that thinks first runs out of a short reply.
        for tokens in sorted({self._reply_tokens, self._settings.llm_reply_tokens}):
            choice = self._complete(question, tokens)
            if choice.finish_reason != "length":
                break
        else:
            raise Fault(
                f"the model's reply was cut off at {tokens:,} tokens; raise llm_reply_tokens, "
                "or turn its thinking off with llm_extra"
            )
        self._reply_tokens = tokens
        if answer := prompt.read_answer(choice.message.content or ""):
            return answer
        raise Fault("the model's reply is not an answer")

    def _complete(self, question: str, tokens: int) -> _CompletionChoice:
        messages = [
            {"role": "system", "content": prompt.INSTRUCTIONS},
            {"role": "user", "content": question},
        ]
        # No tokenizer makes more tokens than there are bytes.
        most_tokens = len((prompt.INSTRUCTIONS + question).encode()) + TEMPLATE_TOKENS + tokens
        complaints = []
        for limit, fields in self._dialects:
            ours = {"model": self.model, "messages": messages, limit: tokens}
            reply = self._post(fields | self._settings.llm_extra | ours, most_tokens)
            if reply.status not in BAD_REQUEST:
                break
            complaints.append(self._complaint(reply))
            if reply.status == 413 or OVERFLOW.search(complaints[-1]):
                raise TooLong("the passages do not fit the model's context")
        else:
            why = "; ".join(dict.fromkeys(complaints))
            raise self._failure(
                f"the endpoint answered HTTP {reply.status} ({why}); llm_extra adds request fields"
            )
        completion = self._completion(reply)
        self._dialects = [(limit, fields)]
        self._failures.clear()
        if (used := completion.tokens or 0) > 0:
            self._budget.refund(most_tokens - used)
        return completion.choices[0]

    def _post(self, payload: dict[str, Any], most_tokens: int) -> Reply:
        def charge(_url: str) -> float:
            self._budget.charge(most_tokens)
            return 0

        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        policy = Policy(
            lane="llm",
            timeout=self._settings.llm_timeout,
            cools_if_slow=False,
            max_bytes=MAX_REPLY_BYTES,
            admit=charge,
        )
        try:
            reply = self._http.post(self._url, payload, headers=headers, policy=policy)
        except Fault as fault:
            raise self._failure(str(fault)) from None
        if reply.status != 200:
            self._budget.refund(most_tokens)
        return reply

    def _completion(self, reply: Reply) -> _Completion:
        if reply.status != 200:
            advice = f"; {ADVICE[reply.status]}" if reply.status in ADVICE else ""
            raise self._failure(f"the endpoint answered HTTP {reply.status}{advice}")
        try:
            return _Completion.model_validate_json(reply.body)
        except ValidationError:
            raise self._failure("the endpoint's reply is not a chat completion") from None

    def _complaint(self, reply: Reply) -> str:
        """Why the server rejects a request. Other errors' bodies can hold part of the key."""
        try:
            message = _Refusal.model_validate_json(reply.body).message
        except ValidationError:
            # JSON of another shape may echo the request, whose passages speak of contexts.
            message = reply.body.decode(errors="replace").strip()
            if message[:1] in ("", "{", "[", "<"):
                return "it does not say why"
        if self._key:
            message = message.replace(self._key, "[llm_key]")
        return prompt.one_line(message)[:LONGEST_COMPLAINT]

    def _failure(self, reason: str) -> Fault:
        self._failures.append(reason)
        return Fault(reason)
