"""Where a sentence names a factor, and the level that it gives it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from claimflow.conditions import CONDITION_CUES, Setting, switch_at
from claimflow.cues import any_of
from claimflow.measure.factors import Factor, parse_level
from claimflow.measure.planning.cues import CUES
from claimflow.quantities import Quantity
from claimflow.text.sentences import clause_span
from claimflow.text.spans import blanked

LOADS = ("arrival_rate", "concurrency")
_LINK_LENGTH = 8
_AFTER_A_MODEL = re.compile(r"[ (-]*(in |的 ?)?")


def levels_in(
    text: str,
    counts: Sequence[Quantity],
    known: Sequence[Setting],
    factors: Mapping[str, Factor],
    topics: Sequence[str],
) -> list[Setting]:
    """The factors that a text names, with their levels. One that is only named has no values.

    `known` are the other settings of the text, and `topics` the factors named around it.
    """
    named = factors_named(text, factors)
    found = [*_worded(text, named, known, factors, topics), *_numbered(text, named, factors)]
    found += _counted(text, counts, named, [*known, *found], factors)
    switches = [each for each in [*named, *found] if _is_switch(factors.get(each.name))]
    found = _switched(text, sorted(switches), [*known, *found], factors, topics) + found
    turned_off = [each.start for each in found if each.values == (False,)]
    found = [each for each in found if each.values == (False,) or each.start not in turned_off]
    given = {each.name for each in [*known, *found]}
    # "State cache" names two factors, and is accounted for once either has a level.
    settled = {each.start for each in named if each.name in given}
    return found + [each._replace(exact=each.start not in settled) for each in named]


def factors_named(text: str, factors: Mapping[str, Factor]) -> list[Setting]:
    return _longest(
        [
            Setting(*match.span(), name, ())
            for name, factor in factors.items()
            if any_of(*factor.wordings).search(text)
            for wording in factor.wordings
            for match in any_of(wording).finditer(text)
        ]
    )


def as_level(value: float, count: Quantity) -> float:
    """One end of a count as an engine is given it: `8K` tokens are 8,192."""
    return (
        value / count.scale * 1024
        if count.is_count and count.scale == 1e3 and count.text[-1] in "kK"
        else value
    )


def is_held(text: str, offset: int) -> bool:
    """Whether the clause at `offset`, or the sentence's label, says that all runs are alike."""
    label = text[: text.find(":", 0, offset) + 1]
    clause = text[slice(*clause_span(text, offset))]
    if CUES.says("doubt.no_effect", clause):
        return False
    return CUES.says("doubt.held", f"{label} {clause}") or CONDITION_CUES.precedes(
        "doubt.same", text, offset
    )


def _longest(found: Sequence[Setting]) -> list[Setting]:
    """The settings in order, without those that a longer one overlaps."""
    return sorted(
        each
        for each in set(found)
        if not any(_gap(each, o) < 0 and o.end - o.start > each.end - each.start for o in found)
    )


def _gap(one: Setting, other: Setting) -> int:
    return max(one.start - other.end, other.start - one.end)


def _worded(
    text: str,
    named: Sequence[Setting],
    known: Sequence[Setting],
    factors: Mapping[str, Factor],
    topics: Sequence[str],
) -> Iterator[Setting]:
    """The levels given in words. FP8, a level of several factors, goes to the one named nearest."""
    words = [
        Setting(*match.span(), name, (parse_level(level),))
        for name, factor in factors.items()
        for level, wordings in factor.level_wordings.items()
        for match in any_of(*wordings).finditer(text)
    ]
    unnamed = blanked(text, [each[:2] for each in named])
    named = [
        *named,
        *(
            Setting(*match.span(), name, ())
            for name, match in (CUES.found("stored", unnamed) if words else ())
        ),
    ]
    models = [each for each in known if each.name == "model"]
    words = _longest(words)
    for start in dict.fromkeys(word.start for word in words):
        here = [word for word in words if word.start == start]
        by_factor = {word.name: word for word in here}
        alone = [name for name in by_factor if factors[name].named_by_levels]
        first, last = clause_span(text, start)
        rivals = sorted((n for n in named if n.name in by_factor), key=lambda n: _gap(n, here[0]))
        touching = [n.name for n in rivals if _gap(n, here[0]) <= 1]
        near = [n.name for n in rivals if first <= n.start < last]
        near += [n.name for n in rivals if not is_held(text, n.start)]
        of_model = any(
            m.start < start and (start < m.end or _AFTER_A_MODEL.fullmatch(text, m.end, start))
            for m in models
        )
        # In `BF16, FP8 and AWQ`, the last can only be of the weights.
        sole = [
            w.name
            for w in words
            if w.start != start and sum(o.start == w.start for o in words) == 1
        ]
        around = [name for name in [*sole, *topics] if name in by_factor]
        if owners := [*touching, *(alone if of_model else []), *near, *around, *alone]:
            yield by_factor[owners[0]]


