"""Whether a brief asserts what it says, or only quotes it, perhaps to take it back."""

from claimflow.briefs.cues import CUES
from claimflow.briefs.records import Stance
from claimflow.briefs.structure.nodes import Role
from claimflow.briefs.structure.sentences import Sentence
from claimflow.text.sentences import QUOTATION

_BEFORE, _AFTER = 200, 600
"""How far around the start of a sentence its paragraph may say that it is wrong."""


def stance_of(sentence: Sentence, offset: int) -> Stance:
    """Whether a sentence asserts, quotes, corrects or withdraws what stands at an offset."""
    folded = sentence.folded

    def follows(opening: str, *closing: str) -> bool:
        cue = CUES.pattern(opening).search(folded, 0, offset)
        return cue is not None and not CUES.pattern(*closing).search(folded, cue.end(), offset)

    def is_said_from(start: int, *cues: str) -> bool:
        span = max(0, sentence.start + start), sentence.start + _AFTER
        return bool(CUES.pattern(*cues).search(sentence.text.folded, *span))

    is_ours = follows("withdrawing", "correcting")
    if is_ours and is_said_from(-_BEFORE, "correcting", "corrections"):
        return Stance.WITHDRAWN
    is_recalled = follows("earlier_briefs", "correcting", "retractions")
    if is_recalled and is_said_from(offset, "retractions"):
        return Stance.WITHDRAWN
    may_retract = CUES.says("retractions", sentence.text.folded)
    texts = (folded if may_retract else "", *sentence.labels())
    if any(CUES.says("retractions", text) for text in texts):
        return Stance.CORRECTING
    is_quoted = any(q.start() < offset < q.end() for q in QUOTATION.finditer(folded))
    is_doubted = sentence.section is Role.DOUBTS or folded.endswith("?")
    if is_ours or is_quoted or is_doubted or (may_retract and is_said_from(0, "retractions")):
        return Stance.QUOTED
    return Stance.ASSERTED
