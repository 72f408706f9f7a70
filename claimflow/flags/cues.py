"""The package's data: the wordings that doubts are read by, and those that tell their kind."""

from typing import Any

from claimflow.cues import Cues, package_data

CUES = Cues(__package__, "data/cues.toml")
KIND_CUES = Cues(__package__, "data/kinds.toml")


def data(name: str) -> dict[str, Any]:
    return package_data(__package__, f"data/{name}.toml")
