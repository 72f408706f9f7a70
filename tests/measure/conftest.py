import json
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from claimflow.measure.engines import engine_for
from claimflow.measure.runner import prepare
from claimflow.measure.trial import run_trial

STAND_IN = Path(__file__).with_name("stand_in.py")
ONE_H100 = "0, NVIDIA H100 80GB HBM3, 81559 MiB, GPU-test-0, 0 MiB, 0 %, 700.00 W"


class Machine:
    """A folder on PATH with nvidia-smi and stand-ins for the two GPU engines."""

    def __init__(self, folder):
        self.folder, self.record = folder, folder / "starts.jsonl"
        folder.mkdir()
        self.record.touch()
        for engine in ("vllm", "sglang"):
            self._program(engine, f'exec "{sys.executable}" -IS "{STAND_IN}" {engine} "$@"')
        self.install_gpus(ONE_H100)

    def _program(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def install_gpus(self, *cards):
        listing = "\n".join(["index, name, memory.total [MiB], uuid, ...", *cards])
        self._program("nvidia-smi", f"echo '{listing}'")

    @property
    def starts(self):
        return [json.loads(line) for line in self.record.read_text().splitlines()]

    def survivors(self, seconds=15):
        """The engines' processes that are still there, after time enough to end."""
        deadline = time.monotonic() + seconds
        while alive := [p for s in self.starts for p in s["pids"] if _is_alive(p)]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.05)
        return alive


def _is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(autouse=True)
def own_device_locks(tmp_path, monkeypatch):
    """Or a test would wait for any other job on this machine's CPU, or on a card of that name."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path / "bin")
    monkeypatch.setenv("PATH", f"{made.folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("STAND_IN_RECORD", str(made.record))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return made


@pytest.fixture
def trial(tmp_path):
    """One start of a job's first arm, where three would show no more."""

    def trial(job, **executables):
        return run_trial(engine_for(job.arms[0], job, prepare(job, tmp_path, executables)), 0)

    return trial
