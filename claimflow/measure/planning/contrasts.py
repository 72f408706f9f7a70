"""What a gain, or a change from one figure to another, compares."""

from typing import Any

from claimflow.measure.factors import Factor
from claimflow.measure.planning import owners
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.owners import Choice, Sides
from claimflow.measure.planning.scope import SetupScope, Values
from claimflow.measure.planning.sentence import LIMITS, SetupSentence
from claimflow.quantities import Quantity
from claimflow.text.sentences import clause_span


def is_bare_change(quantity: Quantity, sentence: SetupSentence) -> bool:
    """Whether a quantity is an end of `from A to B` in a sentence that names no two set-ups."""
    return owners.in_a_change(quantity, sentence) and not _compared(sentence.values)


def _compared(values: Values) -> list[str]:
    names = [n for n, v in values.items() if len(v) == 2 and n not in ("statistic", "metric")]
    return [name for name in names if name not in LIMITS]


def contrast_of(
    quantity: Quantity, sentence: SetupSentence, scope: SetupScope, earlier: dict[str, Sides]
) -> dict[str, Sides]:
    """What a ratio or a change compares: two levels that are named, or one and its counterpart."""
    if compared := _compared(sentence.values):
        found = {name: owners.sides(name, sentence) for name in compared}
        return found if len(found) == 1 else {name: s.guessed() for name, s in found.items()}
    if "engine" in sentence.values and owners.is_baseline("engine", sentence):
        return {}  # what is compared with the engine is some other system
    factors = scope.lexicon.factors
    if causes := _causes(quantity, sentence):
        name = causes[0]
        sides = _with_counterpart(factors[name], sentence.values.get(name, [True])[0])
        if name in sentence.values and owners.is_baseline(name, sentence):
            sides = Sides(sides.baseline, sides.subject).guessed()
        return {name: sides if len(causes) == 1 else sides.guessed()}
    if earlier:
        return {name: sides.guessed() for name, sides in earlier.items()}
    return {} if sentence.unknown else _of_scope(scope)


def _of_scope(scope: SetupScope) -> dict[str, Sides]:
    """A guess from the scope at what a gain compares, where its own sentence names no cause."""
    factors = scope.lexicon.factors
    for name in (name for name in _compared(scope.mentioned) if name in factors):
        levels = sorted(scope.mentioned[name], key=lambda level: level in factors[name].levels[:1])
        return {name: Sides.of(*levels, is_sure=False)}
    for name in (name for name in scope.topics if factors[name].levels):
        level = scope.mentioned.get(name, [True])[0]
        return {name: _with_counterpart(factors[name], level).guessed()}
    return {}


def _causes(quantity: Quantity, sentence: SetupSentence) -> list[str]:
    """The factors that may have made a change, the likeliest first.

    A factor at its default level, or in a list of conditions after the figure, is left out.
    """
    factors = sentence.lexicon.factors
    given = [s for s in sentence.spans if s.exact and s.name in factors and factors[s.name].levels]
    given = [each for each in given if not sentence.in_brackets(each.start)]
    before = [each for each in given if each.start < quantity.start]
    end = max(clause_span(sentence.plain, each.start)[1] for each in sentence.results)
    after = [each for each in given if each.start < end]
    causes = [
        each
        for each in reversed(before or after[::-1])
        if each.values != (factors[each.name].default,) or isinstance(each.values[0], bool)
        if each.values != (False,) or CUES.says("switch.acted", sentence.plain[: each.end])
    ]
    names = list(dict.fromkeys(each.name for each in causes))
    return [name for name in names if name != "gpus" or name in sentence.topics]


def _with_counterpart(factor: Factor, level: Any) -> Sides:
    if level is True and not any(each is False for each in factor.levels):
        return Sides.of(factor.levels[-1], factor.levels[0], is_sure=False)
    other = False if level is True else factor.counterpart(level)
    return Sides(Choice(level), Choice(other, isinstance(level, bool) or other == factor.default))
