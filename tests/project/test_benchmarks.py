import runpy

import pytest

from tests.support import ROOT

SCRIPTS = sorted((ROOT / "benchmarks").glob("*.py"))
OPTIONAL = ("torch", "playwright")


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_every_benchmark_imports(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    try:
        runpy.run_path(str(script))
    except ModuleNotFoundError as error:
        if error.name not in OPTIONAL:
            raise
        pytest.skip(f"needs {error.name}")
