"""The brief against itself."""

from claimflow.briefs import ParsedBrief
from claimflow.checks.internal.arithmetic import check_changes
from claimflow.checks.internal.counts import check_count
from claimflow.checks.internal.dates import check_events
from claimflow.checks.internal.places import check_inconsistency
from claimflow.checks.internal.repeats import check_flag_titles, check_repeats
from claimflow.quantities import Vocabulary
from claimflow.records import CheckResult

__all__ = ["check_brief"]


def check_brief(brief: ParsedBrief, vocabulary: Vocabulary) -> list[CheckResult]:
    """The claims of kind arithmetic, count and consistency."""
    return [
        *check_changes(brief.changes, vocabulary),
        *map(check_count, brief.counts),
        *check_repeats(brief.numbers, vocabulary),
        *check_flag_titles(brief.numbers, brief.doubts),
        *check_events(brief.events),
        *map(check_inconsistency, brief.inconsistencies),
    ]
