"""An item, a doubt or a lone line: the sentences whose set-up its figures share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from claimflow.briefs.records import BriefFigure, BriefSentence
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.levels import factors_named
from claimflow.measure.planning.reading import Lexicon, Reading, device, plain_text

Values = dict[str, list[Any]]
MOST_UNKNOWN = 40
NOT_SHARED = ("engine", "statistic", "metric")
"""These say what a figure is, and do not make a sentence one about the set-up."""


def merged(readings: Iterable[Reading]) -> Values:
    found: dict[str, dict[Any, None]] = {}
    for reading in readings:
        for name, values in reading.values.items():
            found.setdefault(name, {}).update(dict.fromkeys(values))
    return {name: list(values) for name, values in found.items()}


@dataclass(frozen=True, eq=False)
class Scope:
    """`rows` are the lines of tables that hold a figure. A row's cells speak for it alone."""

    sentences: Sequence[BriefSentence]
    lexicon: Lexicon
    rows: frozenset[int] = frozenset()
    label: str | None = None
    """A doubt's own."""

    @cached_property
    def plain(self) -> str:
        return "\n".join(plain_text(sentence.text) for sentence in self.sentences)

    @cached_property
    def topics(self) -> list[str]:
        """The factors that it names, with a level or without."""
        lines = self.plain.split("\n")
        named = (each for line in lines for each in factors_named(line, self.lexicon.factors))
        return list(dict.fromkeys(each.name for each in named))

    @cached_property
    def readings(self) -> list[Reading]:
        return [
            Reading(plain_text(sentence.text), sentence.quantities, self.lexicon, self.topics)
            for sentence in self.sentences
        ]

    @cached_property
    def _by_text(self) -> dict[str, Reading]:
        return {s.text: reading for s, reading in zip(self.sentences, self.readings, strict=True)}

    @cached_property
    def by_line(self) -> dict[int, list[Reading]]:
        found: dict[int, list[Reading]] = {}
        for sentence, reading in zip(self.sentences, self.readings, strict=True):
            found.setdefault(sentence.line, []).append(reading)
        return found

    def around(self, number: BriefFigure) -> tuple[Reading, list[Reading]]:
        """A figure's sentence, and what a reader sees around it, nearest first."""
        beside = self.by_line.get(number.mention.line, [])
        own = (each for each in beside if number.quantity in each.quantities)
        texts = [*number.column, *number.row]
        # The heading of a list of doubts says nothing of any of them.
        texts += [text for text in number.context if text in self._by_text or not self.label]
        around = [*map(self._read, texts), *(beside if number.table else ())]
        return next(own, None) or self._read(number.sentence), around

    def _read(self, text: str) -> Reading:
        """A header or a lead-in that is no sentence of the scope has no quantities."""
        return self._by_text.get(text) or Reading(plain_text(text), (), self.lexicon, self.topics)

    @cached_property
    def setup(self) -> list[Reading]:
        """The sentences that tell how something was run, give no result and do not hedge."""
        return [
            reading
            for line, readings in self.by_line.items()
            for reading in readings
            if line not in self.rows and _tells_of_setup(reading)
            if not (reading.is_hedged or reading.outcomes)
        ]

    @cached_property
    def stated(self) -> Values:
        return merged(self.setup)

    @cached_property
    def mentioned(self) -> Values:
        """Also what is said of single figures, or only wondered about."""
        return merged(self.readings)

    @cached_property
    def of_figures(self) -> Values:
        return merged(each for each in self.readings if each.results and not each.is_hedged)

    @cached_property
    def named(self) -> list[str]:
        return list(dict.fromkeys(name for reading in self.readings for name in reading.named))

    @cached_property
    def systems(self) -> list[str]:
        return CUES.said("system", self.plain)

    @cached_property
    def beyond(self) -> list[str]:
        return self.systems + CUES.said("beyond", self.plain)

    @cached_property
    def _unknown(self) -> list[str]:
        """Of all that tells how something was run, be it in a guess or beside another figure."""
        prose = (r for line, found in self.by_line.items() if line not in self.rows for r in found)
        words = (words for each in prose if _tells_of_setup(each) for words in each.unknown)
        return list(dict.fromkeys(words))[:MOST_UNKNOWN]

    def unknown_beside(self, readings: Sequence[Reading]) -> list[str]:
        found = [words for reading in readings for words in reading.unknown] + self._unknown
        return [words for words in dict.fromkeys(found) if words != self.label]

    @cached_property
    def device(self) -> str | None:
        return device(self.plain)


def _tells_of_setup(reading: Reading) -> bool:
    return bool(reading.values.keys() - NOT_SHARED) or CUES.says("name.setup", reading.plain)
