"""What a Prefect server knows of its runs."""

import requests


def found(api, things, **filters):
    return requests.post(f"{api}/{things}/filter", json=filters, timeout=60).json()


def latest_run(api):
    started = {"start_time": {"is_null_": False}}
    return found(api, "flow_runs", flow_runs=started, sort="START_TIME_DESC", limit=1)[0]


def artifacts_of(api, run):
    """By key, or by description where they have none."""
    left = found(api, "artifacts", flow_runs={"id": {"any_": [run["id"]]}})
    return {one["key"] or one["description"]: one for one in left}


def events_of(api, run, name):
    wanted = {"event": {"name": [name]}, "related": {"id": [f"prefect.flow-run.{run['id']}"]}}
    return found(api, "events", filter=wanted)["events"]
