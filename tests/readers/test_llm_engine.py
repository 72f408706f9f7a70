"""The llm reader's protocol against llama.cpp's server. The model's weights are random."""

import os

import pytest
import requests

from claimflow.measure.process import serving
from claimflow.model import Status
from claimflow.processes import LOOPBACK, free_port
from claimflow.readers.llm import prompt
from claimflow.records import Passage
from tests.engine import llama_server_path, tiny_model  # noqa: F401
from tests.readers.fiction import ABSTRACT, BODY, METHOD, quotes, said

KEY = "not-a-real-key-123"
STATEMENT = said("Kestrel moves values to the host.")


@pytest.fixture(scope="module")
def engine(llama_server_path, tiny_model, tmp_path_factory):  # noqa: F811
    port = free_port()
    url = f"http://{LOOPBACK}:{port}"
    options = {
        "--model": tiny_model,
        "--host": LOOPBACK,
        "--port": port,
        "--api-key": KEY,
        "--ctx-size": 4096,
        "--parallel": 1,
        "--threads": 1,
    }
    command = [str(llama_server_path), *(str(word) for pair in options.items() for word in pair)]

    def is_ready():
        try:
            return requests.get(f"{url}/health", timeout=5).ok
        except requests.RequestException:
            return False

    with serving(command, os.environ, tmp_path_factory.mktemp("engine"), is_ready, 120):
        yield url


@pytest.fixture
def llm(engine, reader_with, monkeypatch):
    # Left alone, a random model writes until it is stopped.
    monkeypatch.setenv("CLAIMFLOW_LLM_REPLY_TOKENS", "8")
    defaults = {"llm_url": engine, "llm_model": "tiny", "llm_key": KEY, "offline": True}
    return lambda **flags: reader_with(reader="llm", **defaults | flags)


def test_an_answer_that_the_schema_dictates_comes_back_as_a_verdict(llm, monkeypatch):
    dictated = {"quote": "moves the values to host", "reason": "同", "verdict": "supported"}
    properties = {name: {"const": value} for name, value in dictated.items()}
    monkeypatch.setitem(prompt.SCHEMA, "properties", properties)
    verdict = llm(llm_reply_tokens=200).read(STATEMENT, ABSTRACT)
    assert (verdict.status, verdict.decided_by) == (Status.SUPPORTED, "model:tiny")
    assert quotes(verdict) == [METHOD]
    assert verdict.reason.endswith("同")


def test_the_first_request_is_accepted_and_a_reply_cut_short_decides_nothing(llm):
    verdict = llm(llm_max_requests=1).read(STATEMENT, ABSTRACT)
    assert (verdict.status, verdict.provisional) == (Status.NEEDS_REVIEW, True)
    assert "cut off at 8 tokens" in verdict.notes[0]


def test_a_wrong_key_leaves_the_claim_for_a_later_run(llm):
    verdict = llm(llm_key="wrong").read(STATEMENT, ABSTRACT)
    assert verdict.provisional
    assert "HTTP 401; check llm_key" in verdict.notes[0]


def test_passages_beyond_the_context_are_cut_down(llm):
    passages = [Passage(locator=f"§{n}", text=f"Values {n} " + "move " * 70) for n in range(12)]
    long = ABSTRACT.model_copy(update={"document": BODY.model_copy(update={"passages": passages})})
    assert "llm_max_requests" in llm(llm_max_requests=1).read(STATEMENT, long).notes[0]
    assert "cut off at 8 tokens" in llm().read(STATEMENT, long).notes[0]
