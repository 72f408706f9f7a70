"""The wheel holds every file, and its command works beside a user's own tasks.py."""

import shutil
import subprocess
import sys
import zipfile

from tests.support import EXAMPLE, OFFLINE_FLAGS, ROOT

FOLDERS = {"claimflow": "", "flows": "flows/", "tasks": "tasks/", "warehouse": "warehouse/"}


def test_the_wheel(tmp_path):
    source, site, work = (tmp_path / name for name in ("source", "site", "work"))
    expected = set()
    for folder, inside in FOLDERS.items():
        left_out = shutil.ignore_patterns("__pycache__", "flows", "tasks", "warehouse")
        shutil.copytree(ROOT / folder, source / folder, ignore=left_out)
        files = (path for path in (source / folder).rglob("*") if path.is_file())
        expected |= {f"claimflow/{inside}{path.relative_to(source / folder)}" for path in files}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("claimflow/")} == expected
        wheel.extractall(site)

    work.mkdir()
    for name in ("tasks.py", "flows.py", "warehouse.py"):
        (work / name).write_text("raise SystemExit('the wrong module ran')")
    program = (
        f"import sys; sys.path.insert(1, {str(site)!r}); import claimflow.cli as cli;"
        f"assert cli.__file__.startswith({str(site)!r}); cli.main()"
    )
    command = [sys.executable, "-c", program, "verify", EXAMPLE, *OFFLINE_FLAGS, "--format", "html"]
    done = subprocess.run(command, cwd=work, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Retract or fix" in done.stdout
