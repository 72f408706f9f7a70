"""The package's data: the wordings that doubts are read by, and those that tell their kind."""

from typing import Any

from claimflow.cues import Cues, package_data

CUES = Cues("flags")
KIND_CUES = Cues("flag_kinds")


def data(name: str) -> dict[str, Any]:
    return package_data(f"flags/data/{name}.toml")
