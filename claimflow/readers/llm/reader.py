"""Turns a model's answer into a verdict, as far as the source bears its quote out."""

import itertools
from collections.abc import Sequence

from claimflow.checks.numbers.verdicts import provisional, with_notes
from claimflow.matching.excerpts import Excerpt
from claimflow.matching.passages import Index, Indexes
from claimflow.matching.source import figures_in
from claimflow.model import Evidence, Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.readers.interface import Reader, scope, wording
from claimflow.readers.llm import prompt, quotes
from claimflow.readers.llm.chat import Chat, TooLong
from claimflow.readers.none import UNREAD, unread
from claimflow.records import Assertion, Passage, SourceContent
from claimflow.rules import Rule
from claimflow.settings import Settings
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http

BODY_SENTENCES = 12
SENTENCES_IF_SHORT_OF_ROOM = 4
DOUBT = {Status.CONTRADICTED: 1.0, Status.NOT_FOUND: 0.7, Status.SUPPORTED: 0.0}
UNDECIDED_DOUBT = 0.5
FINDINGS = {
    Status.SUPPORTED: "The model finds it in the source",
    Status.CONTRADICTED: "The model finds that the source says otherwise",
    Status.NOT_FOUND: "The model does not find it in the {}",
}


class LlmReader(Reader):
    wants_full_text = True

    def __init__(self, settings: Settings, vocabulary: Vocabulary, http: Http) -> None:
        self._chat = Chat(settings, http)
        self._vocabulary = vocabulary
        self._indexes = Indexes(vocabulary)

    def read(self, statement: Assertion, reading: SourceContent) -> Verdict:
        verdict = unread(wording(statement), self._indexes.of(reading))
        if len(wording(statement)) > prompt.LONGEST_CLAIM:
            return with_notes(verdict, "too long to put to the model")
        return self._consult(statement, reading, verdict, is_number=False)

    def reread(self, number: Assertion, reading: SourceContent, verdict: Verdict) -> Verdict:
        return self._consult(number, reading, verdict, is_number=True)

    def _consult(
        self, assertion: Assertion, reading: SourceContent, before: Verdict, *, is_number: bool
    ) -> Verdict:
        """`before` is the verdict without a model. It stands unless the answer counts."""
        index = self._indexes.of(reading)
        try:
            answer, shown = self._ask(assertion, index, before.evidence, is_number=is_number)
        except Fault as fault:
            return provisional(before, f"not read by {self._chat.model}: {fault}")
        if answer.verdict == "unsure":
            return self._undecided(before, _explained("The model is unsure", answer))
        status = Status(answer.verdict)
        quoted = quotes.locate(answer.quote or "", shown)
        if status is Status.NOT_FOUND and not (quoted and set(shown).issuperset(index.excerpts)):
            finding = FINDINGS[status].format("passages that it was shown")
            return self._undecided(before, _explained(finding, answer), status)
        if not quoted:
            reason = f"The model says {status}, but its quote is not in the source."
            return self._undecided(before, reason)
        if is_number and status is not Status.NOT_FOUND and not self._hold_a_number(quoted):
            reason = f"The model says {status}, but its quote holds no number."
            return self._undecided(before, reason)
        silent_abstract = status is Status.NOT_FOUND and reading.document is None
        return Verdict(
            status=status,
            rule=Rule.MODEL_QUOTE,
            reason=_explained(FINDINGS[status].format(scope(reading)), answer),
            decided_by=f"model:{self._chat.model}",
            notes=[*before.notes, *(["abstract only"] if silent_abstract else [])],
            doubt=DOUBT[status],
            evidence=quoted,
            provisional=silent_abstract or before.provisional,
        )

    def _ask(
        self, assertion: Assertion, index: Index, known: Sequence[Evidence], *, is_number: bool
    ) -> tuple[prompt.Answer, list[Excerpt]]:
        """The answer, and the passages that it rests on."""
        text = assertion.sentence if is_number else wording(assertion)

        def ask(chosen: Sequence[Excerpt]) -> tuple[prompt.Answer, list[Excerpt]]:
            shown = _in_order(chosen, known, index)
            question = prompt.question(assertion, shown, is_number=is_number)
            return self._chat.ask(question), shown

        opening = index.abstract or index.excerpts[:BODY_SENTENCES]
        try:
            return ask([*opening, *index.closest(text, BODY_SENTENCES)])
        except TooLong:
            return ask(index.closest(text, SENTENCES_IF_SHORT_OF_ROOM))

    def _hold_a_number(self, quoted: Sequence[Evidence]) -> bool:
        return any(
            figures_in((Passage(locator=e.locator, text=e.quote) for e in quoted), self._vocabulary)
        )

    def _undecided(self, before: Verdict, reason: str, leaning: Status | None = None) -> Verdict:
        doubt = DOUBT[leaning] if leaning else UNDECIDED_DOUBT
        if before.rule != UNREAD:
            note = f"{self._chat.model}: {reason}"
            return with_notes(before, note).model_copy(
                update={"suggestion": leaning, "doubt": doubt}
            )
        return Verdict(
            status=Status.NEEDS_REVIEW,
            rule=Rule.MODEL_UNDECIDED,
            reason=reason,
            decided_by=f"model:{self._chat.model}",
            suggestion=leaning,
            doubt=doubt,
            evidence=before.evidence,
        )


def _in_order(chosen: Sequence[Excerpt], known: Sequence[Evidence], index: Index) -> list[Excerpt]:
    """The chosen sentences as the source orders them, then other evidence, such as table cells."""
    shown = sorted(set(chosen), key=lambda excerpt: excerpt.place)
    others = (each for each in known if not any(each.quote in excerpt.text for excerpt in shown))
    # Every other place, so that no two of them seem to follow each other.
    places = itertools.count(len(index.excerpts) + 1, 2)
    return shown + [
        Excerpt(place, each.source, each.locator, each.quote, each.digest)
        for place, each in zip(places, others, strict=False)
    ]


def _explained(finding: str, answer: prompt.Answer) -> str:
    return f"{finding}: {answer.explanation}" if answer.explanation else f"{finding}."
