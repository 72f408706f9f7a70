"""The child of `claimflow serve` that registers the deployments and runs what falls due."""

import asyncio
import datetime as dt
from contextlib import suppress
from typing import Any, cast

from httpx import HTTPError
from prefect import Flow, get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron, Interval, Schedule
from prefect.settings import PREFECT_API_URL
from prefect.types.entrypoint import EntrypointType

from claimflow.flows.backfill import backfill
from claimflow.flows.jobs import collect_jobs, dispatch_jobs
from claimflow.flows.morning import morning_report
from claimflow.flows.scheduled import recheck, verify_inbox
from claimflow.flows.verify import verify_briefs
from claimflow.orchestration import pauses, webhook
from claimflow.orchestration.detection import ADDRESS_FILE
from claimflow.orchestration.pool import Pool
from claimflow.settings import Settings, load_settings

# Intervals count from a fixed time, so that a restart puts no run off.
ANCHOR = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)


def deployments(settings: Settings) -> dict[str, RunnerDeployment]:
    """The deployments with their schedules, by name. prefect.yaml describes the same ones."""

    def every(seconds: float) -> Schedule:
        return Interval(seconds, anchor_date=ANCHOR)

    hour, minute = map(int, settings.morning_time.split(":"))
    schedules: dict[str, tuple[Flow[..., Any], Schedule | None]] = {
        "inbox": (verify_inbox, every(settings.inbox_interval)),
        "recheck": (recheck, every(settings.recheck_interval)),
        "dispatch": (dispatch_jobs, every(settings.dispatch_interval)),
        "collect": (collect_jobs, every(settings.collect_interval)),
        "morning": (morning_report, Cron(f"{minute} {hour} * * *", timezone=settings.timezone)),
        "verify": (verify_briefs, None),
        "backfill": (backfill, None),
    }
    return {
        name: RunnerDeployment.from_flow(
            flow, name, schedule=schedule, entrypoint_type=EntrypointType.MODULE_PATH
        )
        for name, (flow, schedule) in schedules.items()
    }


def main() -> None:
    settings = load_settings()
    runner = Runner(
        name="claimflow", query_seconds=2, prefetch_seconds=2, limit=4, pause_on_shutdown=False
    )
    with get_client(sync_client=True) as client:
        ids = []
        for name, deployment in deployments(settings).items():
            is_paused = pauses.keep_pause(client, deployment, settings.home)
            ids.append(cast("Any", runner.add_deployment(deployment)))
            if name == "inbox" and not is_paused:
                client.create_flow_run_from_deployment(ids[-1], name="inbox")
        pauses.note_own_pauses([], settings.home)
        Pool(client, settings).deployment()
        if settings.webhook_url:
            webhook.install(settings.webhook_url)
        (settings.home / ADDRESS_FILE).write_text(PREFECT_API_URL.value(), encoding="utf-8")
        try:
            asyncio.run(runner.start())
        finally:
            with suppress(HTTPError):  # the server may have gone first
                pauses.pause(client, ids, settings.home)


if __name__ == "__main__":
    main()
