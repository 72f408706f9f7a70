"""Whether a brief presents a statement as a finding of its source."""

from claimflow.cues import Cues
from claimflow.records import Assertion
from claimflow.text.folding import fold


def is_finding(statement: Assertion) -> bool:
    """Whether the sentence, its label, or the nearest heading or lead-in marks a finding."""
    texts = (statement.sentence, *statement.context[:1])
    return any(Cues("reader").says("findings", fold(text)) for text in texts)
