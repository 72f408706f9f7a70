import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimflow.measure.client import Client, time_stream
from claimflow.measure.job import Workload
from claimflow.measure.prompts import Prompts, TokenCosts
from claimflow.measure.results import JobFault, MeasureError

ROLE = {"choices": [{"delta": {"role": "assistant", "content": None}}]}
TEXT = {"choices": [{"delta": {"content": "你好"}}]}
COUNTS = {"prompt_tokens": 9, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 4}}
USAGE = {"choices": [], "usage": COUNTS}


def events(*chunks, end="\n\n"):
    lines = [f"data: {json.dumps(chunk, ensure_ascii=False)}" for chunk in chunks]
    return "".join(line + end for line in [": keep-alive", *lines, "data: [DONE]"]).encode()


def timed(*blocks):
    async def arriving():
        for block in blocks:
            yield block

    return asyncio.run(time_stream(arriving(), sent=0))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 400)), st.sampled_from(["\n\n", "\r\n\r\n"]))
def test_a_stream_reads_the_same_wherever_it_is_cut(cuts, end):
    data = events(ROLE, TEXT, TEXT, USAGE, end=end)
    edges = [0, *sorted(cuts), len(data) + 400]
    timing = timed(*(data[a:b] for a, b in pairwise(edges)))
    assert (timing.chunks, timing.output_tokens, timing.cached_tokens) == (2, 5, 4)


@pytest.mark.parametrize(
    "chunks",
    [
        [{"choices": [{"text": "a"}]}, {"choices": [{"text": ""}], "usage": COUNTS}],
        [ROLE, {"choices": [{"delta": {"reasoning_content": "hm"}}], "usage": None}, USAGE],
    ],
)
def test_completions_and_reasoning_are_text_and_a_role_is_not(chunks):
    assert timed(events(*chunks)).chunks == 1


def test_a_token_that_does_not_print_is_still_timed():
    special = {"choices": [{"delta": {"content": ""}}]}
    last = {"choices": [{"delta": {"content": ""}, "finish_reason": "length"}]}
    timing = timed(events(ROLE, special), events(TEXT), events(last, USAGE))
    assert (timing.chunks, len(timing.gaps)) == (2, 1)
    assert timing.last_text > timing.first_text + timing.gaps[0]


@pytest.mark.parametrize(
    ("data", "fault", "reason"),
    [
        (events(ROLE, TEXT), JobFault.CRASHED, "without token counts"),
        (events(ROLE, USAGE), JobFault.CRASHED, "without streamed text"),
        (events(TEXT, {"error": {"message": "slot lost"}}), JobFault.CRASHED, "slot lost"),
        (events(TEXT | {"usage": COUNTS}).split(b"data: [")[0], JobFault.CRASHED, "cut off"),
        (b"data: <html>\n", JobFault.INVALID, "not an OpenAI-compatible stream"),
        (events([1]), JobFault.INVALID, "not an OpenAI-compatible stream"),
        (b"x" * 2_000_000, JobFault.INVALID, "no end"),
    ],
    ids=range(7),
)
def test_a_broken_stream_is_a_fault_and_never_a_figure(data, fault, reason):
    with pytest.raises(MeasureError, match=reason) as caught:
        timed(data)
    assert caught.value.fault is fault


@pytest.mark.parametrize(("status", "fault"), [(400, JobFault.INVALID), (503, JobFault.CRASHED)])
def test_a_refusal_carries_the_servers_words(status, fault):
    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"the prompt is too long")

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.handle_request).start()
        with pytest.raises(MeasureError, match=f"HTTP {status}: the prompt is too long") as caught:
            Client(f"http://127.0.0.1:{server.server_port}", "m").run(["hello"], 4, 1)
    assert caught.value.fault is fault


@pytest.mark.parametrize("count", [lambda text: 20 + len(text.split()), lambda text: 2 + len(text)])
def test_prompts_fit_the_servers_tokenizer_and_share_only_their_prefix(count):
    workload = Workload(prompt_tokens=1000, shared_prefix_tokens=600)
    scale = TokenCosts.probe(count, lambda text: [0, 0, ord(text[0])])
    first, second = Prompts(workload, scale, "a").take(2)
    shared = next(n for n, (a, b) in enumerate(zip(first, second, strict=True)) if a != b)

    assert count(first) == pytest.approx(1000, abs=5)
    assert 2 + count(first[:shared]) - count("") == pytest.approx(600, abs=3)
    assert Prompts(workload, scale, "a").take(1) == [first] != Prompts(workload, scale, "b").take(1)
