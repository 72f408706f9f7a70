"""What a doubt is recognised by on another day."""

import datetime as dt

from claimflow.flags.case import Case
from claimflow.flags.cues import blanked, cue
from claimflow.flags.header import carry_of, is_called_new, label_key
from claimflow.flags.products import name_key
from claimflow.flags.records import Trace
from claimflow.flags.words import character_pairs, find_names, is_chinese, telling_terms
from claimflow.model import FlagKind

# The cues of these kinds say how a doubt is voiced, and nothing of what it is about.
_VOICED_ALIKE = (
    FlagKind.VERSION_ADVICE,
    FlagKind.CONFLICTING_MEASUREMENTS,
    FlagKind.SINGLE_SOURCE,
    FlagKind.MATURITY,
)


def trace_of(case: Case, kind: FlagKind, date: dt.date | None) -> Trace:
    vocabulary = case.vocabulary
    versions = [(named.end - len(named.written), named.end) for named in case.versions]
    text = blanked(case.text, [*versions, *((each.start, each.end) for each in case.quantities)])
    names = {name_key(product.name) for _, product in case.products.find(text)}
    names |= {name_key(named.product.name) for named in case.versions}
    names |= {name_key(name[0]) for name in find_names(text, vocabulary)}
    cues = (m for each in _VOICED_ALIKE for m in cue(f"{each}.strong", "kinds").finditer(text))
    topic = blanked(text, (match.span() for match in cues))
    return Trace(
        kind=kind,
        label=label_key(case.doubt.label),
        carry=carry_of(case.doubt, date),
        called_new=is_called_new(case.doubt),
        chinese=is_chinese(text),
        papers=frozenset(case.papers),
        versions=frozenset(str(named.version) for named in case.versions),
        figures=frozenset(f"{q.value:g} {q.dimension}" for q in case.quantities if not q.spelled),
        metrics=frozenset(vocabulary.metrics(topic[: len(case.problem)])),
        names=frozenset(names),
        terms=telling_terms(topic, vocabulary),
        words=character_pairs(topic),
    )
