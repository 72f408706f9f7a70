"""The verdict on a number in a full text or a web page."""

from dataclasses import dataclass, field
from functools import lru_cache

from claimflow.checks.body.deciding import decide_in_body
from claimflow.checks.body.fitting import Question
from claimflow.checks.body.lexicon import Lexicon
from claimflow.checks.body.places import Place
from claimflow.checks.body.prose import places_in_prose
from claimflow.checks.body.tables import places_in_table
from claimflow.checks.numbers.records import claimed
from claimflow.model import Assertion, Document, Evidence, Status, Verdict
from claimflow.quantities import Vocabulary


def judge_in_document(number: Assertion, document: Document, vocabulary: Vocabulary) -> Verdict:
    claim = claimed(number, vocabulary)
    if claim is None:
        reason = f"{number.mention.text!r} could not be read as a quantity."
        return Verdict(status=Status.NEEDS_REVIEW, rule="not-a-quantity", reason=reason)
    lexicon, places = _index(_Keyed(document.digest, document), vocabulary)
    decision = decide_in_body(Question(number, claim, lexicon), places)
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


@dataclass(frozen=True)
class _Keyed:
    """A document holds lists, and so cannot be a cache's key by itself."""

    digest: str
    document: Document = field(hash=False)


@lru_cache(maxsize=16)
def _index(keyed: _Keyed, vocabulary: Vocabulary) -> tuple[Lexicon, list[Place]]:
    lexicon = Lexicon(keyed.document, vocabulary)
    places = list(places_in_prose(lexicon))
    for table in keyed.document.tables:
        places += places_in_table(lexicon, table)
    return lexicon, places
