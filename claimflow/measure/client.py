"""A streaming load client for OpenAI-compatible servers."""

import asyncio
import json
import os
import ssl
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import aiohttp

from claimflow.identifiers import CHAT_ROUTE
from claimflow.measure.results import JobFault, MeasureError
from claimflow.measure.statistics import Timing

PATHS = {"chat": f"/v1{CHAT_ROUTE}", "completions": "/v1/completions"}
TEXT_FIELDS = ("content", "reasoning_content", "reasoning")
LONGEST_LINE = 1 << 20
OPENED_TOGETHER = 8


@dataclass(frozen=True)
class Client:
    url: str
    model: str
    api: str = "chat"
    timeout: float = 600
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    certificates: str | None = None

    def run(self, prompts: Sequence[str], output_tokens: int, concurrency: int) -> list[Timing]:
        """Send every prompt, keeping `concurrency` requests open. One failure fails the run."""
        waiting = iter([self._body(prompt, output_tokens) for prompt in prompts])
        return self._timed([(0, waiting)] * concurrency)

    def run_at(
        self, prompts: Sequence[str], output_tokens: int, seconds: Iterable[float]
    ) -> list[Timing]:
        """Send each prompt at its time from now, however many requests are still open."""
        bodies = [[self._body(prompt, output_tokens)] for prompt in prompts]
        return self._timed(list(zip(seconds, bodies, strict=False)))

    def _timed(self, senders: Sequence[tuple[float, Iterable[bytes]]]) -> list[Timing]:
        try:
            return asyncio.run(self._load(senders))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def _trust(self) -> ssl.SSLContext | bool:
        if not (path := self.certificates):
            return True
        if os.path.isdir(path):
            return ssl.create_default_context(capath=path)
        return ssl.create_default_context(cafile=path)

    def _body(self, prompt: str, output_tokens: int) -> bytes:
        messages = [{"role": "user", "content": prompt}]
        body = {
            "model": self.model,
            **({"messages": messages} if self.api == "chat" else {"prompt": prompt}),
            "max_tokens": output_tokens,
            "ignore_eos": True,
            "skip_special_tokens": False,  # or they come as empty text, or in no chunk at all
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        return json.dumps(body).encode()

    async def _load(self, senders: Sequence[tuple[float, Iterable[bytes]]]) -> list[Timing]:
        """Time all requests. Each sender waits for its delay, and then sends its bodies in turn."""
        timings: list[Timing] = []
        turnstile = asyncio.Semaphore(OPENED_TOGETHER)

        async def send_in_turn(
            session: aiohttp.ClientSession, delay: float, bodies: Iterable[bytes]
        ) -> None:
            await asyncio.sleep(delay)
            for body in bodies:
                # Requests open a few at a time, with the sockets read in between. In a burst,
                # they would hold up the tokens that arrive meanwhile.
                async with turnstile:
                    await asyncio.sleep(0)
                timings.append(await self._request(session, body))

        trace = aiohttp.TraceConfig()
        trace.on_request_chunk_sent.append(_note_time)
        # A server may close an idle connection just as it is reused, so each request has its own.
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True, ssl=self._trust()),
            timeout=aiohttp.ClientTimeout(total=self.timeout),
            headers={"Content-Type": "application/json", **self.headers},
            trace_configs=[trace],
        )
        async with session, asyncio.TaskGroup() as clients:
            for delay, bodies in senders:
                clients.create_task(send_in_turn(session, delay, bodies))
        return timings

    async def _request(self, session: aiohttp.ClientSession, body: bytes) -> Timing:
        # The clock starts when the body leaves: opening 256 connections is our delay, not theirs.
        sent = [time.monotonic()]
        url = self.url + PATHS[self.api]
        try:
            request = session.post(
                url, data=body, allow_redirects=False, trace_request_ctx={"sent": sent}
            )
            async with request as reply:
                if reply.status != 200:
                    raise _refusal(reply.status, await reply.content.read(400))
                return await time_stream(reply.content.iter_any(), sent[-1])
        except TimeoutError:
            reason = f"a request took more than {self.timeout:g} s"
            raise MeasureError(JobFault.CRASHED, reason) from None
        except (aiohttp.ClientError, OSError) as error:
            raise MeasureError(JobFault.CRASHED, f"a request failed: {error}") from None


