"""The child of `claimflow serve` that registers the deployments and runs what falls due."""

import asyncio
from typing import Any, cast

from prefect import Flow, get_client
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.settings import PREFECT_API_URL
from prefect.types.entrypoint import EntrypointType

from claimflow.flows.backfill import backfill
from claimflow.flows.jobs import collect_jobs, dispatch_jobs, register_measure_deployment
from claimflow.flows.scheduled import recheck, verify_inbox
from claimflow.flows.verify import verify_briefs
from claimflow.orchestration import webhook
from claimflow.orchestration.launch import ADDRESS_FILE
from claimflow.settings import Settings, load_settings


def deployments(settings: Settings) -> dict[str, RunnerDeployment]:
    """prefect.yaml describes the same ones, for a team with a server of its own."""
    intervals: dict[str, tuple[Flow[..., Any], float | None]] = {
        "inbox": (verify_inbox, settings.inbox_interval),
        "recheck": (recheck, settings.recheck_interval),
        "dispatch": (dispatch_jobs, settings.dispatch_interval),
        "collect": (collect_jobs, settings.collect_interval),
        "verify": (verify_briefs, None),
        "backfill": (backfill, None),
    }
    return {
        name: RunnerDeployment.from_flow(
            flow, name, interval=seconds, entrypoint_type=EntrypointType.MODULE_PATH
        )
        for name, (flow, seconds) in intervals.items()
    }


def main() -> None:
    settings = load_settings()
    runner = Runner(name="claimflow", query_seconds=2, prefetch_seconds=2, limit=4)
    ids = {name: runner.add_deployment(one) for name, one in deployments(settings).items()}
    register_measure_deployment(settings)
    if settings.webhook_url:
        webhook.install(settings.webhook_url)
    with get_client(sync_client=True) as client:
        client.create_flow_run_from_deployment(cast("Any", ids["inbox"]))
    (settings.home / ADDRESS_FILE).write_text(PREFECT_API_URL.value(), encoding="utf-8")
    asyncio.run(runner.start())


if __name__ == "__main__":
    main()
