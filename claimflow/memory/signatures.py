"""The signatures of a brief's numbers and statements: what each is about, and under what."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from itertools import islice
from typing import Any

from claimflow.briefs import ParsedBrief
from claimflow.briefs.cues import CUES
from claimflow.briefs.records import BriefFigure, BriefSentence, Stance
from claimflow.conditions import settings_in
from claimflow.identifiers import without_addresses
from claimflow.matching.lexicon import Lexicon
from claimflow.memory.bilingual import BilingualWords, Words
from claimflow.memory.records import ClaimSignature, label
from claimflow.memory.subjects import LETTERED, Names, NamesAround, SubjectFinder
from claimflow.model import ClaimKind
from claimflow.quantities import Vocabulary
from claimflow.quantities.quantity import ELSEWHERE, OWN, SHARED, Quantity, Value
from claimflow.quantities.versions import version_numbers
from claimflow.records import Assertion, Ref
from claimflow.text.folding import fold
from claimflow.text.sentences import clause_span

_VALUE_FIELDS = [field.name for field in fields(Value)]
_KINDS = {"gpu": "hardware", "batch_size": "concurrency", "arrival_rate": "concurrency"}
"""The kinds of condition under which these settings are filed."""
_OWN_VOICE = CUES.pattern("first_person", "own_tests")
_MOST_NAMES = 12


class SignatureMaker:
    """Makes the signatures of one brief."""

    def __init__(self, brief: ParsedBrief, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary, self._subjects = (
            vocabulary,
            SubjectFinder(brief, vocabulary, lexicon.rarity),
        )
        self._words = cache(BilingualWords(vocabulary, lexicon).words)
        self._with_figures = {number.sentence for number in brief.numbers}
        self._by_text = defaultdict(list)
        for sentence in brief.sentences:
            self._by_text[sentence.text].append(sentence)

    def _sentence(self, text: str, line: int) -> BriefSentence:
        alike = self._by_text[text]
        return alike[bisect_right(alike, line, key=lambda one: one.line) - 1]

    def of_statement(self, statement: Assertion) -> ClaimSignature:
        text, line = statement.sentence[statement.start : statement.end], statement.mention.line
        own, sentence = (
            self._subjects.named_in(statement.sentence),
            self._sentence(statement.sentence, line),
        )
        around = self._subjects.around(sentence, [*statement.context, statement.topic])
        return ClaimSignature(
            kind=ClaimKind.STATEMENT,
            text=fold(text),
            sentence=statement.sentence,
            line=line,
            refs=statement.refs[:1],
            is_retraction=sentence.stance >= Stance.CORRECTING,
            is_quoted=sentence.stance is Stance.QUOTED,
            **_about(self._subjects.systems(own), own, around, statement.refs),
        )

    def of_figure(self, figure: BriefFigure) -> ClaimSignature:
        quantity, folded = figure.quantity, fold(figure.sentence)
        start, end = clause_span(folded, quantity.start)
        # The other results of its row say nothing of it.
        results = [cell for cell in figure.row[1:] if cell in self._with_figures]
        headers = [cell for cell in (*figure.row, *figure.column) if cell not in results]
        found = {
            name: word
            for text in (figure.sentence, *headers)
            for name, word in self._subjects.named_in(text).items()
        }
        sentence = self._sentence(figure.sentence, figure.mention.line)
        headings = [figure.topic, *figure.context[-1:]]
        around = self._subjects.around(sentence, [figure.topic, *figure.context[::-1]])
        baseline = {name for name, word in found.items() if self._is_baseline(word, quantity)}
        subject = self._subject(
            {n: w for n, w in found.items() if n not in baseline},
            figure,
            around.paragraph | around.headings,
        )
        conditions = self._conditions(figure, folded, results)
        if baseline:
            conditions["baseline"] = frozenset(baseline)
        clause = " ".join([folded[start : quantity.start], folded[quantity.end : end], *headers])
        terms = self._words(clause) - self._words(" ".join(found.values()))
        return ClaimSignature(
            kind=ClaimKind.NUMBER,
            text=quantity.text,
            sentence=" | ".join([*figure.row, *figure.column, figure.sentence]),
            line=figure.mention.line,
            refs=list(figure.refs),
            notes=list(figure.notes),
            is_retraction=quantity.denied or figure.stance is Stance.CORRECTING,
            is_quoted=figure.stance is Stance.QUOTED,
            value=Value(**{name: getattr(quantity, name) for name in _VALUE_FIELDS}),
            metrics=tuple(m for m in quantity.metrics if m not in self._vocabulary.things),
            is_metric_own=not quantity.inherits_metric,
            counted=frozenset(quantity.noun[-1:]) - self._vocabulary.vague,
            conditions=conditions,
            terms=_no_numbers(terms),
            context=_no_numbers(self._words(folded).union(*map(self._words, headings)) - terms),
            beside=frozenset(
                label(q) for q in figure.neighbours[:_MOST_NAMES] if q is not quantity
            ),
            rivals=sum(_is_rival(quantity, other) for other in figure.neighbours),
            is_own=figure.may_be_own
            and bool(_OWN_VOICE.search(" ".join([*headings, folded[:end]]))),
            is_update=any(CUES.says("updates", fold(t)) for t in (folded, *headers, *headings[1:])),
            **_about(subject, found, around, figure.refs),
        )

    def _is_baseline(self, word: str, quantity: Quantity) -> bool:
        return quantity.sense != "level" and self._vocabulary.terms(word) <= quantity.baseline

    def _subject(self, found: Names, figure: BriefFigure, around: Names) -> Names:
        """The names of what a figure is about: the nearest to it of the systems in `found`.

        Where another system is spoken of, an engine is what that runs on or is compared with,
        unless it has a level in its own clause.
        """

        def closeness(word: str) -> float:
            if any(word in header for header in (*figure.row, *figure.column)):
                return OWN
            about = figure.quantity.term_weights
            return max((about.get(term, 0) for term in self._vocabulary.terms(word)), default=0)

        systems, is_level = self._subjects.systems(found | around), figure.quantity.sense == "level"
        found = {
            n: w
            for n, w in found.items()
            if n in systems or (is_level and closeness(w) == OWN and self._subjects.is_engine(w))
        }
        for least in (OWN, SHARED, ELSEWHERE):
            if near := {name: word for name, word in found.items() if closeness(word) >= least}:
                return near
        return {}

    def _conditions(
        self, figure: BriefFigure, folded: str, cells: list[str]
    ) -> dict[str, frozenset[str]]:
        """A figure's conditions by kind, each with the values that stand nearest to the figure."""
        quantity = figure.quantity
        start, end = clause_span(folded, quantity.start)
        here = [q for q in figure.neighbours if folded[q.start : q.end] == fold(q.text)]
        stated = [
            (s.start, s.name, "-".join(map(str, s.values)).lower())
            for s in settings_in(folded, here)
            if s.start != quantity.start
            # The vocabulary's own terms tell the models and cards that it knows.
            if s.name not in ("model", "gpu") or not self._is_known(folded[s.start : s.end])
        ]
        stated += [
            (each.start, "version", str(each.version))
            for each in version_numbers(without_addresses(folded))
            if not any(q.start <= each.start < q.end for q in here)
        ]
        stated += [(letter.start(), "set-up", letter[1]) for letter in LETTERED.finditer(folded)]
        # A row gives its settings in cells of their own.
        stated += [
            (start, metric, f"{cell.value:g}")
            for cell in (figure.neighbours if figure.column else ())
            for metric in {"concurrency", "batch_size"}.intersection(cell.metrics[:1])
            if cell is not quantity and cell.dimension == "number"
        ]
        stated = [(at, _KINDS.get(name, name), v.replace(" ", "")) for at, name, v in stated]
        results = {q.term for q in figure.neighbours if q is quantity or not _is_size(q)}
        if cells:
            results |= self._vocabulary.terms(" ".join(cells)) - self._vocabulary.terms(folded)
        apart = results | (quantity.baseline if quantity.sense != "level" else frozenset())
        own, near = quantity.own - apart, quantity.near - apart
        layers: list[Iterable[tuple[str, str]]] = [
            [*self._contrasts(own), *self._kinds(own)]
            + [(n, v) for at, n, v in stated if start <= at < end],
            self._kinds(near),
            {n: v for at, n, v in sorted(stated) if at < start}.items(),
        ]
        conditions: dict[str, frozenset[str]] = {}
        for layer in layers:
            by_kind = defaultdict(set)
            for kind, value in layer:
                by_kind[kind].add(value)
            conditions = {kind: frozenset(values) for kind, values in by_kind.items()} | conditions
        return conditions

    def _is_known(self, name: str) -> bool:
        terms, kinds = self._vocabulary.terms(name), self._vocabulary.kinds
        return any(term in kinds or self._vocabulary.kind(term) in kinds for term in terms)

    def _kinds(self, terms: Iterable[str]) -> Iterator[tuple[str, str]]:
        return ((kind, term) for term in terms if (kind := self._vocabulary.kind(term)))

    def _contrasts(self, terms: Iterable[str]) -> Iterator[tuple[str, str]]:
        """The kind and term of each term with an opposite: (`decode/prefill`, `prefill`)."""
        for term in terms:
            if others := self._vocabulary.contrasts.get(term):
                yield "/".join(sorted({term, *others})[:2]), term


