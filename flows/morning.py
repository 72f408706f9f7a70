"""The morning: the report is published, and its summary sent."""

from prefect import flow

from claimflow.errors import ClaimflowError
from claimflow.orchestration.conclusion import conclude
from claimflow.orchestration.outcome import Outcome, Tag
from claimflow.settings import load_settings
from claimflow.tasks import morning
from claimflow.wording import listed


@flow(name="morning-report", flow_run_name="morning report", persist_result=False)
def morning_report() -> str:
    """Save the report on the last day's briefs, and send its summary to the notify addresses."""
    settings = load_settings()
    report = morning.publish(settings)
    if failed := morning.send(report, settings):
        raise ClaimflowError(f"{report.page} is saved, but {listed(failed)} did not take it")
    return conclude(
        Outcome(report.title, f"Saved as {report.page}", [Tag.MORNING]), str(report.page)
    )
