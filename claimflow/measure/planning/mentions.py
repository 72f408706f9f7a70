"""Each place where a text names something that a dispute may turn on, and the level that it gives.

This reading is looser than that of a claim's conditions. It chooses arms, and decides nothing.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple

from claimflow.conditions import CONDITION_CUES, RANGES, Setting, is_plausible, meanings
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.levels import as_level, factors_named
from claimflow.measure.planning.scope import SetupScope
from claimflow.measure.planning.sentence import SetupSentence, version_of
from claimflow.quantities.numerals import find_digits
from claimflow.quantities.quantity import FIGURES, SPEEDS
from claimflow.quantities.versions import version_numbers
from claimflow.text.sentences import clause_span
from claimflow.text.spans import blanked

OUT_OF_REACH = ["engine.other", *(f"system.{n}" for n in CUES.table("system")), "name.no_factor"]
"""The lists of what no job starts or varies. The level of such a mention is its wording."""

RESULTS = set(FIGURES) - {"request_rate"}

SETTINGS_OF_A_LIST = 3
SettingRole = Literal["held", "listed", "discussed", "changed"]
"""The same in every run; one of a set-up's parts; spoken of; or switched, swapped or compared."""

_COUNTED = ("number", *SPEEDS)
_AND = CUES.source("bare.joins")
_SERIES = re.compile(rf"(?: ?{_AND} ?[\d#]+(?:\.\d+)?)+", re.IGNORECASE)
_BETWEEN = re.compile(rf"(?:{CUES.source('role.assigns')}|[\d.#]+ ?{_AND})")


class SettingMention(NamedTuple):
    """A place that names a setting, perhaps with a `level`. It is not `exact` if only inferred."""

    name: str
    level: Any
    line: int
    exact: bool
    role: SettingRole

    @property
    def is_live(self) -> bool:
        return self.role in ("discussed", "changed")


def mentions_in(scope: SetupScope) -> list[SettingMention]:
    found: list[SettingMention] = []
    for written, sentence in zip(scope.sentences, scope.parsed, strict=True):
        settings = [
            each for each in sentence.spans if each.exact and _may_be_an_arm(each, sentence)
        ]
        settings += _alluded_to(sentence)
        settings += _versions(
            sentence, [*scope.engines[::-1], *(m.level for m in found if m.name == "engine")]
        )
        # A count without its noun goes on from what was under discussion, rather than from a list.
        counted = [each for each in reversed(found) if each.name in RANGES]
        live = [each for each in counted if each.is_live]
        settings += _counts(sentence, settings, [each.name for each in live or counted])
        found += [
            SettingMention(
                s.name, next(iter(s.values), None), written.line, s.exact, _role(s, sentence)
            )
            for s in sorted(settings, key=lambda each: each.start)
        ]
    return found


def _role(setting: Setting, sentence: SetupSentence) -> SettingRole:
    plain, has_two = sentence.plain, sentence.values.get(setting.name, [])[1:]
    if sentence.is_held(setting):
        return "held"
    if CUES.says("doubt.change", plain[slice(*clause_span(plain, setting.start))]):
        return "changed"
    is_a_list = len(sentence.values.keys() - {"metric", "statistic"}) >= SETTINGS_OF_A_LIST
    return "listed" if is_a_list and not has_two else "discussed"


def _may_be_an_arm(setting: Setting, sentence: SetupSentence) -> bool:
    """Whether a setting could define an arm, unlike a draft model or an implausible count."""
    if setting.name == "model":
        return not CUES.says("allusion.speculative", sentence.plain)
    if setting.name in ("gpu", "engine"):
        words = sentence.plain[setting.start : setting.end]
        return not any(CUES.says(name, words) for name in OUT_OF_REACH)
    counts = (n for n in setting.values if not isinstance(n, str | bool))
    return all(is_plausible(setting.name, count) for count in counts)


