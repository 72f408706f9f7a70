import tarfile
from pathlib import Path

import pytest

RELEASES = sorted(path.stem for path in Path(__file__).parent.glob("*.json"))


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def desk(release, tmp_path, home):
    """The folder of the briefs, the sources and the home as that release left them."""
    assert home == tmp_path / "home"
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path
