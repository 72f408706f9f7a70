"""The default reader has no model: it sets the closest passages beside the statement."""

from claimflow.matching.passages import Index, Indexes
from claimflow.model import Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.readers.interface import Reader, wording
from claimflow.records import Assertion, SourceContent
from claimflow.rules import Rule

PASSAGES_SHOWN = 3


class NoReader(Reader):
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._indexes = Indexes(vocabulary)

    def read(self, statement: Assertion, reading: SourceContent) -> Verdict:
        return unread(wording(statement), self._indexes.of(reading))


def unread(text: str, index: Index) -> Verdict:
    closest = index.closest(text, PASSAGES_SHOWN)
    if closest:
        reason = "Not checked: compare it with the closest passages of the source."
    else:
        reason = "Not checked, and no passage shares a known term with it: the source begins so."
    return Verdict(
        status=Status.NEEDS_REVIEW,
        rule=Rule.UNREAD,
        reason=reason,
        evidence=[excerpt.evidence for excerpt in closest or index.excerpts[:PASSAGES_SHOWN]],
    )
