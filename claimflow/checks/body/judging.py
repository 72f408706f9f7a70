"""A number against a full text or a web page, which is indexed once for all its claims."""

from dataclasses import dataclass, field
from functools import lru_cache

from claimflow.checks.body.deciding import decide_in_body
from claimflow.checks.body.fitting import Question
from claimflow.checks.body.lexicon import Lexicon
from claimflow.checks.body.places import Place
from claimflow.checks.body.prose import places_in_prose
from claimflow.checks.body.tables import places_in_table
from claimflow.checks.numbers.records import Claimed, Finding
from claimflow.model import Assertion, Document
from claimflow.quantities import Vocabulary


def decide_in_document(
    number: Assertion, claim: Claimed, document: Document, vocabulary: Vocabulary
) -> Finding:
    lexicon, places = _index(_Keyed(document.digest, document), vocabulary)
    return decide_in_body(Question(number, claim, lexicon), places)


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
