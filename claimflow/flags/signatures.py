"""What a doubt is recognised by on another day."""

from claimflow.flags.cues import KIND_CUES
from claimflow.flags.header import is_called_new, label_key
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.records import Comparison, FlagSignature
from claimflow.flags.words import chinese_runs, find_names, is_chinese, telling_terms
from claimflow.model import FlagKind
from claimflow.names import squash
from claimflow.text.spans import blanked
from claimflow.text.words import character_pairs

# These words say how a doubt is voiced, and nothing of what it is about.
_VOICING = (
    "version_advice.strong",
    "conflicting_measurements.strong",
    "single_source.strong",
    "maturity.strong",
    "parts.real_use",
    "parts.confirmation",
)


def signature_of(flag: ParsedFlag, kind: FlagKind, comparison: Comparison | None) -> FlagSignature:
    vocabulary = flag.vocabulary
    text = flag.words
    topic = blanked(
        text, (m.span() for each in _VOICING for m in KIND_CUES.pattern(each).finditer(text))
    )
    subjects = [product.name for _, product in flag.products.find(text)]
    subjects += [named.product.name for named in flag.versions if flag.subject]
    subjects += comparison.subjects if comparison else []
    names = [*subjects, *(name[0] for name in find_names(text, vocabulary))]
    measured = (each.metric for each in flag.quantities if each.metric)
    metrics = frozenset([*measured, *vocabulary.metrics(flag.doubt.title)])
    return FlagSignature(
        kind=kind,
        label=label_key(flag.doubt.label),
        carry=flag.carry,
        called_new=is_called_new(flag.doubt),
        chinese=is_chinese(text),
        papers=frozenset(flag.papers),
        versions=frozenset(str(named.version) for named in flag.versions),
        figures=frozenset(f"{q.value:g} {q.dimension}" for q in flag.figures),
        metrics=metrics,
        broader_metrics=frozenset(
            m for one in metrics for m in vocabulary.metric_table[one].within
        ),
        aspects=_aspects(flag, kind),
        subjects=frozenset(map(_key, subjects)),
        names=frozenset(map(_key, names)),
        terms=telling_terms(topic, vocabulary) - vocabulary.vague,
        words=character_pairs(" ".join(chinese_runs(topic))),
    )


def _key(name: str) -> str:
    """A name's first word, squashed, since later mentions often shorten a name to that."""
    return squash(name.split()[0])


def _aspects(flag: ParsedFlag, kind: FlagKind) -> frozenset[str]:
    if kind is FlagKind.METHOD_OR_ARTIFACT:
        return flag.aspects
    feature = flag.novelty[1] if flag.novelty and kind is FlagKind.MATURITY else ""
    return telling_terms(feature, flag.vocabulary)
