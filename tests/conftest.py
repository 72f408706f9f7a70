import gc
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from claimflow.telemetry import turn_off_telemetry

CLOSED_PORT = "http://127.0.0.1:9"

# Prefect reads these once, when it is imported.
turn_off_telemetry()
_prefect_home = tempfile.TemporaryDirectory(prefix="prefect-")
os.environ["PREFECT_HOME"] = _prefect_home.name
os.environ.pop("PREFECT_API_URL", None)
# Each core has a worker already, and PyTorch's threads spin while they wait for one another.
os.environ["OMP_NUM_THREADS"] = "1"
# Else each of the many child processes would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Child processes run this checkout too, whichever one is installed.
_paths = (str(Path(__file__).parent.parent), os.environ.get("PYTHONPATH"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, _paths))


ON_PREFECT = ("test_prefect.py", "test_outcomes.py", "test_pool.py", "test_upgrade.py")
SLOW_FOLDERS = ("pipeline", "readers", "measure")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker, and so do those that need Prefect, which is slow to start.

    The slow files go first, so that no worker is left alone with one at the end.
    """
    for item in items:
        group = "prefect" if item.path.name in ON_PREFECT else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(
        key=lambda i: (i.path.name not in ON_PREFECT, i.path.parent.name not in SLOW_FOLDERS)
    )


def pytest_collection_finish():
    """The collector would else scan all that is imported, again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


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

    folder = tmp_path_factory.mktemp("prefect")
    with local_server(folder, free_port()) as api_url:
        with closing(sqlite3.connect(folder / "prefect.db")) as empty:
            empty.execute("vacuum into ?", [str(tmp_path_factory.getbasetemp() / "prefect.db")])
        yield api_url


@pytest.fixture
def empty_prefect_database(prefect_server, tmp_path_factory):
    """A copy of it saves another server the migrations, which are most of its start."""
    return tmp_path_factory.getbasetemp() / "prefect.db"


@pytest.fixture
def prefect_api(prefect_server, monkeypatch):
    """A real Prefect server, configured for this process and for its children."""
    from prefect.settings import PREFECT_API_URL, temporary_settings

    monkeypatch.setenv("PREFECT_API_URL", prefect_server)
    with temporary_settings({PREFECT_API_URL: prefect_server}):
        yield prefect_server
