"""The brief against itself."""

from claimflow.briefs import ParsedBrief
from claimflow.checks.internal.arithmetic import check_changes
from claimflow.checks.internal.counts import check_count
from claimflow.checks.internal.dates import check_events
from claimflow.checks.internal.places import check_slip
from claimflow.checks.internal.repeats import check_repeats
from claimflow.model import CheckResult
from claimflow.quantities import Vocabulary

__all__ = ["check_brief"]


def check_brief(extraction: ParsedBrief, vocabulary: Vocabulary) -> list[CheckResult]:
    """The claims of kind arithmetic, count and consistency."""
    return [
        *check_changes(extraction.changes, vocabulary),
        *map(check_count, extraction.counts),
        *check_repeats(extraction.numbers, vocabulary),
        *check_events(extraction.events),
        *map(check_slip, extraction.slips),
    ]
