"""`claimflow doctor`."""

import typer

from claimflow.cli.common import OfflineOption, SourcesOption, settings_from
from claimflow.errors import ClaimflowError
from claimflow.report.escape import terminal


def doctor(sources: SourcesOption = None, offline: OfflineOption = False) -> None:
    """Try the home folder, the network, the reader, Prefect and the engines, and say what fails."""
    from claimflow.orchestration.doctor import examine

    failed = False
    for name, outcome, detail in examine(settings_from(sources, offline, None)):
        print(f"{outcome:<8}{name:<13}{terminal(detail)}", flush=True)
        failed |= outcome == "FAILED"
    if failed:
        raise typer.Exit(ClaimflowError.exit_status)
