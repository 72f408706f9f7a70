"""Whether the load client and an engine's own benchmark tool time one server alike.

    python benchmarks/client_agreement.py ENGINE MODEL [--pairs 4] [--requests 8] [--gpus 0]

ENGINE is vllm or sglang, found as a job finds it. The two take turns, with one client, 128 prompt
tokens, 16 output tokens and the prefix cache off. On a busy machine the server's speed drifts from
run to run, so each mean is also divided by the server's own mean of the same requests.
"""

import argparse
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from claimflow.measure import wording
from claimflow.measure.client import Client
from claimflow.measure.engines import engine_for
from claimflow.measure.engines.base import Launcher, options
from claimflow.measure.importers import read_results
from claimflow.measure.job import Arm, Hardware, Job, Workload
from claimflow.measure.prompts import Prompts, TokenCosts
from claimflow.measure.runner import prepare
from claimflow.measure.statistics import Summary, across_restarts, ratio, summarise
from claimflow.settings import load_settings

WORKLOAD = Workload(prompt_tokens=128, output_tokens=16, api="completions")
HISTOGRAMS = {"ttft": "time_to_first_token_seconds", "itl": "inter_token_latency_seconds"}


def by_own_tool(engine: Launcher, requests: int, result: Path) -> Summary:
    shared = {
        "--base-url": engine.url,
        "--model": engine.model,
        "--served-model-name": engine.served_name,
        "--random-input-len": WORKLOAD.prompt_tokens,
        "--random-output-len": WORKLOAD.output_tokens,
        "--num-prompts": requests,
        "--max-concurrency": 1,
        "--temperature": 0,
    }
    if engine.arm.engine == "vllm":
        tool = ["vllm.entrypoints.cli.main", "bench", "serve", "--dataset-name", "random"]
        tool += ["--ignore-eos", "--save-result", "--result-filename", str(result)]
    else:
        tool = ["sglang.benchmark.server_traffic", "--backend", "sglang"]
        tool += ["--dataset-name", "random-ids", "--random-range-ratio", "1", "--tokenize-prompt"]
        tool += ["--warmup-requests", "0", "--output-file", str(result)]
    python = engine.executable.resolve().with_name("python")
    command = [str(python), "-m", *tool, *options(shared)]
    ran = subprocess.run(command, env=engine.environment, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(ran.stderr[-2000:])
    (run,) = read_results(result)
    return {(figure.metric, figure.statistic): figure.value for figure in run.series.figures}


def server_totals(engine: Launcher) -> dict[str, float]:
    reply = engine.ask("GET", "/metrics")
    totals: dict[str, float] = defaultdict(float)
    for name, value in re.findall(
        r"(?m)^\w+:(\w+_(?:sum|count))\S* (\S+)$", reply.text if reply else ""
    ):
        totals[name] += float(value)
    return totals


def beside_the_server(engine: Launcher, run: Callable[[], Summary]) -> Summary:
    """Each mean, and its ratio to the server's own mean of the same requests."""
    before, timed, after = server_totals(engine), run(), server_totals(engine)
    summary = {}
    for metric, name in HISTOGRAMS.items():
        seconds, count = (after[f"{name}_{x}"] - before[f"{name}_{x}"] for x in ("sum", "count"))
        summary[metric, "mean"] = timed[metric, "mean"]
        summary[metric, "mean over the server's"] = timed[metric, "mean"] * count / seconds / 1000
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["vllm", "sglang"])
    parser.add_argument("model")
    for name, default in {"--pairs": 4, "--requests": 8, "--gpus": 0}.items():
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    metrics = ("--enable-metrics",) if given.engine == "sglang" else None
    arm = Arm(engine=given.engine, prefix_cache=False, arguments=metrics)
    hardware = Hardware(gpus=given.gpus)
    job = Job(question="Do they agree?", arms=[arm], model=given.model, hardware=hardware)
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        engine = engine_for(arm, job, prepare(job, Path(folder), load_settings().engines))
        assert isinstance(engine, Launcher)
        client = Client(engine.url, engine.served_name, WORKLOAD.api)
        with engine.started():
            scale = TokenCosts.probe(lambda t: client.run([t], 2, 1)[0].prompt_tokens, lambda _: [])
            prompts = Prompts(WORKLOAD, scale, "")

            def by_our_client() -> Summary:
                return summarise(
                    client.run(prompts.take(given.requests), WORKLOAD.output_tokens, 1)
                )

            client.run(prompts.take(2), WORKLOAD.output_tokens, 1)
            for pair in range(given.pairs):
                by_tool = partial(by_own_tool, engine, given.requests, Path(folder, f"{pair}.json"))
                theirs.append(beside_the_server(engine, by_tool))
                ours.append(beside_the_server(engine, by_our_client))
    for one, other in zip(across_restarts(ours), across_restarts(theirs), strict=True):
        print(f"{wording.title(one)}: {one.value:.4g}, and {other.value:.4g} by the tool")
        if change := ratio(one, other):
            pairs = ", ".join(f"{sample:.3f}" for sample in change.samples)
            print(f"  {wording.amount(change, is_ratio=True)}; pairs: {pairs}")


if __name__ == "__main__":
    main()
