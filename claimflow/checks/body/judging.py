"""The verdict on a number in a full text or a web page."""

import threading
from collections import deque

from claimflow.checks.body.deciding import decide_in_body
from claimflow.checks.body.fitting import Question
from claimflow.checks.body.index import Index
from claimflow.checks.numbers.records import claimed
from claimflow.model import Assertion, Document, Evidence, Status, Verdict
from claimflow.quantities import Vocabulary

_recent: deque[Index] = deque(maxlen=8)
_recent_lock = threading.Lock()


def judge_in_document(number: Assertion, document: Document, vocabulary: Vocabulary) -> Verdict:
    claim = claimed(number, vocabulary)
    if claim is None:
        reason = f"{number.mention.text!r} could not be read as a quantity."
        return Verdict(status=Status.NEEDS_REVIEW, rule="not-a-quantity", reason=reason)
    decision = decide_in_body(Question(number, claim, _index(document, vocabulary)))
    quotes = [(place.passage.locator, place.passage.text) for place in decision.places]
    quotes += [("computation", decision.working)] * bool(decision.working)
    what = "The full text" if document.source.startswith("arxiv:") else "The page"
    is_silent = decision.status is Status.NOT_FOUND
    return Verdict(
        status=decision.status,
        rule=decision.rule,
        reason=f"{what} {decision.reason}." if is_silent else decision.reason,
        notes=list(decision.notes),
        evidence=[
            Evidence(source=document.source, locator=locator, quote=quote, digest=document.digest)
            for locator, quote in dict.fromkeys(quotes)
        ],
    )


def _index(document: Document, vocabulary: Vocabulary) -> Index:
    """A brief cites one document for many numbers. Documents cannot be hashed."""
    with _recent_lock:
        for index in _recent:
            if index.vocabulary is vocabulary and index.document == document:
                return index
        _recent.appendleft(Index(document, vocabulary))
        return _recent[0]
