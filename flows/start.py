"""Starts the main DAG for the command line and for `claimflow.verify`."""

from claimflow.flows.graph import verify_paths
from claimflow.model import Report
from claimflow.orchestration.detection import may_have_server
from claimflow.settings import Settings, using


def verify(paths: list[str], settings: Settings, *, again: bool, is_dry: bool = False) -> Report:
    """Verify briefs, as a flow run where a Prefect server is up. A dry run stays out of its UI."""
    if not may_have_server(settings):
        with using(settings):
            return verify_paths(paths, again).report
    from claimflow.flows.verify import verify_briefs
    from claimflow.orchestration.launch import launch, launch_here

    return (launch_here if is_dry else launch)(verify_briefs, settings, paths=paths, again=again)
