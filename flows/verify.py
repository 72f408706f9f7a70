"""The flow that runs the main DAG on the briefs that it is given."""

from prefect import flow
from prefect.runtime import flow_run

from claimflow.flows.graph import verify_paths
from claimflow.model import Report
from claimflow.orchestration.conclusion import conclude
from claimflow.pipeline.batch import label_of


@flow(
    name="verify-briefs",
    flow_run_name=lambda: f"verify {label_of(flow_run.parameters['paths'])}",
    description="Check briefs against their sources, store the verdicts and report them.",
    persist_result=False,
)
def verify_briefs(paths: list[str], again: bool = False) -> Report:
    """Prefect's form shows these.

    Args:
        paths: Briefs, or folders of briefs, by their absolute paths.
        again: Check a brief even if neither it nor its sources can have changed.
    """
    published = verify_paths(paths, again)
    return conclude(published.outcome("verify"), published.report)
