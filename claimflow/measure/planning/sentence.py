"""What one sentence says of engines and their set-up, and which of its words we cannot place."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from claimflow.conditions import ASSIGNS, CONDITION_CUES, Setting, limits_in, meanings, settings_in
from claimflow.flags.products import Products
from claimflow.flags.versions import find_versions
from claimflow.identifiers import without_addresses
from claimflow.measure.factors import Factor
from claimflow.measure.job import MOST_GPUS, SLO_LIMITS
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.levels import is_held, levels_in
from claimflow.quantities import Quantity, Vocabulary
from claimflow.quantities.miscopies import may_be_slip
from claimflow.quantities.quantity import FIGURES, RELATIVE, SPEEDS
from claimflow.text.folding import fold
from claimflow.text.spans import blanked

MOST_STREAMS = 1024
ANY_LIMIT = "another limit"
LIMITS = {*SLO_LIMITS.values(), ANY_LIMIT}

_EMPHASIS = re.compile(r"[*`]")
_WORDS = re.compile(r"-{0,2}[A-Za-z\d](?:[A-Za-z\d_=.-]*[A-Za-z\d])?|[\u4e00-\u9fff]+")
_OWNER = re.compile(r"[\w.-]+/$", re.ASCII)
# An A100, A800 or V100 comes with one of two memories, which differ in speed.
_SAME_GPU = re.compile(
    r"(?<![AV][18]00)(?:[ -]?(?:\d\d+ ?GB?|HBM\d\w?|SXM\d?|PCIe|NVL)\b)*", re.ASCII
)
_BOUNDS = {"up_to", "at_most", "at_least", "average"}
# Words of the grammar that may also name a technique, as `pruned` does.
_TELLING_CUES = ("", "removal", "attribute")
_PLAIN = (
    *("plain.english", "plain.chinese", "name.no_gpu"),
    *("role.baseline", "role.reporter"),
    *(f"{table}.{key}" for table in ("streams", "system", "beyond") for key in CUES.table(table)),
)


@dataclass(frozen=True)
class SetupVocabulary:
    """The vocabulary, the products and the factors, both shipped and the user's own."""

    vocabulary: Vocabulary
    products: Products
    factors: Mapping[str, Factor]


def plain_text(text: str) -> str:
    """The text folded, with blanks for its markup and addresses, so that offsets are kept."""
    return without_addresses(_EMPHASIS.sub(" ", fold(text)))


def with_shared_units(plain: str, quantities: Sequence[Quantity]) -> list[Quantity]:
    """The quantities, with the unit of a speed lent to a bare number that is compared with it.

    In `900 tok/s, against 600` the second is a speed too. In `9 ms at 2` it is a setting.
    """
    taken = {each.start for each in settings_in(plain, quantities)} if quantities[1:] else set()
    found: list[Quantity] = []
    for each in quantities:
        after_a_figure = plain[found[-1].end : each.start].strip() if found else ""
        is_setting = plain[: each.start].endswith("=") or after_a_figure in CUES.words(
            "role.condition"
        )
        if each.dimension in SPEEDS and is_setting and each.text.isdigit():
            each = each.in_unit("number", "", 1 / each.scale)
        last = next((other for other in reversed(found) if other.dimension in SPEEDS), None)
        is_free = each.dimension == "number" and not each.noun and each.start not in taken
        is_free &= not is_setting
        if (
            last
            and is_free
            and ("," in each.text or may_be_slip(last.value / last.scale, each.value))
        ):
            each = each.in_unit(last.dimension, last.unit, last.scale)
            each = replace(each, metrics=last.metrics, setting=False, inherits_metric=True)
        found.append(each)
    return found


class SetupText:
    """Text on a set-up, and the systems and other things in it that no job reproduces."""

    if TYPE_CHECKING:  # a field of a sentence, and worked out for a scope

        @property
        def plain(self) -> str: ...

    @cached_property
    def systems(self) -> list[str]:
        return CUES.said("system", self.plain)

    @cached_property
    def beyond(self) -> list[str]:
        return self.systems + CUES.said("beyond", self.plain)


