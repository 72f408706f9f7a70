"""Every public name of a release is still there. New ones may be added."""

import json
from pathlib import Path

import pytest

from tests.released.surface import PARTS


@pytest.mark.parametrize("part", PARTS)
def test_no_released_name_is_gone(release, desk, part):
    released = json.loads(Path(__file__).with_name(f"{release}.json").read_text())[part]
    assert released
    assert sorted(set(released) - set(PARTS[part]())) == []
