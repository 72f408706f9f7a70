"""Whether the load client and an engine's own benchmark tool time one server alike.

    python benchmarks/client_agreement.py ENGINE MODEL [--pairs 6] [--requests 12] [--gpus 0]

ENGINE is vllm or sglang, found as a job finds it. The two take turns, in an order that turns, with
one client, 128 prompt tokens, 32 output tokens and the prefix cache off.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from claimflow.measure import wording
from claimflow.measure.client import Client
from claimflow.measure.engines import engine_for
from claimflow.measure.engines.base import Launcher, options
from claimflow.measure.importers import read_results
from claimflow.measure.job import Arm, Hardware, Job, Workload
from claimflow.measure.prompts import Prompts, Scale
from claimflow.measure.runner import prepare
from claimflow.measure.statistics import Summary, across_restarts, ratio, summarise
from claimflow.settings import load_settings

WORKLOAD = Workload(prompt_tokens=128, output_tokens=32, api="completions")
COMPARED = [("ttft", "median"), ("itl", "median")]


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
        tool = ["sglang.benchmark.server_traffic", "--backend", "sglang-oai"]
        tool += ["--dataset-name", "random-ids", "--random-range-ratio", "1", "--tokenize-prompt"]
        tool += ["--output-file", str(result)]
    python = engine.executable.resolve().with_name("python")
    command = [str(python), "-m", *tool, *options(shared)]
    ran = subprocess.run(command, env=engine.environment, capture_output=True, text=True)
    if ran.returncode:
        raise SystemExit(ran.stderr[-2000:])
    (run,) = read_results(result)
    return {(figure.metric, figure.statistic): figure.value for figure in run.series.figures}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["vllm", "sglang"])
    parser.add_argument("model")
    for name, default in {"--pairs": 6, "--requests": 12, "--gpus": 0}.items():
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    arm = Arm(engine=given.engine, prefix_cache=False)
    hardware = Hardware(gpus=given.gpus)
    job = Job(question="Do they agree?", arms=[arm], model=given.model, hardware=hardware)
    runs: dict[str, list[Summary]] = {"ours": [], "theirs": []}
    with tempfile.TemporaryDirectory() as folder:
        engine = engine_for(arm, job, prepare(job, Path(folder), load_settings().engines))
        assert isinstance(engine, Launcher)
        client = Client(engine.url, engine.served_name, WORKLOAD.api)
        with engine.started():
            scale = Scale.probe(lambda t: client.run([t], 2, 1)[0].prompt_tokens, lambda _: [])
            prompts = Prompts(WORKLOAD, scale, "")
            client.run(prompts.take(2), WORKLOAD.output_tokens, 1)
            for pair in range(given.pairs):
                for who in sorted(runs, reverse=bool(pair % 2)):
                    if who == "ours":
                        timings = client.run(
                            prompts.take(given.requests), WORKLOAD.output_tokens, 1
                        )
                        summary = summarise(timings)
                    else:
                        summary = by_own_tool(engine, given.requests, Path(folder, f"{pair}.json"))
                    runs[who].append({key: summary[key] for key in COMPARED})
    for ours, theirs in zip(*map(across_restarts, runs.values()), strict=True):
        print(f"{wording.title(ours)}: {ours.value:.1f} ms, and {theirs.value:.1f} ms by the tool")
        if change := ratio(ours, theirs):
            pairs = ", ".join(f"{sample:.3f}" for sample in change.samples)
            print(f"  {wording.amount(change, is_ratio=True)}; pairs: {pairs}")


if __name__ == "__main__":
    main()
