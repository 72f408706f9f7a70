"""An item, a doubt or a lone line: the sentences whose set-up its figures share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from claimflow.briefs.records import BriefFigure, BriefSentence
from claimflow.conditions import CONDITION_CUES, model_key
from claimflow.cues import any_of
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.levels import factors_named, is_held
from claimflow.measure.planning.sentence import (
    SetupSentence,
    SetupText,
    SetupVocabulary,
    device,
    plain_text,
    values_of,
    with_shared_units,
)
from claimflow.measure.results import METRICS
from claimflow.quantities.quantity import FIGURES
from claimflow.records import FlagText

Values = dict[str, list[Any]]
BROADER = {"itl": "tpot", "goodput": "throughput", "total_throughput": "throughput"}
MOST_UNKNOWN = 40
NOT_SHARED = ("engine", "statistic", "metric")
"""These say what a figure is, and do not make a sentence one about the set-up."""


def merged(sentences: Iterable[SetupSentence]) -> Values:
    return values_of(each for sentence in sentences for each in sentence.settings)


def models_in(text: str) -> set[str]:
    """The models that a text names, by family and size, without what a checkpoint adds."""
    names = CONDITION_CUES.pattern("name.model").finditer(text)
    return {model_key(re.sub(r"(?<=\db).*", "", name[0].lower())) for name in names}


@dataclass(frozen=True, eq=False)
class SetupScope(SetupText):
    """Sentences that share a set-up. `numbers` are the claims on its `lines`, each with its id."""

    sentences: Sequence[BriefSentence]
    lexicon: SetupVocabulary
    lines: Sequence[int] = ()
    numbers: Sequence[tuple[str, BriefFigure]] = ()
    doubt: FlagText | None = None
    passage: "SetupScope | None" = None
    """The passage that a doubt is about."""

    @cached_property
    def whole(self) -> "SetupScope":
        """The scope with the sentences of its `passage` before its own."""
        if self.passage is None:
            return self
        return SetupScope(
            [*self.passage.sentences, *self.sentences], self.lexicon, (), self.passage.numbers
        )

    @cached_property
    def rows(self) -> set[int]:
        """The lines of tables that hold a figure. A row's cells speak for it alone."""
        return {number.mention.line for _, number in self.numbers if number.table}

    @cached_property
    def has_figures(self) -> bool:
        return any(q.dimension in FIGURES for s in self.sentences for q in s.quantities)

    @cached_property
    def cites_a_paper(self) -> bool:
        refs = self.doubt.refs if self.doubt else [r for _, n in self.numbers for r in n.refs[:1]]
        return any(ref.is_paper for ref in refs)

    @cached_property
    def plain(self) -> str:
        return "\n".join(plain_text(f"{each.header} {each.text}") for each in self.sentences)

    @cached_property
    def topics(self) -> list[str]:
        """The factors that the scope or its passage names, and does not hold fixed."""
        named = [
            each.name
            for line in self.plain.split("\n")
            for each in factors_named(line, self.lexicon.factors)
            if not is_held(line, each.start)
        ]
        return list(dict.fromkeys(named + (self.passage.topics if self.passage else [])))

    @cached_property
    def names(self) -> set[str]:
        """The scope's models and factors, found without parsing its sentences."""
        by_level = (
            name
            for name, factor in self.lexicon.factors.items()
            if factor.named_by_levels
            if any(any_of(*each).search(self.plain) for each in factor.level_wordings.values())
        )
        return {*models_in(self.plain), *self.topics, *by_level}

    @cached_property
    def parsed(self) -> list[SetupSentence]:
        return list(map(self._parse, self.sentences))

    def _parse(self, sentence: BriefSentence) -> SetupSentence:
        """Parse a sentence. A cell without a result gets its header, as in `KV cache: FP8`."""
        plain = plain_text(sentence.text)
        quantities = with_shared_units(plain, sentence.quantities)
        alone = SetupSentence(plain, quantities, self.lexicon, self.topics)
        if not sentence.header or alone.outcomes:
            return alone
        label = f"{plain_text(sentence.header)}: "
        by = len(label)
        moved = [replace(q, start=q.start + by, end=q.end + by) for q in sentence.quantities]
        return replace(alone, plain=label + alone.plain, quantities=moved)

    @cached_property
    def _by_text(self) -> dict[str, SetupSentence]:
        return {s.text: parsed for s, parsed in zip(self.sentences, self.parsed, strict=True)}

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        """For each line, the positions of its sentences."""
        found: dict[int, list[int]] = {}
        for at, sentence in enumerate(self.sentences):
            found.setdefault(sentence.line, []).append(at)
        return found

    @cached_property
    def by_line(self) -> dict[int, list[SetupSentence]]:
        return {line: [self.parsed[at] for at in places] for line, places in self._places.items()}

    @cached_property
    def lines_on_speed(self) -> set[int]:
        return {
            line
            for line, sentences in self.by_line.items()
            for sentence in sentences
            if CUES.says("doubt.speed", sentence.plain)
            or any(each.dimension != "percent" for each in sentence.results)
        }

    def around(self, number: BriefFigure) -> tuple[SetupSentence, list[SetupSentence]]:
        """A figure's sentence, and what a reader sees around it, nearest first."""
        beside = self.by_line.get(number.mention.line, [])
        places = self._places.get(number.mention.line, [])
        own = (self.parsed[at] for at in places if number.quantity in self.sentences[at].quantities)
        texts = [*number.column]
        # The heading of a list of doubts says nothing of any of them.
        texts += [text for text in number.context if self._holds(text)]
        around = [*(beside if number.table else ()), *map(self._parse_text, texts)]
        return next(own, None) or self._parse_text(number.sentence), around

    def _holds(self, text: str) -> bool:
        return not self.doubt or text in self._by_text or text in self.doubt.text

    def _parse_text(self, text: str) -> SetupSentence:
        """The parsed sentence for a text. A text from outside the scope gets no quantities."""
        return self._by_text.get(text) or SetupSentence(
            plain_text(text), (), self.lexicon, self.topics
        )

    @cached_property
    def setup(self) -> list[SetupSentence]:
        """The sentences that tell how something was run, give no result and do not hedge."""
        return [
            sentence
            for line, sentences in self.by_line.items()
            for sentence in sentences
            if line not in self.rows and _tells_of_setup(sentence)
            if not (sentence.is_hedged or sentence.outcomes)
        ]

    @cached_property
    def stated(self) -> Values:
        return merged(self.setup)

    @cached_property
    def mentioned(self) -> Values:
        """The values of the settings in all sentences, even those with a result or a hedge."""
        return merged(self.parsed)

    @cached_property
    def of_figures(self) -> Values:
        return merged(each for each in self.parsed if each.results and not each.is_hedged)

    @cached_property
    def named(self) -> list[str]:
        """The factors that the scope names without a level, perhaps as a cause."""
        named = (s for p in self.parsed for s in p.spans if s.exact and not p.is_held(s))
        return list(dict.fromkeys(each.name for each in named if not each.values))

    @property
    def engines(self) -> list[str]:
        """The engines that the scope names, of those that a job can start."""
        return [each for each in self.mentioned.get("engine", []) if each != "other"]

    @cached_property
    def speeds(self) -> list[str]:
        """The metrics that the scope names, of those that a job measures."""
        found = {*self.mentioned.get("metric", []), *self.lexicon.vocabulary.metrics(self.plain)}
        found -= {broad for narrow, broad in BROADER.items() if narrow in found}
        return sorted(found & METRICS.keys())

    @cached_property
    def unknown(self) -> list[str]:
        """The unrecognised words of the prose on the set-up, even if hedged or beside a figure."""
        prose = (s for line, found in self.by_line.items() if line not in self.rows for s in found)
        words = (words for each in prose if _tells_of_setup(each) for words in each.unknown)
        label = self.doubt.label if self.doubt else None
        return [each for each in dict.fromkeys(words) if each != label][:MOST_UNKNOWN]

    def unknown_beside(self, sentences: Sequence[SetupSentence]) -> list[str]:
        label = self.doubt.label if self.doubt else None
        found = [words for sentence in sentences for words in sentence.unknown] + self.unknown
        return [words for words in dict.fromkeys(found) if words != label]

    @cached_property
    def device(self) -> str | None:
        return device(self.plain)


def _tells_of_setup(sentence: SetupSentence) -> bool:
    return bool(sentence.values.keys() - NOT_SHARED) or CUES.says("name.setup", sentence.plain)
