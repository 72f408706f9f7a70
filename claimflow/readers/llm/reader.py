"""Puts each open claim to a model's endpoint."""

import logging
from dataclasses import replace

from claimflow.checks.numbers.verdicts import provisional
from claimflow.model import Verdict
from claimflow.quantities import Vocabulary
from claimflow.readers.interface import Reader, unread, wording
from claimflow.readers.llm import prompt
from claimflow.readers.llm.chat import Chat, TooLong
from claimflow.readers.llm.question import Question
from claimflow.records import Assertion, SourceContent
from claimflow.settings import Settings
from claimflow.sources.faults import Fault
from claimflow.sources.http import Http

log = logging.getLogger(__name__)


class LlmReader(Reader):
    wants_full_text = True

    def __init__(self, settings: Settings, vocabulary: Vocabulary, http: Http) -> None:
        super().__init__(vocabulary)
        self._chat = Chat(settings, http)
        self._vocabulary = vocabulary
        self._logged: set[str] = set()

    def read(self, statement: Assertion, content: SourceContent) -> Verdict:
        index = self._index_of(content)
        verdict = unread(wording(statement), index)
        if len(wording(statement)) > prompt.LONGEST_CLAIM:
            return verdict.with_notes("too long to put to the model")
        return self._consult(Question(statement, content, index, verdict, is_number=False))

    def reread(self, number: Assertion, content: SourceContent, verdict: Verdict) -> Verdict:
        index = self._index_of(content)
        return self._consult(Question(number, content, index, verdict, is_number=True))

    def _consult(self, question: Question) -> Verdict:
        try:
            answer = self._chat.ask(prompt.message(question.fields))
        except Fault as fault:
            if isinstance(fault, TooLong) and not question.is_short:
                return self._consult(replace(question, is_short=True))
            if str(fault) not in self._logged:
                self._logged.add(str(fault))
                log.warning("llm reader: %s; what it has not read is left for a later run", fault)
            return provisional(question.before, f"not read by {self._chat.model}: {fault}")
        return question.verdict(answer, self._chat.model, self._vocabulary)
