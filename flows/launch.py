"""Run a flow on Prefect where a server is at hand, and as a plain function otherwise."""

import logging
from typing import Any, TypeVar, cast

import requests
from prefect import Flow
from prefect.settings import PREFECT_API_URL, temporary_settings

from claimflow.settings import Settings, using

log = logging.getLogger(__name__)
R = TypeVar("R")

ADDRESS_FILE = "serve.url"


def is_up(api_url: str) -> bool:
    """Any answer will do: a server that wants a key is up too."""
    with requests.Session() as session:
        session.trust_env = not api_url.startswith("http://127.0.0.1")
        try:
            return session.get(f"{api_url}/health", timeout=5).status_code in (200, 401, 403)
        except requests.RequestException:
            return False


def find_api(settings: Settings) -> str | None:
    """The configured Prefect API, else that of `claimflow serve` for this home."""
    if configured := PREFECT_API_URL.value():
        if is_up(configured):
            return str(configured)
        log.warning("the Prefect API does not answer, so this run will not show in its UI")
        return None
    try:
        served = (settings.home / ADDRESS_FILE).read_text(encoding="utf-8").strip()
    except OSError:
        return None
    return served if is_up(served) else None


def launch(flow: Flow[..., R], settings: Settings, /, **parameters: Any) -> R:
    """Settings are no parameter, since the UI shows those: the flow calls `load_settings()`."""
    with using(settings):
        api_url = find_api(settings)
        if api_url is None:
            return flow.fn(**parameters)
        with temporary_settings({PREFECT_API_URL: api_url}):
            return cast("R", flow(**parameters))
