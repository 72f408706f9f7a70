"""Whether a brief presents a statement as a finding of its source."""

from claimflow.cues import Cues
from claimflow.records import Assertion
from claimflow.text.folding import fold


def is_finding(statement: Assertion) -> bool:
    """By its sentence, the label before it included, or by the nearest heading or lead-in."""
    texts = (statement.sentence, *statement.context[:1])
    return any(Cues("reader").says("findings", fold(text)) for text in texts)
