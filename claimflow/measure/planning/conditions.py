"""The conditions that a stretch of text states."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from claimflow.measure.planning.cues import CUES
from claimflow.quantities import Quantity, Vocabulary, fold, parse

_VERSION = re.compile(
    r" ?\(?v?(\d+\.\d+\.\d+(?:rc\d+|\.post\d+)?|(?<=v)\d+\.\d+|0\.\d+(?! ?[a-z%秒])|b\d{4,})"
)
_EMPHASIS = re.compile(r"[*`]")
MOST_STREAMS = 1024


@dataclass(frozen=True)
class Stated:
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

    def counts_streams(self, count: Quantity) -> bool:
        """Whether this is how many streams run at once, and not how many were offered."""
        plain = self.plain
        if (
            not _is_count(count)
            or count.value > MOST_STREAMS
            or not CUES.says("streams.topic", plain)
        ):
            return False
        if CUES.follows("after.slots", plain, count.end):
            return False
        if CUES.follows("streams.follows", plain, count.end):
            return True
        if CUES.precedes("streams.named", plain, count.start, "link.assigns"):
            return not self.speeds
        counted = CUES.follows("streams.noun", plain, count.end)
        if CUES.precedes("streams.cap", plain, count.start, "streams.filler"):
            return counted or self._setting(count) is None
        led = CUES.precedes("streams.verb", plain, count.start, "streams.filler")
        together = CUES.follows("streams.together", plain, count.end)
        return (together or (led and counted)) and not self.speeds

    def _setting(self, count: Quantity) -> str | None:
        after = (
            n for n in CUES.table("after") if CUES.follows(f"after.{n}", self.plain, count.end)
        )
        before = (
            name
            for name in CUES.table("before")
            if CUES.precedes(f"before.{name}", self.plain, count.start, "link.assigns")
        )
        return next(after, None) or next(before, None)

    def stated(self, start: int = 0, end: int | None = None) -> Stated:
        end = len(self.plain) if end is None else end
        values: dict[str, set[Any]] = defaultdict(set)
        for count in self.quantities:
            is_setting = start <= count.start < end and not self.counts_streams(count)
            if is_setting and _is_count(count) and (name := self._setting(count)):
                values[name] |= {round(count.value), round(count.high)}
        for match, engine in self.engines:
            if start <= match.start() < end and (
                version := _VERSION.match(self.plain, match.end())
            ):
                values[f"version of {engine}"].add(version[1])
        stretch = self.plain[start:end]
        for name, value in _named(stretch):
            values[name].add(value)
        return Stated(dict(values), CUES.said("beyond", stretch))


@lru_cache(maxsize=1024)
def read(text: str, vocabulary: Vocabulary) -> Text:
    return Text(_EMPHASIS.sub(" ", fold(text)), vocabulary)


def _is_count(quantity: Quantity) -> bool:
    return quantity.dimension == "number" and quantity.value >= 1 and quantity.value % 1 == 0


def gpu_names(text: str) -> set[str]:
    names = (match[0].upper() for match in CUES.pattern("name.gpu").finditer(text))
    return {re.sub(r"^RTX ?", "RTX ", name) for name in names}


def device(text: str) -> str | None:
    """A text that names a GPU at all is about one."""
    rest, denials = CUES.pattern("name.no_gpu").subn(" ", text)
    if CUES.says("name.gpu", rest) or CUES.says("name.any_gpu", rest):
        return "gpu"
    return "cpu" if denials or CUES.says("name.cpu", rest) else None


def _named(text: str) -> Iterator[tuple[str, Any]]:
    for name in ("model", "quantization"):
        yield from ((name, match[0]) for match in CUES.pattern(f"name.{name}").finditer(text))
    yield from (("gpu", name) for name in gpu_names(text))
    yield from (("gpu_variant", variant) for variant in CUES.said("gpu_variant", text))
    if CUES.says("factor.state_cache", text):
        yield from (("state_dtype", dtype) for dtype in CUES.said("state_dtype", text))
    for cache in CUES.pattern("factor.prefix_cache").finditer(text):
        for position in ("off", "on"):
            if CUES.precedes(f"switch.{position}_before", text, cache.start()) or CUES.follows(
                f"switch.{position}_after", text, cache.end()
            ):
                yield "prefix_cache", position == "on"
                break
