"""Run a flow on Prefect where a server is at hand, and as a plain function otherwise."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

from prefect import Flow
from prefect.context import refresh_global_settings_context
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import PREFECT_API_URL, temporary_settings

from claimflow.errors import InputError
from claimflow.orchestration.detection import ADDRESS_FILE, in_flow_run
from claimflow.orchestration.outcome import RunFailedError
from claimflow.orchestration.server import is_up, local_server
from claimflow.processes import free_port
from claimflow.settings import Settings, using

log = logging.getLogger(__name__)
R = TypeVar("R")


def find_api(settings: Settings) -> str | None:
    """The address of the configured Prefect API, else of this home's `serve`; None if down."""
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


@contextmanager
def connected(settings: Settings) -> Iterator[None]:
    """Point Prefect's clients at the server that is up, or raise `InputError` if none is."""
    if not (api_url := find_api(settings)):
        raise InputError("no Prefect server is up: start claimflow serve, or set PREFECT_API_URL")
    with temporary_settings({PREFECT_API_URL: api_url}):
        yield


def launch(flow: Flow[..., R], settings: Settings, /, **parameters: Any) -> R:
    """Run a flow on the Prefect server if one is up, and otherwise as a plain function.

    The flow gets the settings from `load_settings()`, since the UI would show them as a parameter.
    """
    if api_url := find_api(settings):
        return _run_on(api_url, flow, settings, parameters)
    return launch_here(flow, settings, **parameters)


def launch_here(flow: Flow[..., R], settings: Settings, /, **parameters: Any) -> R:
    """Run a flow as a plain function, without a server; inside a user's flow, as a subflow."""
    with using(settings):
        # Inside a user's own flow, the plain function would take that run for its own.
        return _result(flow, parameters) if in_flow_run() else flow.fn(**parameters)


def launch_on_server(flow: Flow[..., R], settings: Settings, /, **parameters: Any) -> R:
    """Run a flow on a Prefect server, which a task runner needs. One is started if none is up."""
    with ExitStack() as stack:
        if not (api_url := find_api(settings)):
            log.info("starting a Prefect server for this run")
            folder = Path(stack.enter_context(TemporaryDirectory()))
            api_url = stack.enter_context(local_server(folder, free_port()))
            stack.callback(APILogWorker.drain_all)
            stack.callback(EventsWorker.drain_all)
        # The runner's threads and processes see only the global settings. With no address there,
        # they start a server of their own that outlives the run.
        if (before := os.environ.get("PREFECT_API_URL")) != api_url:
            os.environ["PREFECT_API_URL"] = api_url
            refresh_global_settings_context()
            stack.callback(refresh_global_settings_context)
            if before is None:
                stack.callback(os.environ.pop, "PREFECT_API_URL")
            else:
                stack.callback(os.environ.update, PREFECT_API_URL=before)
        return _run_on(api_url, flow, settings, parameters)


def _run_on(api_url: str, flow: Flow[..., R], settings: Settings, parameters: dict[str, Any]) -> R:
    with using(settings), temporary_settings({PREFECT_API_URL: api_url}):
        return _result(flow, parameters)


def _result(flow: Flow[..., R], parameters: dict[str, Any]) -> R:
    """Run a flow and return its result, also that of a failed run, as the plain function does."""
    try:
        return cast("R", flow(**parameters))
    except RunFailedError as error:
        return cast("R", error.result)
