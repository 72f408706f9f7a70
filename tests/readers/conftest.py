import pytest

from claimflow.quantities import load_vocabulary
from claimflow.readers import open_reader
from claimflow.settings import load_settings
from claimflow.sources.http import Http


@pytest.fixture
def reader_with():
    """Each call stands for a new run in the same home."""

    def opened(**flags):
        settings = load_settings(**flags)
        return open_reader(settings, load_vocabulary(), Http(settings))

    return opened
