import os
import shutil
import tempfile
from pathlib import Path

import pytest

from claimflow.telemetry import turn_off_telemetry

CLOSED_PORT = "http://127.0.0.1:9"

# Prefect reads these once, when it is imported.
turn_off_telemetry()
_prefect_home = tempfile.TemporaryDirectory(prefix="prefect-")
os.environ["PREFECT_HOME"] = _prefect_home.name
os.environ.pop("PREFECT_API_URL", None)
# Else each of the many child processes would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Child processes run this checkout too, whichever one is installed.
_paths = (str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, _paths))


def pytest_collection_modifyitems(items):
    """The slow files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("pipeline", "readers", "measure"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home of its own, and no setting that leads off this machine."""
    for name in list(os.environ):
        if name.startswith("CLAIMFLOW_") or name == "GITHUB_TOKEN":
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    monkeypatch.setenv("CLAIMFLOW_HOME", str(folder))
    for name in ("ARXIV_API_URL", "ARXIV_URL", "GITHUB_API_URL"):
        monkeypatch.setenv(f"CLAIMFLOW_{name}", CLOSED_PORT)
    monkeypatch.setenv("CLAIMFLOW_ARXIV_DELAY", "0")
    monkeypatch.setenv("CLAIMFLOW_FETCH_PAGES", "false")
    return folder


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    from claimflow.warehouse.database import Warehouse

    folder = tmp_path_factory.mktemp("migrated")
    with Warehouse(folder).session():
        return folder


@pytest.fixture
def empty_warehouse(migrated_home, home):
    """For tests that are not about a first run, a third of whose time would go to migrations."""
    shutil.copytree(migrated_home, home)


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    from claimflow.orchestration.server import local_server
    from claimflow.processes import free_port

    with local_server(tmp_path_factory.mktemp("prefect"), free_port()) as api_url:
        yield api_url


@pytest.fixture
def prefect_api(prefect_server, monkeypatch):
    """A real Prefect server, configured for this process and for its children."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    monkeypatch.setenv("PREFECT_API_URL", prefect_server)
    with temporary_settings({PREFECT_API_URL: prefect_server}):
        yield prefect_server
