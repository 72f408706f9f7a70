"""`claimflow serve`: a Prefect server, its UI and the schedules, until a signal ends them."""

import signal
import time
from collections.abc import Callable
from contextlib import ExitStack

from filelock import FileLock, Timeout
from prefect.settings import PREFECT_API_URL, PREFECT_UI_URL, temporary_settings

from claimflow.errors import ClaimflowError, InputError
from claimflow.identifiers import is_address
from claimflow.orchestration import notify, webhook
from claimflow.orchestration.detection import ADDRESS_FILE
from claimflow.orchestration.server import LOG_NAME, child, is_up, server_process
from claimflow.pipeline.context import RunContext
from claimflow.processes import listen
from claimflow.settings import Settings, as_variables

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(settings: Settings, port: int, on_ready: Callable[[str], None]) -> None:
    """Run the server and the scheduler until a signal ends them.

    Calls `on_ready` with the address of the UI once the deployments are registered.
    """
    api_url = PREFECT_API_URL.value()
    if not api_url:
        listen(port).close()
    elif not is_up(api_url):
        raise ClaimflowError("the Prefect API that PREFECT_API_URL names does not answer")
    RunContext(settings).open()
    notify.services(settings)
    if settings.webhook_url and not is_address(settings.webhook_url.get_secret_value()):
        raise InputError("webhook_url must be an address that starts with http:// or https://")

    for number in _ENDING:
        signal.signal(number, _interrupt)
    address_file = settings.home / ADDRESS_FILE
    try:
        with FileLock(settings.home / "serve.lock", timeout=0), ExitStack() as stack:
            address_file.unlink(missing_ok=True)
            stack.callback(address_file.unlink, missing_ok=True)
            ui_url, env = PREFECT_UI_URL.value(), as_variables(settings)
            folder, server = settings.home / "prefect", None
            if not api_url:
                started = server_process(folder, port, settings.keep_runs_days)
                api_url, server = stack.enter_context(started)
                ui_url = api_url.removesuffix("/api")
                env["PREFECT_HOME"] = str(folder)
                with temporary_settings({PREFECT_API_URL: api_url}):
                    webhook.remove()  # the runner installs it again if it is still set
            env["PREFECT_API_URL"] = api_url
            runner = stack.enter_context(child(["-m", "claimflow.orchestration.scheduler"], env))
            ready = False
            while runner.poll() is None:
                if server and server.poll() is not None:
                    raise ClaimflowError(f"the Prefect server has stopped; see {folder / LOG_NAME}")
                if not ready and (ready := address_file.exists()):
                    on_ready(ui_url)
                time.sleep(0.2)
            raise ClaimflowError("the scheduler has stopped; its log is above")
    except Timeout as error:
        raise InputError(f"claimflow serve is already running for {settings.home}") from error
    except KeyboardInterrupt:
        return


def _interrupt(*_: object) -> None:
    """Raise `KeyboardInterrupt`, and ignore later signals, which would cut the clean-up short."""
    for number in _ENDING:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
