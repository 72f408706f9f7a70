"""What every reader offers."""

from abc import ABC, abstractmethod

from claimflow.model import Verdict
from claimflow.records import Assertion, SourceContent


class Reader(ABC):
    """A reading that is handed to a reader has a paper, a document or both."""

    wants_full_text = False

    @abstractmethod
    def read(self, statement: Assertion, reading: SourceContent) -> Verdict:
        """Whether the source says what the statement reports."""

    def reread(self, number: Assertion, reading: SourceContent, verdict: Verdict) -> Verdict:
        """A second look at a number that the rules left to a person."""
        return verdict


def wording(assertion: Assertion) -> str:
    return assertion.sentence[assertion.start : assertion.end]


def scope(reading: SourceContent) -> str:
    """What there was to read, for a reason's wording."""
    if reading.document is None:
        return "abstract"
    return "full text" if reading.paper else "page"
