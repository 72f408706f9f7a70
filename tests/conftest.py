import os

import pytest

CLOSED_PORT = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home of its own, and no setting that leads off this machine."""
    for name in list(os.environ):
        if name.startswith("CLAIMFLOW_") or name in ("PREFECT_API_URL", "GITHUB_TOKEN"):
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    monkeypatch.setenv("CLAIMFLOW_HOME", str(folder))
    for name in ("ARXIV_API_URL", "ARXIV_URL", "GITHUB_API_URL"):
        monkeypatch.setenv(f"CLAIMFLOW_{name}", CLOSED_PORT)
    monkeypatch.setenv("CLAIMFLOW_ARXIV_DELAY", "0")
    monkeypatch.setenv("CLAIMFLOW_FETCH_PAGES", "false")
    return folder
