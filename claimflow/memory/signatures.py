"""The signatures of a brief's numbers and statements: what each is about, and under what."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache

from claimflow.briefs import ParsedBrief, names
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefFigure
from claimflow.briefs.structure.references import FILE_NAME
from claimflow.conditions import settings_in
from claimflow.identifiers import ADDRESS
from claimflow.matching.lexicon import Lexicon
from claimflow.memory.records import ClaimSignature
from claimflow.model import ClaimKind
from claimflow.quantities import Vocabulary
from claimflow.quantities.quantity import ELSEWHERE, OWN, SHARED, Value
from claimflow.records import Assertion
from claimflow.text.folding import fold
from claimflow.text.sentences import clause_span
from claimflow.text.words import character_pairs, stem

_VALUE_FIELDS = [field.name for field in fields(Value)]
# The ending of `Aster's`, `Aster-70B` and `Aster-based`.
_ENDING = re.compile(r"(?:'s|-[a-z]+|-v?\d[\d.]*[BbKk]?)+$")
_VERSION = re.compile(r"(?<![\w.])v\d+(?:\.\d+)*|(?<=[A-Za-z] )\d+\.\d+(?:\.\d+)?(?![\d.]*[%×x])")
_TOLD_BY_TERMS = ("model", "gpu")
_ORDINARY = 0.75
"""A word whose rarity is below this is no name merely for opening a sentence."""
_MOST_NAMES = 12


class Signer:
    """Makes the signatures of one brief."""

    def __init__(self, brief: ParsedBrief, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._rarity = vocabulary, lexicon.rarity
        self._in_lower_case = set(re.findall(r"(?<![\w/.-])[a-z]+(?= )", " ".join(brief.visible)))
        self._names = cache(self._find_names)

    def of_statement(self, statement: Assertion) -> ClaimSignature:
        text = statement.sentence[statement.start : statement.end]
        own = self._names(text)
        heads = self._heads(statement.topic, statement.context)
        return ClaimSignature(
            kind=ClaimKind.STATEMENT,
            text=text,
            sentence=statement.sentence,
            line=statement.mention.line,
            subject=own or heads,
            names=frozenset({*own, *heads}),
            refs=statement.refs[:1],
            is_retraction=_says("retractions", statement.sentence, *statement.context[-1:]),
        )

    def of_figure(self, figure: BriefFigure) -> ClaimSignature:
        quantity, folded = figure.quantity, fold(figure.sentence)
        start, end = clause_span(folded, quantity.start)
        headers = [*figure.row, *figure.column]
        found = {k: v for text in (figure.sentence, *headers) for k, v in self._names(text).items()}
        heads = self._heads(figure.topic, figure.context[::-1])
        closeness = {name: self._closeness(word, figure) for name, word in found.items()}
        baseline = {name for name, word in found.items() if self._is_baseline(word, figure)}
        subject = self._subject({n: w for n, w in found.items() if n not in baseline}, closeness)
        conditions = self._conditions(figure, folded)
        if baseline:
            conditions["baseline"] = frozenset(baseline)
        named = {term for word in found.values() for term in self._vocabulary.terms(word)}
        terms = quantity.near - named - self._vocabulary.vague
        clause = " ".join([folded[start : quantity.start], folded[quantity.end : end], *headers])
        labels = [*headers, *figure.context[-1:]]
        return ClaimSignature(
            kind=ClaimKind.NUMBER,
            text=quantity.text,
            sentence=" | ".join([*headers, figure.sentence]),
            line=figure.mention.line,
            subject=subject or heads,
            names=frozenset({*list(found)[:_MOST_NAMES], *heads}),
            refs=list(figure.refs),
            notes=list(figure.notes),
            is_retraction=quantity.denied or _says("retractions", folded, *labels),
            value=Value(**{name: getattr(quantity, name) for name in _VALUE_FIELDS}),
            metrics=quantity.metrics,
            conditions=conditions,
            terms=frozenset(t for t in terms if not t[0].isdigit()) | character_pairs(clause),
            is_update=_says("updates", folded, *labels),
            is_baseline=quantity.reference,
        )

    def _find_names(self, text: str) -> dict[str, str]:
        """The names of systems in a text, in order. Models and cards are conditions instead."""
        plain = FILE_NAME.sub(" ", ADDRESS.sub(" ", fold(text)))
        words = (_ENDING.sub("", word) for word in names.WORD.findall(plain))
        return {names.squash(word): word for word in words if self._is_name(word)}

    def _is_name(self, word: str) -> bool:
        if len(word) < 3 or not word[0].isalpha():
            return False
        first = next(self._vocabulary.tokens(word))
        if kinds := set(filter(None, map(self._vocabulary.kind, first.terms))):
            return kinds == {"engine"}
        if word.islower() or first.metric or names.is_common(word):
            return False
        if names.is_coined(word):
            return not (word.isupper() and (first.cue or first.terms != (stem(word.lower()),)))
        is_ordinary = first.cue or self._rarity.get(stem(word.lower()), 1) < _ORDINARY
        return not (is_ordinary or word.lower() in self._in_lower_case) and bool(
            names.own_name(word)
        )

    def _heads(self, topic: str, context: Sequence[str]) -> dict[str, str]:
        """The first name of the item's title, or else of the nearest heading or lead-in."""
        found = next(filter(None, map(self._names, (topic, *context))), {})
        return dict(list(found.items())[:1])

    def _closeness(self, word: str, figure: BriefFigure) -> float:
        about = figure.quantity.about
        closeness = max((about.get(term, 0) for term in self._vocabulary.terms(word)), default=0)
        in_header = any(word in header for header in (*figure.row, *figure.column))
        return OWN if in_header else closeness

    def _is_baseline(self, word: str, figure: BriefFigure) -> bool:
        quantity = figure.quantity
        return quantity.sense != "level" and self._vocabulary.terms(word) <= quantity.baseline

    def _subject(self, found: dict[str, str], closeness: dict[str, float]) -> dict[str, str]:
        """The nearest names. An engine beside another system is only what that system runs on."""
        for least in (OWN, SHARED, ELSEWHERE):
            if near := {name: word for name, word in found.items() if closeness[name] >= least}:
                others = {n: word for n, word in near.items() if not self._is_engine(word)}
                return others or near
        return {}

    def _is_engine(self, word: str) -> bool:
        return "engine" in map(self._vocabulary.kind, self._vocabulary.terms(word))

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
        own = quantity.own - quantity.baseline if quantity.sense != "level" else quantity.own
        layers: list[Iterable[tuple[str, str]]] = [
            [*self._kinds(own), *((n, v) for at, n, v in stated if start <= at < end)],
            [*self._kinds(quantity.near - quantity.baseline)],
            [(n, v) for at, n, v in stated if at < start],
            [
                *self._kinds(quantity.about.keys() - quantity.baseline, only_names=True),
                *((n, v) for _, n, v in stated),
            ],
        ]
        conditions: dict[str, frozenset[str]] = {}
        for layer in layers:
            by_kind = defaultdict(set)
            for kind, value in layer:
                by_kind[kind].add(value)
            conditions = {kind: frozenset(values) for kind, values in by_kind.items()} | conditions
        return conditions

    def _kinds(
        self, terms: Iterable[str], *, only_names: bool = False
    ) -> Iterator[tuple[str, str]]:
        for term in terms:
            if kind := self._vocabulary.kind(term):
                yield kind, term
            elif not only_names and (others := self._vocabulary.contrasts.get(term)):
                yield "/".join(sorted({term, *others})[:2]), term


def _says(cue: str, *texts: str) -> bool:
    return any(CUES.says(cue, fold(text)) for text in texts)
