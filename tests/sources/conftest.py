import pytest

from claimflow.settings import load_settings
from claimflow.sources import Sources, http
from tests.sources.arxiv_server import ArxivServer
from tests.sources.server import Server


@pytest.fixture(autouse=True)
def quick_and_direct(monkeypatch):
    monkeypatch.setattr(http, "FIRST_BACK_OFF", 0.001)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def arxiv(monkeypatch):
    with ArxivServer() as running:
        for name, value in running.variables.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def run():
    """Each call stands for a new run in the same home."""
    return lambda **settings: Sources(load_settings(**settings))
