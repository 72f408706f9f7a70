import pytest

from tests.sources.arxiv_server import ArxivServer
from tests.support import ABSTRACT, PAPER, TITLE


@pytest.fixture
def arxiv(monkeypatch):
    with ArxivServer() as server:
        server.add(PAPER, TITLE, ABSTRACT.format(62))
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("CLAIMFLOW_HTTP_RETRIES", "0")
        yield server
