"""How many streams and chunks the load client holds, and how much delay it adds.

    python benchmarks/load_client.py [--streams 256] [--rate 13000] [--tokens 200] [--rounds 3]

A server in another process paces its chunks and notes when each request arrived and when its first
and last tokens left. Both processes read the same monotonic clock.
"""

import argparse
import asyncio
import json
import multiprocessing
import time
from dataclasses import dataclass
from multiprocessing.connection import Connection

from claimflow.measure.client import Client
from claimflow.measure.statistics import Timing, percentile, streams_at_once

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
PREFILL_SECONDS = 0.05


def event(data: object) -> bytes:
    line = f"data: {json.dumps(data)}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(line), line)


TOKEN = event(
    {
        "id": "chatcmpl-" + "0" * 32,
        "object": "chat.completion.chunk",
        "created": 1_800_000_000,
        "model": "measured",
        "choices": [{"index": 0, "delta": {"content": " word"}, "finish_reason": None}],
    }
)


@dataclass
class Served:
    arrived: float
    first: float = 0
    last: float = 0


async def serve(pipe: Connection, gap: float) -> None:
    served: list[Served] = []

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.partition(b"content-length:")[2].split()[0])
        tokens = json.loads(await reader.readexactly(length))["max_tokens"]
        served.append(times := Served(time.monotonic()))
        number = len(served)
        writer.write(HEAD)
        for token in range(tokens):
            await asyncio.sleep(times.arrived + PREFILL_SECONDS + token * gap - time.monotonic())
            times.last = time.monotonic()
            times.first = times.first or times.last
            writer.write(TOKEN)
        # The count of prompt tokens carries the request's number, to pair the two records.
        usage = {"prompt_tokens": number, "completion_tokens": tokens}
        writer.write(event({"choices": [], "usage": usage}) + b"0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, backlog=4096) as server:
        pipe.send(server.sockets[0].getsockname()[1])
        await asyncio.to_thread(pipe.recv)
    pipe.send(served)


def run_server(pipe: Connection, gap: float) -> None:
    asyncio.run(serve(pipe, gap))


def load(
    streams: int, gap: float, tokens: int, rounds: int
) -> tuple[list[Timing], list[Served], float]:
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=run_server, args=(theirs, gap), daemon=True)
    server.start()
    client = Client(f"http://127.0.0.1:{ours.recv()}", "measured")
    began = time.process_time()
    timings = client.run(["word " * 1000] * streams * rounds, tokens, streams)
    cpu_seconds = time.process_time() - began
    ours.send("stop")
    served = ours.recv()
    server.join()
    return timings, [served[timing.prompt_tokens - 1] for timing in timings], cpu_seconds


def report(name: str, timings: list[Timing], served: list[Served], cpu_seconds: float) -> None:
    pairs = list(zip(timings, served, strict=True))
    seconds = max(t.last_text for t in timings) - min(t.sent for t in timings)
    chunks = sum(t.chunks for t in timings)
    added = sorted(1000 * (t.first_text - t.sent - (s.first - s.arrived)) for t, s in pairs)
    read = sorted(1000 * (t.first_text - s.first) for t, s in pairs)
    pace = sorted((t.last_text - t.first_text) / (s.last - s.first) for t, s in pairs)
    print(
        f"{name}: {streams_at_once(timings)} streams at once, {chunks / seconds:,.0f} chunks/s, "
        f"{sum(t.output_tokens for t in timings) - chunks} chunks lost, "
        f"{cpu_seconds / seconds:.0%} of a core\n"
        f"  added to TTFT: {spread(added)}\n"
        f"  of which reading the token: {spread(read)}\n"
        f"  TPOT over the server's own: p1 {percentile(pace, 1):.4f}, "
        f"p99 {percentile(pace, 99):.4f}"
    )


def spread(delays: list[float]) -> str:
    return f"median {percentile(delays, 50):.2f} ms, p99 {percentile(delays, 99):.2f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=256)
    parser.add_argument("--rate", type=int, default=13_000, help="chunks a second to offer")
    parser.add_argument("--tokens", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    gap = options.streams / options.rate
    report("one stream", *load(1, gap, 10, 20))
    report("full load", *load(options.streams, gap, options.tokens, options.rounds))


if __name__ == "__main__":
    main()
