"""Read the vocabulary files: ours, then the user's."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import StringConstraints

from claimflow.decoding import parse_toml, read_text
from claimflow.errors import InputError, validating
from claimflow.model import Record
from claimflow.quantities.vocabulary import Entry, Metric, Vocabulary, spelling
from claimflow.text.words import stem

_BUILT_IN = Path(__file__).parent / "data"
# Tasks that start together would each build their own.
_BUILDING = threading.Lock()
_POLARITY = {"higher": 1, "lower": -1}

NonBlank = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Cue = Literal[
    "up", "down", "better", "worse", "beats", "removal", "extra",
    "up_to", "reaching", "at_least", "at_most", "about", "average", "or_more", "or_less",
    "baseline", "versus", "condition", "condition_end", "with", "attribute",
    "from", "to", "by", "of", "keep", "verb", "reach", "causes",
    "stop", "clause", "comma", "and", "open", "close", "respectively", "filler",
]  # fmt: skip


class MetricFile(Record):
    words: list[NonBlank] = []
    within: list[str] = []
    better: Literal["higher", "lower"] | None = None


class VocabularyFile(Record):
    metrics: dict[NonBlank, MetricFile] = {}
    terms: dict[NonBlank, list[NonBlank]] = {}
    names: dict[NonBlank, list[NonBlank]] = {}
    cards: list[NonBlank] = []
    rtx: list[NonBlank] = []
    servers: list[NonBlank] = []
    models: list[NonBlank] = []
    cues: dict[Cue, list[NonBlank]] = {}
    comparisons: dict[Cue, list[NonBlank]] = {}
    contrasts: list[list[NonBlank]] = []
    decisive: list[NonBlank] = []
    numbered: list[NonBlank] = []
    things: list[NonBlank] = []
    vague: list[NonBlank] = []

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each name."""
        cards = [*self.cards, *(f"RTX {number}" for number in self.rtx)]
        set_up = ("hardware", cards), ("engine", self.servers), ("model", self.models)
        return {name: kind for kind, names in (*set_up, *self.names.items()) for name in names}


def load_vocabulary(extra: Sequence[Path] = ()) -> Vocabulary:
    """The built-in vocabulary, extended by the given TOML files."""
    texts = tuple((str(path), read_text(Path(path))) for path in extra)
    with _BUILDING:
        return _build(texts)


def _validate(name: str, text: str) -> VocabularyFile:
    with validating(f"{name}: "):
        return VocabularyFile.model_validate(parse_toml(text, name))


@lru_cache(maxsize=8)
def _build(extra: tuple[tuple[str, str], ...]) -> Vocabulary:
    built_in = [
        (path.name, path.read_text(encoding="utf-8")) for path in sorted(_BUILT_IN.glob("*.toml"))
    ]
    named = {name: _validate(name, text) for name, text in (*built_in, *extra)}
    files = list(named.values())
    entries = _merge(pair for file in files for pair in _entries(file))
    contrasts: dict[str, frozenset[str]] = {}
    for group in (group for file in files for group in file.contrasts):
        for term in group:
            contrasts[term] = contrasts.get(term, frozenset()) | set(group) - {term}
    return Vocabulary(
        entries=entries,
        stems=_stems(entries),
        metric_table=_metrics(named),
        kinds={"".join(spelling(n)): kind for file in files for n, kind in file.kinds.items()},
        contrasts=contrasts,
        decisive=frozenset(term for file in files for term in file.decisive),
        comparisons={
            "".join(spelling(word)): ("baseline",) if cue == "baseline" else (cue, "baseline")
            for file in files
            for cue, words in file.comparisons.items()
            for word in words
        },
        numbered=frozenset(word.lower() for file in files for word in file.numbered + file.models),
        things=frozenset(metric for file in files for metric in file.things),
        vague=frozenset(term for file in files for term in file.vague),
    )


def _entries(file: VocabularyFile) -> Iterator[tuple[str, Entry]]:
    for cue, words in file.cues.items():
        yield from ((word, Entry(cue=cue)) for word in words)
    for metric, definition in file.metrics.items():
        yield from ((word, Entry((metric,), metric=metric)) for word in definition.words)
    for term, words in file.terms.items():
        yield from ((word, Entry((term,))) for word in (term, *words))
    yield from ((name, Entry(("".join(spelling(name)),))) for name in file.kinds)
    yield from ((number, Entry((f"rtx{number}",))) for number in file.rtx)


def _merge(meanings: Iterable[tuple[str, Entry]]) -> dict[tuple[str, ...], Entry]:
    entries: dict[tuple[str, ...], Entry] = {}
    for word, new in meanings:
        if key := spelling(word):
            old = entries.get(key, Entry())
            terms = tuple(dict.fromkeys(old.terms + new.terms))
            entries[key] = Entry(terms, new.cue or old.cue, new.metric or old.metric)
    return entries


def _stems(entries: Mapping[tuple[str, ...], Entry]) -> dict[str, Entry]:
    """Each word's entry by stem. Only a cue keeps its metric: `performs` is not `performance`."""
    stems: dict[str, Entry] = {}
    for (word, *more), entry in entries.items():
        if not more and word.isascii() and word.isalpha():
            stems.setdefault(stem(word), entry if entry.cue else entry._replace(metric=""))
    return stems


def _metrics(files: Mapping[str, VocabularyFile]) -> dict[str, Metric]:
    parents: dict[str, list[str]] = {}
    polarities: dict[str, int] = {}
    for name, file in files.items():
        for metric, definition in file.metrics.items():
            parents.setdefault(metric, []).extend(definition.within)
            if definition.better:
                polarities[metric] = _POLARITY[definition.better]
        for metric, definition in file.metrics.items():
            if unknown := [parent for parent in definition.within if parent not in parents]:
                raise InputError(f"{name}: metrics.{metric}.within: no metric {unknown[0]!r}")
    table = {}
    for metric in parents:
        within = _ancestors(metric, parents)
        polarity = next((polarities[m] for m in (metric, *within) if m in polarities), 0)
        table[metric] = Metric(polarity, within)
    return table


def _ancestors(metric: str, parents: Mapping[str, list[str]]) -> dict[str, int]:
    steps = {metric: 0}
    queue = [metric]
    for narrow in queue:
        for parent in parents[narrow]:
            if parent not in steps:
                steps[parent] = steps[narrow] + 1
                queue.append(parent)
    del steps[metric]
    return steps
