import pytest

from claimflow.desk.server import running
from claimflow.settings import load_settings


@pytest.fixture
def desk():
    """The address of a desk on this test's home."""
    with running(load_settings(), 0, "editor") as address:
        yield address