def _alluded_to(sentence: SetupSentence) -> Iterator[Setting]:
    """Mentions of what no job varies, and allusions to settings. A factor's name is neither."""
    named = factors_named(sentence.plain, sentence.lexicon.factors)
    text = blanked(sentence.plain, [each[:2] for each in named])
    for name in OUT_OF_REACH:
        yield from (Setting(*m.span(), name, (m[0],)) for m in CUES.pattern(name).finditer(text))
    for name in CUES.table("allusion"):
        meant = map(version_of, CUES.table("engine")) if name == "engine_version" else [name]
        for each, match in product(meant, CUES.pattern(f"allusion.{name}").finditer(text)):
            yield Setting(*match.span(), each, (), exact=False)


def _versions(sentence: SetupSentence, earlier: Sequence[str]) -> Iterator[Setting]:
    """The versions, each of the engine named last. `0.31` counts only in talk of versions."""
    is_topic = CUES.says("allusion.engine_version", sentence.plain)
    for each in version_numbers(_without_results(sentence)):
        # The engines' versions start with 0 or 1, and CUDA's and PyTorch's do not.
        if each.version.major > 1 or not (is_topic or each.version.release[2:]):
            continue
        before = (s for s in sentence.settings if s.name == "engine" and s.start < each.start)
        for engine in [*earlier, *(s.values[0] for s in before)][-1:]:
            yield Setting(each.start, each.end, version_of(str(engine)), (str(each.version),))


def _counts(
    sentence: SetupSentence, known: Sequence[Setting], earlier: Sequence[str]
) -> list[Setting]:
    """The numbers as settings: of what the words around them say, or of the nearest one counted."""
    text = blanked(_without_results(sentence), [each[:2] for each in known if each.values], "#")
    found, bare = [], []
    for start, end, value in _numbers(sentence, text):
        last = series.end() if (series := _SERIES.match(text, end)) else end
        if CUES.follows("bare.a_minute", text, last) or CUES.precedes(
            "bare.each_minute", text, start, _BETWEEN
        ):
            found.append(Setting(start, end, "arrival_rate", (round(value / 60, 3),)))
            continue
        fitting = [name for name in RANGES if is_plausible(name, value)]
        if CUES.says("bare.achieved", text[:start]) and not CONDITION_CUES.precedes(
            "load.at", text, start
        ):
            fitting = [name for name in fitting if name != "arrival_rate"]
        ends = dict.fromkeys((end, last))
        meant = (one for at in ends for one in meanings(text, start, at, _BETWEEN))
        said = [name for name, _ in meant if name in fitting]
        if not said and _is_bare(text, start, end, last):
            bare.append((Setting(start, end, "", (value,), exact=False), fitting))
        found += [Setting(start, end, name, (value,)) for name in said[:1]]
    counted = [*known, *found]
    for each, fitting in bare:
        nearest = sorted(counted, key=lambda other: abs(other.start - each.start))
        names = [
            n for n in [*(s.name for s in nearest), *earlier] if n in (*fitting, *OUT_OF_REACH)
        ]
        found += [each._replace(name=name) for name in names[:1] if name in fitting]
    return found


def _without_results(sentence: SetupSentence) -> str:
    """The sentence's text, with `#` over each result that is written with its unit."""
    results = (q for q in sentence.quantities if q.dimension in RESULTS and not q.inherits_metric)
    return blanked(sentence.plain, [(each.start, each.end) for each in results], "#")


def _numbers(sentence: SetupSentence, unread: str) -> Iterator[tuple[int, int, float]]:
    """The span and the value of each plain number, rate and end of a range that is `unread`."""
    for each in sentence.quantities:
        if each.dimension not in _COUNTED or unread[each.start] == "#":
            continue
        numerals = find_digits(unread, each.start, each.end)
        spans = [numeral.span() for numeral in numerals] or [(each.start, each.end)]
        for (start, end), value in zip(spans, (each.value, each.high), strict=False):
            is_kilo = unread[end : end + 1] in ("k", "K")
            value = round(as_level(value, each) if is_kilo else value / each.scale, 6)
            yield start, end + is_kilo, value if value % 1 else int(value)


def _is_bare(text: str, start: int, end: int, last: int) -> bool:
    """Whether a count lacks its noun, as in `and at 64.` or `8 个得`. Its list ends at `last`."""
    is_led = CUES.precedes("bare.before", text, start, _BETWEEN)
    has_classifier = text[start].isdigit() and CUES.follows("bare.after", text, end)
    return has_classifier or (is_led and CUES.follows("bare.end", text, last))