def _is_rival(ours: Quantity, other: Quantity) -> bool:
    is_named = all(q.metrics and not q.inherits_metric for q in (ours, other))
    is_other_thing = (is_named and ours.metrics != other.metrics) or ours.noun != other.noun
    return other is not ours and other.dimension == ours.dimension and not is_other_thing


def _is_size(quantity: Quantity) -> bool:
    """Whether a quantity is a size, such as `70B`, `128K` or `4-bit`."""
    is_scaled = quantity.dimension == "number" and quantity.scale > 1
    return is_scaled or (quantity.dimension == "bits" and quantity.step >= 1)


def _about(own: Names, found: Names, around: NamesAround, refs: Sequence[Ref]) -> dict[str, Any]:
    """A signature's subject and names. A sentence that names nothing takes the nearest name."""
    subject = own or dict(islice((around.paragraph | around.headings).items(), 1))
    is_in_item = any(ref.is_readable for ref in refs)
    is_sure = bool(own or (is_in_item and subject.keys() & around.headings.keys()))
    names = found | around.paragraph | around.headings | ({} if is_sure else around.section)
    return {
        "subject": subject,
        "is_subject_sure": is_sure,
        "names": frozenset(islice(names, _MOST_NAMES)),
    }


def _no_numbers(words: Words) -> Words:
    return frozenset(word for word in words if not word[0].isdigit())
