"""What a doubt is recognised by on another day."""

from claimflow.flags.case import Case
from claimflow.flags.clauses import blanked
from claimflow.flags.cues import KIND_CUES
from claimflow.flags.header import is_called_new, label_key
from claimflow.flags.products import name_key
from claimflow.flags.records import Comparison, Trace
from claimflow.flags.words import character_pairs, find_names, is_chinese, telling_terms
from claimflow.model import FlagKind

# These words say how a doubt is voiced, and nothing of what it is about.
_VOICING = (
    "version_advice.strong",
    "conflicting_measurements.strong",
    "single_source.strong",
    "maturity.strong",
    "parts.real_use",
    "parts.confirmation",
)


def trace_of(case: Case, kind: FlagKind, comparison: Comparison | None) -> Trace:
    vocabulary = case.vocabulary
    text = case.words
    topic = blanked(
        text, (m.span() for each in _VOICING for m in KIND_CUES.pattern(each).finditer(text))
    )
    subjects = [product.name for _, product in case.products.find(text)]
    subjects += [named.product.name for named in case.versions if case.subject]
    subjects += comparison.subjects if comparison else []
    names = [*subjects, *(name[0] for name in find_names(text, vocabulary))]
    measured = (each.metric for each in case.quantities if each.metric)
    metrics = frozenset([*measured, *vocabulary.metrics(case.doubt.title)])
    return Trace(
        kind=kind,
        label=label_key(case.doubt.label),
        carry=case.carry,
        called_new=is_called_new(case.doubt),
        chinese=is_chinese(text),
        papers=frozenset(case.papers),
        versions=frozenset(str(named.version) for named in case.versions),
        figures=frozenset(f"{q.value:g} {q.dimension}" for q in case.quantities if not q.spelled),
        metrics=metrics,
        broader_metrics=frozenset(
            m for one in metrics for m in vocabulary.metric_table[one].within
        ),
        aspects=_aspects(case, kind),
        subjects=frozenset(map(_key, subjects)),
        names=frozenset(map(_key, names)),
        terms=telling_terms(topic, vocabulary) - vocabulary.vague,
        words=character_pairs(topic),
    )


def _key(name: str) -> str:
    """Later mentions often shorten a name to its first word."""
    return name_key(name.split()[0])


def _aspects(case: Case, kind: FlagKind) -> frozenset[str]:
    if kind is FlagKind.METHOD_OR_ARTIFACT:
        return case.aspects
    feature = case.novelty[1] if case.novelty and kind is FlagKind.MATURITY else ""
    return telling_terms(feature, case.vocabulary)
