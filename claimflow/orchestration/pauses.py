"""Which deployments stay off when `serve` starts again.

`serve` pauses its deployments when it stops, or their runs would pile up. It notes which, to tell
them from those that an operator has paused.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect.client.orchestration import SyncPrefectClient
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound

from claimflow.sources.cache import write_whole

OWN_PAUSES_FILE = "paused-by-serve"


def keep_pause(client: SyncPrefectClient, deployment: RunnerDeployment, home: Path) -> bool:
    """Keep a deployment or its schedule off if an operator switched it off. Returns if it is."""
    with suppress(ObjectNotFound):
        before = client.read_deployment_by_name(f"{deployment.flow_name}/{deployment.name}")
        noted = home / OWN_PAUSES_FILE
        # Releases before 0.2.5 paused them all, and left no note.
        is_own = not noted.exists() or str(before.id) in noted.read_text("utf-8").split()
        deployment.paused = before.paused and not is_own
        is_off = bool(before.schedules) and not any(one.active for one in before.schedules)
        for one in deployment.schedules or () if is_off else ():
            one.active = False
        return is_off or deployment.paused
    return False


def pause(client: SyncPrefectClient, ids: Iterable[UUID], home: Path) -> None:
    """Pause those of the deployments that are running, until the next start."""
    running = [id for id in ids if not client.read_deployment(id).paused]
    note_own_pauses(running, home)
    for id in running:
        client.pause_deployment(id)


def note_own_pauses(ids: Iterable[UUID], home: Path) -> None:
    write_whole(home / OWN_PAUSES_FILE, " ".join(map(str, ids)).encode())
