"""What a doubt is recognised by on another day."""

import datetime as dt

from claimflow.flags.case import Case
from claimflow.flags.header import carry_of, is_called_new, label_key
from claimflow.flags.products import name_key
from claimflow.flags.records import Trace
from claimflow.flags.words import HAN, character_pairs, find_names, is_chinese, listed, stems
from claimflow.model import FlagKind


def trace_of(case: Case, kind: FlagKind, date: dt.date | None) -> Trace:
    vocabulary = case.vocabulary
    text = _without_numbers(case)
    routine = listed("grammar", "routine")
    names = {name_key(product.name) for _, product in case.products.find(text)}
    names |= {name_key(named.product.name) for named in case.versions if named.certain}
    names |= {name_key(name[0]) for name in find_names(text, vocabulary)}
    terms = vocabulary.terms(text) - vocabulary.vague - stems(" ".join(routine), frozenset())
    return Trace(
        kind=kind,
        label=label_key(case.doubt.label),
        carry=carry_of(case.doubt, date),
        called_new=is_called_new(case.doubt),
        chinese=is_chinese(text),
        papers=frozenset(case.papers),
        versions=frozenset(str(named.version) for named in case.versions),
        figures=frozenset(f"{each.value:g} {each.dimension}" for each in case.quantities),
        metrics=frozenset(filter(None, (each.metric for each in case.quantities))),
        names=frozenset(names),
        terms=frozenset(term for term in terms if not term[0].isdigit()),
        words=character_pairs(text) if HAN.search(text) else frozenset(),
    )


def _without_numbers(case: Case) -> str:
    characters = list(case.text)
    spans = [(each.start, each.end) for each in case.quantities]
    spans += [(named.end - len(named.written), named.end) for named in case.versions]
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
