"""An item, a doubt or a lone line: the sentences whose set-up its figures share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from claimflow.briefs.records import BriefSentence
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.levels import factors_named
from claimflow.measure.planning.reading import Lexicon, Reading, device, plain_text

Values = dict[str, list[Any]]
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

    def read(self, text: str) -> Reading:
        """A header or a lead-in that is no sentence of the scope has no quantities."""
        return self._by_text.get(text) or Reading(plain_text(text), (), self.lexicon, self.topics)

    @cached_property
    def setup(self) -> list[Reading]:
        """The sentences that tell how something was run, give no result and do not hedge."""
        return [
            reading
            for line, readings in self.by_line.items()
            for reading in readings
            if line not in self.rows and not reading.is_hedged and describes_setup(reading)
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
    def unknown(self) -> list[str]:
        return list(dict.fromkeys(words for reading in self.setup for words in reading.unknown))

    @cached_property
    def device(self) -> str | None:
        return device(self.plain)


def describes_setup(reading: Reading) -> bool:
    states = reading.values.keys() - NOT_SHARED or CUES.says("name.setup", reading.plain)
    return bool(states) and not reading.outcomes
