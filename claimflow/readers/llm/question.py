"""One claim as it is put to a model, and the verdict that an answer to it earns."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from claimflow.matching.excerpts import Excerpt
from claimflow.matching.passages import Index
from claimflow.matching.source import figures_in
from claimflow.model import Evidence, Status, Verdict
from claimflow.quantities import Vocabulary
from claimflow.readers.interface import scope, wording
from claimflow.readers.llm import prompt, quotes
from claimflow.records import Assertion, Passage, SourceContent
from claimflow.rules import Rule

BODY_SENTENCES = 12
SENTENCES_IF_SHORT_OF_ROOM = 4
DOUBT = {Status.CONTRADICTED: 1.0, Status.NOT_FOUND: 0.7, Status.SUPPORTED: 0.0}
UNDECIDED_DOUBT = 0.5
FINDINGS = {
    Status.SUPPORTED: "The model finds it in the source",
    Status.CONTRADICTED: "The model finds that the source says otherwise",
    Status.NOT_FOUND: "The model does not find it in the {}",
}


@dataclass(frozen=True)
class Question:
    assertion: Assertion
    content: SourceContent
    index: Index
    before: Verdict
    """The verdict without a model. It stands unless the answer counts."""
    is_number: bool
    is_short: bool = False
    """Whether to show few passages, for a model whose context cannot hold the usual ones."""

    @cached_property
    def shown(self) -> list[Excerpt]:
        """The chosen sentences as the source orders them, then other evidence, such as cells."""
        index = self.index
        text = self.assertion.sentence if self.is_number else wording(self.assertion)
        if self.is_short:
            chosen = index.closest(text, SENTENCES_IF_SHORT_OF_ROOM)
        else:
            opening = index.abstract or index.excerpts[:BODY_SENTENCES]
            chosen = [*opening, *index.closest(text, BODY_SENTENCES)]
        shown = sorted(set(chosen), key=lambda excerpt: excerpt.place)
        others = (e for e in self.before.evidence if not any(e.quote in one.text for one in shown))
        # Every other place, so that no two of them seem to follow each other.
        places = itertools.count(len(index.excerpts) + 1, 2)
        return shown + [
            Excerpt(place, each.source, each.locator, each.quote, each.digest)
            for place, each in zip(places, others, strict=False)
        ]

    @property
    def fields(self) -> dict[str, object]:
        return prompt.fields(self.assertion, self.shown, is_number=self.is_number)

    def verdict(self, answer: prompt.Answer, model: str, vocabulary: Vocabulary) -> Verdict:
        """The verdict from an answer, which counts only if the source bears its quote out."""
        if answer.verdict == "unsure":
            return self._undecided(model, _explained("The model is unsure", answer))
        status = Status(answer.verdict)
        quoted = quotes.locate(answer.quote or "", self.shown)
        saw_all = bool(self.index.excerpts) and set(self.shown).issuperset(self.index.excerpts)
        saw_all &= not (self.content.document and self.content.document.tables)
        if status is Status.NOT_FOUND and not (quoted and saw_all):
            finding = FINDINGS[status].format("passages that it was shown")
            return self._undecided(model, _explained(finding, answer), status)
        if not quoted:
            reason = f"The model says {status}, but its quote is not in the source."
            return self._undecided(model, reason)
        if (
            self.is_number
            and status is not Status.NOT_FOUND
            and not _has_number(quoted, vocabulary)
        ):
            reason = f"The model says {status}, but its quote holds no number."
            return self._undecided(model, reason)
        silent_abstract = status is Status.NOT_FOUND and self.content.document is None
        return Verdict(
            status=status,
            rule=Rule.MODEL_QUOTE,
            reason=_explained(FINDINGS[status].format(scope(self.content)), answer),
            decided_by=f"model:{model}",
            notes=[*self.before.notes, *(["abstract only"] if silent_abstract else [])],
            doubt=DOUBT[status],
            evidence=quoted,
            provisional=silent_abstract or self.before.provisional,
        )

    def _undecided(self, model: str, reason: str, leaning: Status | None = None) -> Verdict:
        doubt = DOUBT[leaning] if leaning else UNDECIDED_DOUBT
        if self.is_number:
            noted = self.before.with_notes(f"{model}: {reason}")
            return noted.model_copy(update={"suggestion": leaning, "doubt": doubt})
        return Verdict(
            status=Status.NEEDS_REVIEW,
            rule=Rule.MODEL_UNDECIDED,
            reason=reason,
            decided_by=f"model:{model}",
            suggestion=leaning,
            doubt=doubt,
            evidence=self.before.evidence,
        )


def _has_number(quoted: Sequence[Evidence], vocabulary: Vocabulary) -> bool:
    return any(figures_in((Passage(locator=e.locator, text=e.quote) for e in quoted), vocabulary))


def _explained(finding: str, answer: prompt.Answer) -> str:
    return f"{finding}: {answer.explanation}" if answer.explanation else f"{finding}."
