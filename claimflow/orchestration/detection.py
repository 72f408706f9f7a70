"""Whether a run has to do with Prefect at all, told without the second that its import takes."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from claimflow.settings import Settings

ADDRESS_FILE = "serve.url"
"""The file in the home folder in which `claimflow serve` leaves its server's address."""


def in_flow_run() -> bool:
    if "prefect" not in sys.modules:
        return False
    from prefect.context import FlowRunContext

    return FlowRunContext.get() is not None


def may_have_server(settings: Settings) -> bool:
    """False only if no place from which Prefect or `serve` could give an address is in use."""
    profiles = Path(os.path.expanduser(os.getenv("PREFECT_HOME") or "~/.prefect"), "profiles.toml")
    files = [settings.home / ADDRESS_FILE, profiles, Path("prefect.toml")]
    return (
        "prefect" in sys.modules
        or not {"PREFECT_API_URL", "PREFECT_PROFILES_PATH"}.isdisjoint(map(str.upper, os.environ))
        or any(map(os.path.exists, files))
        or _holds(Path(".env"), b"prefect_")
        or _holds(Path("pyproject.toml"), b"tool.prefect")
    )


def _holds(file: Path, word: bytes) -> bool:
    with suppress(OSError):
        return file.is_file() and word in file.read_bytes().lower()
    return False