def _numbered(
    text: str, named: Sequence[Setting], factors: Mapping[str, Factor]
) -> Iterator[Setting]:
    """The levels that end a factor's name, as in TP4, where the grammar sees no number."""
    for each in named:
        digits = re.search(r"\d+$", text[each.start : each.end])
        if digits and factors[each.name].takes_counts:
            yield each._replace(values=(int(digits[0]),))


def _counted(
    text: str,
    counts: Sequence[Quantity],
    named: Sequence[Setting],
    known: Sequence[Setting],
    factors: Mapping[str, Factor],
) -> list[Setting]:
    """The levels given as a count: beside a factor's name, or after another, as in `32 vs 64`."""
    numeric = [each for each in named if factors[each.name].takes_counts]
    leads = re.compile(f" *(?:{CUES.pattern('role.assigns').pattern} *)*", re.IGNORECASE)
    found: list[Setting] = []
    for count in counts:
        if any(each.exact and each.start <= count.start < each.end for each in known):
            continue
        names = [
            each.name
            for each in numeric
            if leads.fullmatch(text, each.end, count.start)
            or (
                CUES.pattern("role.counts").fullmatch(text[count.end : each.start].lstrip(" -"))
                and count.end <= each.start
            )
        ]
        loads = (f"vague_after.{name}" for name in (*LOADS, "prompt_tokens"))
        is_a_load = any(CONDITION_CUES.follows(name, text, count.end) for name in loads)
        is_a_load |= CUES.follows("bare.a_minute", text, count.end)
        if not is_a_load and CUES.precedes(
            "role.again", text, count.start, CUES.pattern("role.filler")
        ):
            counted = (s for s in [*known, *found] if s.exact and type(s.values[0]) in (int, float))
            earlier = sorted(each for each in [*counted, *numeric] if each.end <= count.start)
            # The thing in dispute is likelier than a length that was given in passing.
            disputed = [each for each in earlier if each.name in (*factors, *LOADS) and each.values]
            is_next = bool(earlier) and count.start - earlier[-1].end <= _LINK_LENGTH
            names += [each.name for each in (earlier if is_next else disputed)[-1:]]
        if names:
            found.append(
                Setting(count.start, count.end, names[0], (round(as_level(count.value, count)),))
            )
    return found


def _is_switch(factor: Factor | None) -> bool:
    return factor is not None and any(level is False for level in factor.levels)


def _switched(
    text: str,
    switches: Sequence[Setting],
    known: Sequence[Setting],
    factors: Mapping[str, Factor],
    topics: Sequence[str],
) -> list[Setting]:
    """The factors that a text turns on or off. `On` is left out if a method or a size is given."""
    states = ((each, switch_at(text, each.start, each.end)) for each in switches)
    found = [each._replace(values=(is_on,)) for each, is_on in states if is_on is not None]
    around = [name for name in topics if _is_switch(factors[name])]
    for state in ("off", "on"):
        for match in CUES.pattern(f"switch.{state}").finditer(text):
            before = [each for each in switches if each.end <= match.start()]
            is_its_own = before and not text[before[-1].end : match.start()].strip(" :=(")
            if not is_its_own and (names := [*around[:1], *(each.name for each in before)]):
                found.append(Setting(*match.span(), names[-1], (state == "on",)))
    detailed = {each.name for each in known if not isinstance(each.values[0], bool)}
    return [each for each in found if not (each.values[0] and each.name in detailed)]
