"""What a stretch of text says of engines, and of the setup that a launcher would need."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from claimflow.conditions import ASSIGNS, CONDITION_CUES, Setting, is_count, settings_in
from claimflow.measure.planning.cues import CUES
from claimflow.quantities import Quantity, Vocabulary, parse
from claimflow.text.folding import fold

_VERSION = re.compile(
    r" ?\(?v?(\d+\.\d+\.\d+(?:rc\d+|\.post\d+)?|(?<=v)\d+\.\d+|0\.\d+(?! ?[a-z%秒])|b\d{4,})"
)
_EMPHASIS = re.compile(r"[*`]")
MOST_STREAMS = 1024


@dataclass(frozen=True)
class Setup:
    """Each condition's values, of which there may be several, and what no launcher sets."""

    values: dict[str, set[Any]]
    beyond: list[str]


@dataclass(frozen=True)
class Text:
    """Folded, with blanks for its markup, so that offsets are those of the brief."""

    plain: str
    vocabulary: Vocabulary

    @cached_property
    def quantities(self) -> list[Quantity]:
        return parse(self.plain, self.vocabulary)

    @property
    def speeds(self) -> list[Quantity]:
        return [q for q in self.quantities if q.dimension in ("time", "token_rate", "request_rate")]

    @cached_property
    def engines(self) -> list[tuple[re.Match[str], str]]:
        """In order. Where two names start together, the longer one."""
        found = {
            match.start(): (match, engine)
            for engine in CUES.table("engine")
            for match in CUES.pattern(f"engine.{engine}").finditer(self.plain)
        }
        return [found[start] for start in sorted(found)]

    @cached_property
    def settings(self) -> list[Setting]:
        return [each for each in settings_in(self.plain, self.quantities) if each.exact]

    @property
    def gpus(self) -> set[str]:
        return {str(each.values[0]) for each in self.settings if each.name == "gpu"}

    def counts_streams(self, count: Quantity) -> bool:
        """Whether this is how many streams run at once, and not how many were offered."""
        plain, filler = self.plain, CUES.pattern("streams.filler")
        if (
            not is_count(count)
            or count.value > MOST_STREAMS
            or not CUES.says("streams.topic", plain)
        ):
            return False
        if CONDITION_CUES.follows("after.slots", plain, count.end):
            return False
        if CUES.follows("streams.follows", plain, count.end):
            return True
        if CUES.precedes("streams.named", plain, count.start, ASSIGNS):
            return not self.speeds
        counted = CUES.follows("streams.noun", plain, count.end)
        if CUES.precedes("streams.cap", plain, count.start, filler):
            return counted or all(each.start != count.start for each in self.settings)
        led = CUES.precedes("streams.verb", plain, count.start, filler)
        together = CUES.follows("streams.together", plain, count.end)
        return (together or (led and counted)) and not self.speeds

    def stated(self, start: int = 0, end: int | None = None) -> Setup:
        end = len(self.plain) if end is None else end
        values: dict[str, set[Any]] = defaultdict(set)
        claims = {count.start for count in self.quantities if self.counts_streams(count)}
        for setting in self.settings:
            if start <= setting.start < end and setting.start not in claims:
                values[setting.name].update(setting.values)
        for match, engine in self.engines:
            if start <= match.start() < end and (
                version := _VERSION.match(self.plain, match.end())
            ):
                values[f"version of {engine}"].add(version[1])
        stretch = self.plain[start:end]
        if CUES.says("name.state_cache", stretch) and (dtypes := CUES.said("state_dtype", stretch)):
            values["state_dtype"] = set(dtypes)
        return Setup(dict(values), CUES.said("beyond", stretch))


@lru_cache(maxsize=1024)
def read(text: str, vocabulary: Vocabulary) -> Text:
    return Text(_EMPHASIS.sub(" ", fold(text)), vocabulary)


def device(text: str) -> str | None:
    """A text that names a GPU at all is about one."""
    rest, denials = CUES.pattern("name.no_gpu").subn(" ", text)
    if CONDITION_CUES.says("name.gpu", rest) or CUES.says("name.any_gpu", rest):
        return "gpu"
    return "cpu" if denials or CUES.says("name.cpu", rest) else None
