"""Serving the desk on loopback, beside whatever else the process does."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from claimflow.desk.routes import Desk
from claimflow.processes import LOOPBACK, listen
from claimflow.settings import Settings

GRACE_SECONDS = 5


@contextmanager
def running(settings: Settings, port: int, author: str, option: str = "--port") -> Iterator[str]:
    """Serve the desk in a thread, and yield its address. Port 0 is any free one.

    `option` is the command-line option by which a user chooses another port.
    """
    desk = Desk(settings, author)
    with desk.warehouse.read():
        pass  # a fault shows now, and not on the first page
    config = uvicorn.Config(
        desk.app(), log_config=None, lifespan="off", timeout_graceful_shutdown=GRACE_SECONDS
    )
    server = uvicorn.Server(config)
    with listen(port, option) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
