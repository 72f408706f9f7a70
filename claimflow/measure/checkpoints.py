"""What this machine holds of a model, in a folder or in Hugging Face's cache."""

import os
import re
from contextlib import suppress
from pathlib import Path

# What config.json calls the layers that keep a recurrent state.
_RECURRENT = re.compile(r'mamba|ssm_|linear_att|linear_conv|lightning_att|"conv"|"recurrent"')


def _cached(model: str) -> Path:
    caches = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    home = os.environ.get("HF_HOME", f"{caches}/huggingface")
    hub = Path(os.environ.get("HF_HUB_CACHE", f"{home}/hub")).expanduser()
    return hub / f"models--{model.replace('/', '--')}"


def is_hybrid(model: str) -> bool | None:
    """Whether the model has layers with recurrent state. None until it has been downloaded."""
    for config in (Path(model, "config.json"), *_cached(model).glob("snapshots/*/config.json")):
        with suppress(OSError):
            return bool(_RECURRENT.search(config.read_text(errors="replace").lower()))
    return None


def downloaded_bytes(model: str) -> int:
    try:
        return sum(blob.stat().st_size for blob in _cached(model).glob("blobs/*"))
    except OSError:  # a part file was renamed as it was read
        return -1
