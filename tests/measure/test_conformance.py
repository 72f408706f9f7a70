"""What the launchers expect of an engine: `make test-engines`.

It runs on the real engines that CLAIMFLOW_ENGINES names, and without that on llama.cpp and the
stand-ins. TEST_MODEL and TEST_GPUS give a real vLLM or SGLang another model, and cards.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from claimflow.measure.engines import engine_for
from claimflow.measure.engines.base import JobResources
from claimflow.measure.factors import parse_level, shipped_factors
from claimflow.measure.results import JobFault, MeasureError
from tests.measure import stand_in
from tests.measure.samples import job

# Read as the tests are collected, since each test runs without the CLAIMFLOW_ variables.
REAL = json.loads(os.environ.get("CLAIMFLOW_ENGINES") or "{}")
MODEL = os.environ.get("TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
SHARING = {"prompt_tokens": 200, "shared_prefix_tokens": 150, "output_tokens": 8, "rounds": 1}
ANY = {"state_dtype": "bfloat16", "quantization": "awq", "speculative": "eagle3"}
ANY |= {"memory_fraction": 0.5}
PARSERS = {
    "vllm": """
from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.utils.argparse_utils import FlexibleArgumentParser
parser = FlexibleArgumentParser()
ServeSubcommand().subparser_init(parser.add_subparsers())
for command in COMMANDS:
    parser.parse_args(command)
""",
    "sglang": """
import argparse
from sglang.srt.server_args import ServerArgs
parser = argparse.ArgumentParser()
ServerArgs.add_cli_args(parser)
for command in COMMANDS:
    parser.parse_args(command[1:])
""",
}


class Subject:
    def __init__(self, key):
        self.engine, self.executable = key.partition("@")[0], REAL.get(key)

    def job(self, workload=SHARING, **arm):
        is_llama = self.engine == "llama.cpp"
        return job(
            {"engine": self.engine, "executable": self.executable, **arm},
            model="tiny-random" if is_llama else MODEL,
            hardware={"gpus": 0 if is_llama else int(os.environ.get("TEST_GPUS", 0))},
            workload={"concurrency": 1} | workload,
        )


@pytest.fixture(params=list(REAL) or ["llama.cpp", "vllm", "sglang"])
def subject(request):
    if not REAL:
        request.getfixturevalue("llama_server_path" if request.param == "llama.cpp" else "machine")
    return Subject(request.param)


def test_the_cache_holds_the_shared_prefix_in_whole_blocks(subject, trial):
    (measured,) = trial(subject.job(SHARING | {"rounds": 2}, prefix_cache=True))
    conditions, settings = measured.conditions, measured.settings
    block = settings.get("block_tokens") or 1

    assert conditions.engine_version and conditions.prefix_cache
    assert (settings["unconfirmed"], settings["cache_control"][:7]) == ([], "flushed")
    assert 0 < settings["leading_template_tokens"] <= settings["template_tokens"]
    assert (conditions.prompt_tokens, conditions.output_tokens) == (pytest.approx(200, abs=3), 8)
    assert conditions.shared_prefix_tokens == pytest.approx(150, abs=3)
    whole_blocks = conditions.shared_prefix_tokens // block * block
    assert measured.figure("cached_fraction").value == pytest.approx(whole_blocks / 200, abs=0.02)
    assert measured.figure("itl").value >= 0 < measured.figure("ttft").value


def test_slots_cap_the_streams_and_a_cache_that_is_off_is_not_hit(subject, trial):
    workload = {"prompt_tokens": 70, "shared_prefix_tokens": 50, "output_tokens": 48}
    arm = {"prefix_cache": False, "slots": 2}
    if subject.engine != "llama.cpp":
        arm["chunked_prefill"] = 128
    (measured,) = trial(subject.job(workload | {"concurrency": 4, "rounds": 1}, **arm))

    assert (measured.conditions.prefix_cache, measured.settings["unconfirmed"]) == (False, [])
    assert (measured.figure("streams").value, measured.figure("cached_fraction").value) == (2, 0)


def test_an_unknown_argument_fails_for_good(subject, trial):
    with pytest.raises(MeasureError) as caught:
        trial(subject.job(arguments=["--no-such-option"]))
    assert caught.value.fault is JobFault.INVALID


def test_the_engines_parser_takes_every_level_of_every_factor(subject, tmp_path):
    commands = []
    for name, factor in shipped_factors().items():
        for level in factor.engines.get(subject.engine, {}) if name != "engine_version" else ():
            value = ANY.get(name, 64) if level == "any" else parse_level(level)
            arm = subject.job().arms[0].model_copy(update={name: value})
            drafted = subject.job().model_copy(update={"checkpoints": {str(value): MODEL}})
            commands.append(engine_for(arm, drafted, JobResources(tmp_path)).command)

    if subject.engine == "llama.cpp":
        for command in commands:
            subprocess.run([*command, "--version"], check=True, capture_output=True)
    elif REAL:
        script = f"COMMANDS = {[command[1:] for command in commands]}{PARSERS[subject.engine]}"
        python = Path(commands[0][0]).resolve().with_name("python")
        subprocess.run([python, "-c", script], check=True, cwd=tmp_path)
    else:
        for command in commands:
            stand_in.parse_flags(subject.engine, command[1:])