async def _note_time(_session: object, context: SimpleNamespace, _chunk: object) -> None:
    context.trace_request_ctx["sent"].append(time.monotonic())


async def time_stream(blocks: AsyncIterator[bytes], sent: float) -> Timing:
    """Time a reply of server-sent events. A chunk with a role and no text is not a token."""
    arrivals: list[float] = []
    ended = sent
    usage: dict[str, Any] = {}
    unfinished, is_whole = b"", False
    try:
        async for block in blocks:
            now = time.monotonic()
            *lines, unfinished = (unfinished + block).split(b"\n")
            if len(unfinished) > LONGEST_LINE:
                raise ValueError("a line has no end")
            for line in lines:
                is_whole = is_whole or _is_end(line)
                if chunk := _chunk(line):
                    usage = chunk.get("usage") or usage
                    ended = now if chunk.get("choices") else ended
                    if _has_token(chunk):
                        arrivals.append(now)
        timing = _timing(sent, arrivals, ended, usage)
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        reason = f"the reply is not an OpenAI-compatible stream: {error}"
        raise MeasureError(JobFault.INVALID, reason) from None
    if not (is_whole or _is_end(unfinished)):
        raise MeasureError(JobFault.CRASHED, "a reply was cut off before its end")
    return timing


def _is_end(line: bytes) -> bool:
    """Whether a line ends a reply. Token counts do not tell, since every chunk may have them."""
    return b'"finish_reason":"' in line.replace(b" ", b"") or line.rstrip().endswith(b"[DONE]")


def _chunk(line: bytes) -> dict[str, Any] | None:
    if not line.startswith(b"data:") or (data := line[5:].strip()) in (b"", b"[DONE]"):
        return None
    chunk: dict[str, Any] = json.loads(data)
    if error := chunk.get("error"):
        raise MeasureError(JobFault.CRASHED, f"the engine broke off a reply: {str(error)[:300]}")
    return chunk


def _has_token(chunk: dict[str, Any]) -> bool:
    """Whether a chunk holds a token. Empty text counts, unless it opens or closes the reply."""
    if not (choices := chunk.get("choices")):
        return False
    delta = choices[0].get("delta") or {}
    texts = [choices[0].get("text"), *map(delta.get, TEXT_FIELDS)]
    is_edge = delta.get("role") or choices[0].get("finish_reason") or chunk.get("usage")
    return any(texts) or ("" in texts and not is_edge)


def _timing(sent: float, arrivals: list[float], ended: float, usage: dict[str, Any]) -> Timing:
    if not arrivals or not usage:
        missing = "token counts" if arrivals else "streamed text"
        raise MeasureError(JobFault.CRASHED, f"a reply ended without {missing}")
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    return Timing(
        sent=sent,
        first_text=arrivals[0],
        last_text=ended,
        chunks=len(arrivals),
        prompt_tokens=int(usage["prompt_tokens"]),
        output_tokens=int(usage["completion_tokens"]),
        cached_tokens=None if cached is None else int(cached),
        gaps=[later - earlier for earlier, later in pairwise(arrivals)],
    )


def _refusal(status: int, body: bytes) -> MeasureError:
    fault = JobFault.CRASHED if status >= 500 or status in (408, 429) else JobFault.INVALID
    # A server that refuses a key may quote it, and this text is stored and posted.
    said = (
        "access refused"
        if status in (401, 403)
        else " ".join(body.decode(errors="replace").split())
    )
    return MeasureError(fault, f"a request got HTTP {status}: {said}")
