"""The reader without a model, which the other readers extend."""

from functools import partial

from claimflow.matching.passages import Index, sentence_index
from claimflow.model import Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.records import Assertion, SourceContent
from claimflow.rules import Rule
from claimflow.wording import listed

PASSAGES_SHOWN = 3


class Reader:
    """The reader without a model, which sets the closest passages beside the statement.

    A `SourceContent` that is handed to a reader has a paper, a document or both.
    """

    wants_full_text = False

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._index_of = partial(sentence_index, vocabulary=vocabulary)

    def read(self, statement: Assertion, content: SourceContent) -> Verdict:
        """The verdict on whether the source says what the statement reports."""
        return unread(wording(statement), self._index_of(content))

    def reread(self, number: Assertion, content: SourceContent, verdict: Verdict) -> Verdict:
        """The verdict after a second look at a number that the rules left to a person."""
        return verdict


def unread(text: str, index: Index) -> Verdict:
    """The verdict on a statement that no model has judged, with the closest passages."""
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


def allowing_for_other_works(statement: Assertion, verdict: Verdict) -> Verdict:
    """The verdict against one source, which cannot fault what the sentence takes from another."""
    if not statement.other_works or verdict.status is Status.SUPPORTED:
        return verdict
    noted = verdict.with_notes(f"not compared with {listed(statement.other_works)}, also cited")
    if {verdict.status, verdict.suggestion}.isdisjoint((Status.CONTRADICTED, Status.NOT_FOUND)):
        return noted
    return noted.model_copy(update={"status": Status.NEEDS_REVIEW, "suggestion": None})


def wording(assertion: Assertion) -> str:
    """The words of the number or statement, without the rest of its sentence."""
    return assertion.sentence[assertion.start : assertion.end]


def scope(content: SourceContent) -> str:
    """What there was to read, as a reason words it: `abstract`, `full text` or `page`."""
    if content.document is None:
        return "abstract"
    return "full text" if content.paper else "page"
