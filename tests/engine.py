"""A real engine for tests: llama.cpp's server and a generated model."""

import os
import shutil
from pathlib import Path

import pytest

from claimflow.measure.tiny_model import write_tiny_model

MISSING = "llama-server is not on PATH; docs/jobs.md says how to install it"


@pytest.fixture(scope="session")
def llama_server_path() -> Path:
    found = shutil.which("llama-server")
    if found:
        return Path(found)
    if os.environ.get("CI"):
        pytest.fail(f"{MISSING}. CI may not skip the tests on a real engine")
    pytest.skip(MISSING)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory) -> Path:
    """One token a character, and only the letters a to z come out."""
    return write_tiny_model(tmp_path_factory.mktemp("model") / "tiny-random.gguf")