@dataclass(frozen=True, eq=False)
class SetupSentence(SetupText):
    """A sentence, read for its settings and its results.

    `quantities` are those that the brief's parser found. `topics` are factors named nearby.
    """

    plain: str
    quantities: Sequence[Quantity]
    lexicon: SetupVocabulary
    topics: Sequence[str] = ()

    @cached_property
    def spans(self) -> list[Setting]:
        """All settings in order, also those without a value and those that are not `exact`."""
        plain, factors = self.plain, self.lexicon.factors
        streams = {each.start for each in self.quantities if self.counts_streams(each)}
        known = [
            each
            for each in settings_in(plain, self.quantities)
            if each.exact and each.start not in streams and self._is_one_value(each)
            # `levels_in` says which factor such a word is a level of.
            if each.name not in ("quantization", "prefix_cache")
        ]
        known += [*self._engines(), *self._limits()]
        counts = [each for each in self.quantities if each.is_count and each.start not in streams]
        worded = [
            Setting(*match.span(), table, (key,))
            for table in ("statistic", "metric")
            for key, match in CUES.found(table, plain)
        ]
        found = known + levels_in(plain, counts, known, factors, self.topics) + worded
        return sorted(found, key=lambda each: each.start)

    @cached_property
    def settings(self) -> list[Setting]:
        return [each for each in self.spans if each.values]

    def is_held(self, setting: Setting) -> bool:
        """Whether the sentence says, unhedged, that a setting is the same in every run."""
        is_one = len(self.values.get(setting.name, ())) < 2
        return is_one and not self.is_hedged and is_held(self.plain, setting.start)

    @cached_property
    def named(self) -> list[str]:
        """The factors that the sentence names without a level."""
        return list(dict.fromkeys(s.name for s in self.spans if s.exact and not s.values))

    @cached_property
    def values(self) -> dict[str, list[Any]]:
        return values_of(self.settings)

    @cached_property
    def results(self) -> list[Quantity]:
        """The quantities that may be figures, and are no setting that we know."""
        return [
            each
            for each in self.quantities
            if each.dimension in FIGURES or self.counts_streams(each)
            if not any(s.start <= each.start < s.end for s in self.settings)
        ]

    @property
    def outcomes(self) -> list[Quantity]:
        """The results less the shares that may be a condition, as in `at 90% utilization`."""
        return [q for q in self.results if not (q.setting and q.dimension in RELATIVE)]

    @cached_property
    def is_hedged(self) -> bool:
        return CONDITION_CUES.says("doubt.unstated", self.plain)

    @property
    def unknown(self) -> list[str]:
        return list(dict.fromkeys(self.plain[start:end] for start, end in self.unknown_spans))

    @cached_property
    def unknown_spans(self) -> list[tuple[int, int]]:
        """Runs of words that are no setting, result, speed, word of the grammar or plain word."""
        plain = self.plain
        read = [self._with_its_trimmings(each) for each in self.spans]
        unread = blanked(plain, read)
        read += [(each.start, each.end) for each in self.outcomes]
        read += [m.span() for name in _PLAIN for m in CUES.pattern(name).finditer(plain)]
        read += [m.span() for m in CONDITION_CUES.pattern("doubt.unstated").finditer(plain)]
        read += [m.span() for m in CONDITION_CUES.pattern("load.slo").finditer(plain)]
        runs = [match.span() for match in CUES.pattern("plain.together").finditer(unread)]
        for word in _WORDS.finditer(blanked(plain, [*read, *runs])):
            if not self._is_plain(word[0]):
                goes_on = runs and plain[runs[-1][1] : word.start() + 1].strip() == word[0][0]
                runs.append((runs.pop()[0] if goes_on else word.start(), word.end()))
        return sorted(runs)

    def in_brackets(self, offset: int) -> bool:
        return self.plain.rfind("(", 0, offset) > self.plain.rfind(")", 0, offset)

    def _is_one_value(self, setting: Setting) -> bool:
        """Whether a setting gives the value with which the engine was run.

        A fleet's size is no count of cards, `up to 512 tokens` is no prompt's length, and a draft
        model is not the one that is served.
        """
        if setting.name == "model":
            is_led = CUES.precedes("name.drafts_before", self.plain, setting.start)
            return not (is_led or CUES.follows("name.drafts_after", self.plain, setting.end))
        if setting.name == "gpus":
            return int(setting.values[0]) <= MOST_GPUS
        counts = (each for each in self.quantities if each.start == setting.start)
        is_bound = any(each.explicit & _BOUNDS for each in counts)
        return not (is_bound and setting.name == "prompt_tokens")

    def _with_its_trimmings(self, setting: Setting) -> tuple[int, int]:
        """A setting's span, widened to take in a model's owner, or a card's memory and form."""
        start, end = setting.start, setting.end
        if setting.name == "model" and (owner := _OWNER.search(self.plain[:start])):
            start = owner.start()
        if setting.name == "gpu" and (card := _SAME_GPU.match(self.plain, end)):
            end = card.end()
        return start, end

    def _is_plain(self, word: str) -> bool:
        vocabulary = self.lexicon.vocabulary
        return all(
            token.cue not in _TELLING_CUES
            or (token.metric and vocabulary.distance(token.metric, "speed") is not None)
            for token in vocabulary.tokens(word)
        )

    def _engines(self) -> Iterator[Setting]:
        """The engines named, and their versions. Of two names that start together, the longer."""
        plain = self.plain
        names = {
            match.start(): Setting(*match.span(), "engine", (engine,))
            for engine, match in CUES.found("engine", plain)
        }
        yield from names.values()
        for named in find_versions(plain, self.lexicon.products):
            for engine in CUES.said("engine", named.product.name)[-1:]:
                start = named.number_start
                yield Setting(start, named.end, version_of(engine), (str(named.version),))
        for build in CUES.pattern("name.build").finditer(plain):
            yield Setting(*build.span(), version_of("llama.cpp"), (build[0],))

    def _limits(self) -> Iterator[Setting]:
        for each in limits_in(self.plain, self.quantities):
            name = next((SLO_LIMITS[m] for m in each.metrics if m in SLO_LIMITS), ANY_LIMIT)
            yield Setting(each.start, each.end, name, (round(1000 * each.value, 6),))

    def result_at(self, start: int) -> Quantity | None:
        return next((each for each in self.results if each.start == start), None)

    def counts_streams(self, count: Quantity) -> bool:
        """Whether a count is of the streams that run at once, and not of those offered."""
        plain, filler = self.plain, CUES.pattern("streams.filler")
        if not (count.is_count and count.value <= MOST_STREAMS):
            return False
        is_slots = CONDITION_CUES.follows("after.slots", plain, count.end)
        if is_slots or not CUES.says("streams.topic", plain):
            return False
        if CUES.follows("streams.follows", plain, count.end):
            return True
        has_speed = any(each.dimension in (*SPEEDS, "ratio") for each in self.quantities)
        if CUES.precedes("streams.named", plain, count.start, ASSIGNS):
            return not has_speed
        counted = CUES.follows("streams.noun", plain, count.end)
        if CUES.precedes("streams.cap", plain, count.start, filler):
            return counted or not any(exact for _, exact in meanings(plain, count.start, count.end))
        led = CUES.precedes("streams.verb", plain, count.start, filler)
        together = CUES.follows("streams.together", plain, count.end)
        return (together or (led and counted)) and not has_speed


def values_of(settings: Iterable[Setting]) -> dict[str, list[Any]]:
    """The different values of each setting, in order."""
    found: dict[str, dict[Any, None]] = {}
    for each in settings:
        found.setdefault(each.name, {}).update(dict.fromkeys(each.values))
    return {name: list(values) for name, values in found.items()}


def version_of(engine: str) -> str:
    return f"version of {engine}"


def device(text: str) -> str | None:
    """The device that a text is about, or None. A text that names both is about a GPU."""
    rest, denials = CUES.pattern("name.no_gpu").subn(" ", text)
    if CONDITION_CUES.says("name.gpu", rest) or CUES.says("name.any_gpu", rest):
        return "gpu"
    return "cpu" if denials or CUES.says("name.cpu", rest) else None
