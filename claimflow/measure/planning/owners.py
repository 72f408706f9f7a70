"""Which of a sentence's settings belong to which of its figures, or to which side of a ratio."""

from itertools import pairwise
from typing import Any, NamedTuple

from claimflow.conditions import Setting
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.sentence import SetupSentence
from claimflow.quantities import Quantity
from claimflow.text.sentences import clause_span


class Choice(NamedTuple):
    """A setting's value for one figure, perhaps a guess. None if the text does not say which."""

    value: Any
    is_sure: bool = True


class Sides(NamedTuple):
    subject: Choice
    baseline: Choice

    @classmethod
    def of(cls, subject: Any, baseline: Any, *, is_sure: bool = True) -> "Sides":
        return cls(Choice(subject, is_sure), Choice(baseline, is_sure))

    def guessed(self) -> "Sides":
        return self.of(self.subject.value, self.baseline.value, is_sure=False)


def peers(quantity: Quantity, sentence: SetupSentence, *, any_metric: bool) -> list[Quantity]:
    """The sentence's results of a quantity's dimension and metric, in order, itself included."""
    any_metric |= quantity.dimension == "token_rate"
    return [
        other
        for other in sentence.results
        if other.dimension == quantity.dimension
        and (
            any_metric or other.metric == quantity.metric or None in (other.metric, quantity.metric)
        )
    ]


def own_value(name: str, quantity: Quantity, sentence: SetupSentence) -> Choice:
    """The value of the setting `name` that belongs to one figure of the sentence."""
    options = sentence.values[name]
    given = [each for each in sentence.settings if each.name == name]
    rivals = peers(quantity, sentence, any_metric=name == "statistic")
    start, end = clause_span(sentence.plain, quantity.start)
    within = {value for each in given if start <= each.start < end for value in each.values}
    if len(options) == 1:
        theirs = [clause_span(sentence.plain, other.start) for other in rivals]
        is_anothers = all(any(a <= s.start < b for a, b in theirs) for s in given)
        is_free = within or not is_anothers or sentence.in_brackets(given[0].start)
        return Choice(options[0]) if is_free else _of_another(given[0], quantity, sentence)
    if len(given) == len(rivals) and all(len(each.values) == 1 for each in given):
        value = given[rivals.index(quantity)].values[0]
        if _alternate(given, rivals):
            return Choice(value)
        if not in_a_change(quantity, sentence):
            return Choice(value, False)  # "A and B reach 1 and 2"
    if in_a_change(quantity, sentence) and len(options) == 2:
        found = sides(name, sentence)
        return found.baseline if quantity.is_baseline else found.subject
    if len(within) == 1:
        return Choice(within.pop())
    before = [each for each in given if each.end <= quantity.start and len(each.values) == 1]
    is_split = any(other.start < given[-1].start for other in sentence.results)
    return Choice(before[-1].values[0] if before and is_split else None, False)


def _of_another(setting: Setting, quantity: Quantity, sentence: SetupSentence) -> Choice:
    """A figure's value for a setting that stands only in the clause of the figure beside it."""
    name, value = setting.name, setting.values[0]
    if name == "statistic":
        return Choice(value, quantity.inherits_metric)
    if name == "engine":
        start, end = clause_span(sentence.plain, quantity.start)
        has_a_subject = any(start <= at < quantity.start for at, _ in sentence.unknown_spans)
        return Choice("other" if has_a_subject and end <= setting.start else value)
    factor = sentence.lexicon.factors.get(name)
    if factor is None or (factor.default is None and not isinstance(value, bool)):
        return Choice(value)
    return Choice(False if value is True else factor.counterpart(value), False)


def _alternate(settings: list[Setting], figures: list[Quantity]) -> bool:
    """Whether settings and figures take turns, as in `A 1, B 2` and in `1 for A, 2 for B`."""
    order = sorted([*((s.start, True) for s in settings), *((q.start, False) for q in figures)])
    return all(one[1] != other[1] for one, other in pairwise(order))


def in_a_change(quantity: Quantity, sentence: SetupSentence) -> bool:
    """Whether a quantity is an end of `from A to B`, or of `B versus A`."""
    starts = [other.baseline_value.start for other in sentence.results if other.baseline_value]
    return quantity.baseline_value is not None or quantity.start in starts


def sides(name: str, sentence: SetupSentence) -> Sides:
    """The two values of a setting, as the subject and the baseline of a comparison."""
    first, second = sentence.values[name]
    plain = sentence.plain
    marked = {
        each.values[0]
        for each in sentence.settings
        if each.name == name
        and (_is_led(each, sentence) or CUES.follows("role.baseline_after", plain, each.end))
    }
    if len(marked) != 1:
        factor = sentence.lexicon.factors.get(name)
        default: set[Any] = {factor.default} if factor else set()
        marked = {value for value in (first, second) if value is False} or default & {first, second}
    if first in marked:
        return Sides.of(second, first)
    return Sides.of(first, second, is_sure=bool(marked))


def _is_led(setting: Setting, sentence: SetupSentence) -> bool:
    """Whether `than` or its like leads a setting, even across others: `than on vLLM 0.9`."""
    plain, start = sentence.plain, setting.start
    for other in reversed(sentence.spans):
        is_next = other.start < start and not plain[other.end : start].strip(" =-")
        start = other.start if is_next else start
    return CUES.precedes("role.baseline", plain, start, CUES.pattern("role.filler"))


def is_baseline(name: str, sentence: SetupSentence) -> bool:
    """Whether the sentence gives this setting only as what something is compared with."""
    given = (each for each in sentence.settings if each.name == name)
    return all(_is_led(each, sentence) for each in given)
