"""The signatures of a brief's numbers and statements: what each is about, and under what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import islice

from claimflow.briefs import ParsedBrief
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefFigure
from claimflow.conditions import settings_in
from claimflow.matching.lexicon import Lexicon
from claimflow.memory.records import ClaimSignature
from claimflow.memory.subjects import Names, Subjects
from claimflow.model import ClaimKind
from claimflow.quantities import Vocabulary
from claimflow.quantities.quantity import ELSEWHERE, OWN, SHARED, Quantity, Value
from claimflow.records import Assertion
from claimflow.text.folding import fold
from claimflow.text.sentences import clause_span
from claimflow.text.words import character_pairs

_VALUE_FIELDS = [field.name for field in fields(Value)]
_VERSION = re.compile(r"(?<![\w.])v\d+(?:\.\d+)*|(?<=[A-Za-z] )\d+\.\d+(?:\.\d+)?(?![\d.]*[%×x])")
_TOLD_BY_TERMS = ("model", "gpu")
_CITATION = re.compile(r" ?[(\[][^()\[\]]*(?:arxiv|https?:|\.md)[^()\[\]]*[)\]]", re.IGNORECASE)
_MOST_NAMES = 12


class Signer:
    """Makes the signatures of one brief."""

    def __init__(self, brief: ParsedBrief, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._subjects = vocabulary, Subjects(brief, vocabulary, lexicon.rarity)

    def of_statement(self, statement: Assertion) -> ClaimSignature:
        text, line = statement.sentence[statement.start : statement.end], statement.mention.line
        own = self._subjects.named_in(statement.sentence)
        around = self._subjects.around(
            line, statement.sentence, [*statement.context, statement.topic]
        )
        return ClaimSignature(
            kind=ClaimKind.STATEMENT,
            text=_CITATION.sub("", fold(text)),
            sentence=statement.sentence,
            line=line,
            subject=own or _first(around),
            names=frozenset(islice(own | around, _MOST_NAMES)),
            refs=statement.refs[:1],
            is_retraction=_retracts(statement.sentence, *statement.context[-1:]),
        )

    def of_figure(self, figure: BriefFigure) -> ClaimSignature:
        quantity, folded = figure.quantity, fold(figure.sentence)
        start, end = clause_span(folded, quantity.start)
        headers = [*figure.row, *figure.column]
        found = {
            name: word
            for text in (figure.sentence, *headers)
            for name, word in self._subjects.named_in(text).items()
        }
        around = self._subjects.around(
            figure.mention.line, figure.sentence, [figure.topic, *figure.context[::-1]]
        )
        baseline = {name for name, word in found.items() if self._is_baseline(word, quantity)}
        subject = self._subject(
            {n: w for n, w in found.items() if n not in baseline}, figure, around
        )
        conditions = self._conditions(figure, folded)
        if baseline:
            conditions["baseline"] = frozenset(baseline)
        clause = " ".join([folded[start : quantity.start], folded[quantity.end : end], *headers])
        labels = [*headers, *figure.context[-1:]]
        return ClaimSignature(
            kind=ClaimKind.NUMBER,
            text=quantity.text,
            sentence=" | ".join([*headers, figure.sentence]),
            line=figure.mention.line,
            subject=subject or _first(around),
            names=frozenset({*islice(found | around, _MOST_NAMES)}),
            refs=list(figure.refs),
            notes=list(figure.notes),
            is_retraction=quantity.denied or _retracts(folded, *labels),
            value=Value(**{name: getattr(quantity, name) for name in _VALUE_FIELDS}),
            metrics=tuple(m for m in quantity.metrics if m not in self._vocabulary.things),
            is_metric_own=not quantity.borrowed,
            conditions=conditions,
            terms=self._terms(quantity, clause, found) | character_pairs(clause),
            is_update=_says("updates", folded, *labels),
            origin=quantity.origin.key if quantity.origin else None,
            is_baseline=quantity.reference,
        )

    def _terms(self, quantity: Quantity, clause: str, found: Names) -> frozenset[str]:
        """Those that say what is measured: of its own clause, or else of those that it leans on."""
        named = {term for word in found.values() for term in self._vocabulary.terms(word)}

        def telling(terms: frozenset[str]) -> frozenset[str]:
            plain = terms - named - self._vocabulary.vague
            return frozenset(t for t in plain if not (t[0].isdigit() or self._vocabulary.kind(t)))

        return telling(self._vocabulary.terms(clause)) or telling(quantity.near)

    def _is_baseline(self, word: str, quantity: Quantity) -> bool:
        return quantity.sense != "level" and self._vocabulary.terms(word) <= quantity.baseline

    def _subject(self, found: Names, figure: BriefFigure, around: Names) -> Names:
        """The nearest names. Where another system is spoken of, an engine is what that runs on or
        is compared with, unless it has a level in its own clause."""

        def closeness(word: str) -> float:
            if any(word in header for header in (*figure.row, *figure.column)):
                return OWN
            about = figure.quantity.about
            return max((about.get(term, 0) for term in self._vocabulary.terms(word)), default=0)

        systems, is_level = self._subjects.systems(found | around), figure.quantity.sense == "level"
        found = {
            n: w for n, w in found.items() if n in systems or (is_level and closeness(w) == OWN)
        }
        for least in (OWN, SHARED, ELSEWHERE):
            if near := {name: word for name, word in found.items() if closeness(word) >= least}:
                return near
        return {}

    def _conditions(self, figure: BriefFigure, folded: str) -> dict[str, frozenset[str]]:
        """Of each kind, those that stand nearest."""
        quantity = figure.quantity
        start, end = clause_span(folded, quantity.start)
        here = [q for q in figure.neighbours if folded[q.start : q.end] == fold(q.text)]
        stated = [
            (s.start, s.name, "-".join(map(str, s.values)).lower())
            for s in settings_in(folded, [q for q in here if q is not quantity])
            if s.name not in _TOLD_BY_TERMS
        ]
        stated += [
            (version.start(), "version", version[0].lstrip("v"))
            for version in _VERSION.finditer(folded)
            if not any(q.start <= version.start() < q.end for q in here)
        ]
        # A row gives its settings in cells of their own.
        stated += [
            (start, metric, f"{cell.value:g}")
            for cell in (figure.neighbours if figure.column else ())
            for metric in {"concurrency", "batch_size"}.intersection(cell.metrics[:1])
            if cell is not quantity and cell.dimension == "number"
        ]
        stated = [(at, name.replace("batch_size", "concurrency"), v) for at, name, v in stated]
        results = {q.term for q in figure.neighbours if q is quantity or not _is_size(q)}
        apart = results | (quantity.baseline if quantity.sense != "level" else frozenset())
        own, near, all_terms = (t - apart for t in (quantity.own, quantity.near, {*quantity.about}))
        layers: list[Iterable[tuple[str, str]]] = [
            [*self._contrasts(own), *self._kinds(own)]
            + [(n, v) for at, n, v in stated if start <= at < end],
            self._kinds(near),
            {n: v for at, n, v in sorted(stated) if at < start}.items(),
            self._kinds(all_terms),
        ]
        conditions: dict[str, frozenset[str]] = {}
        for layer in layers:
            by_kind = defaultdict(set)
            for kind, value in layer:
                by_kind[kind].add(value)
            conditions = {kind: frozenset(values) for kind, values in by_kind.items()} | conditions
        return conditions

    def _kinds(self, terms: Iterable[str]) -> Iterator[tuple[str, str]]:
        return ((kind, term) for term in terms if (kind := self._vocabulary.kind(term)))

    def _contrasts(self, terms: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Such as `prefill`, under the kind `decode/prefill`."""
        for term in terms:
            if others := self._vocabulary.contrasts.get(term):
                yield "/".join(sorted({term, *others})[:2]), term


def _is_size(quantity: Quantity) -> bool:
    """As `70B`, `128K` and `4-bit` are."""
    is_scaled = quantity.dimension == "number" and quantity.scale > 1
    return is_scaled or (quantity.dimension == "bits" and quantity.step >= 1)


def _first(found: Names) -> Names:
    return dict(islice(found.items(), 1))


def _retracts(*texts: str) -> bool:
    return _says("retractions", *texts)


def _says(cue: str, *texts: str) -> bool:
    return any(CUES.says(cue, fold(text)) for text in texts)
