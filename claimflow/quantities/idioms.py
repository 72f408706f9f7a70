"""Amounts that are phrases: fractions, halving, doubling and orders of magnitude."""

import re
from collections.abc import Callable

from claimflow.quantities.numerals import DIGITS, ENGLISH, HAN, read_numeral
from claimflow.quantities.quantity import Amount, Direction

_DENOMINATORS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7}
_DENOMINATORS |= {"eighth": 8, "ninth": 9, "tenth": 10, "twentieth": 20, "hundredth": 100}
_COUNT = rf"(?:{DIGITS}|{ENGLISH}|{HAN})"
_WORD_END = r"(?![A-Za-z-])"
# "Double buffering" and "half precision" are techniques.
_AS_VERB = r"(?:s|d|(?= (?:the|its|their|that|throughput|speed)\b))"

IdiomReader = Callable[[re.Match[str]], Amount | None]


def _number(text: str | None) -> float:
    numeral = read_numeral(text or "")
    return numeral.value if numeral else 1.0


def _fraction(match: re.Match[str], part: float, direction: Direction | None = None) -> Amount:
    percent = 100 * part
    return Amount(
        start=match.start(),
        end=match.end(),
        value=percent,
        high=percent,
        step=min(percent, 100 - percent) / 8,
        dimension="percent",
        unit="%",
        spelled=not match[0][0].isdigit(),
        fraction=True,
        direction=direction,
    )


def _factor(
    match: re.Match[str], value: float, direction: Direction | None = None, slack: float = 0.12
) -> Amount:
    return Amount(
        start=match.start(),
        end=match.end(),
        value=value,
        high=value,
        step=value * slack,
        dimension="ratio",
        unit="×",
        spelled=True,
        direction=direction,
    )


def _proper(match: re.Match[str], above: float, below: float) -> Amount | None:
    return _fraction(match, above / below) if 0 < above < below else None


def _percent(match: re.Match[str], value: float, step: float) -> Amount:
    start, end = match.span()
    return Amount(
        start=start,
        end=end,
        value=value,
        high=value,
        step=step,
        dimension="percent",
        unit="%",
        spelled=True,
    )


def _tenths(match: re.Match[str]) -> Amount:
    ones = 5 if match[2] == "半" else _number(match[2]) if match[2] else 0
    return _percent(match, 10 * _number(match[1]) + ones, step=2 if ones else 6)


_RULES: list[tuple[str, IdiomReader]] = [
    (
        rf"({_COUNT}|an?)[- ]orders?[- ]of[- ]magnitude|order[- ]of[- ]magnitude",
        lambda m: _factor(m, 10 ** min(_number(m[1]), 30), slack=0.8),
    ),
    (rf"({_COUNT}) ?个?数量级", lambda m: _factor(m, 10 ** min(_number(m[1]), 30), slack=0.8)),
    (rf"halv(?:e|es|ed|ing){_WORD_END}|减半|砍半|腰斩", lambda m: _fraction(m, 0.5, "down")),
    (rf"(?:one[- ])?half{_WORD_END}(?! precision| an? )|一半|半数", lambda m: _fraction(m, 0.5)),
    (rf"({_COUNT}) ?倍半", lambda m: _factor(m, _number(m[1]) + 0.5, slack=0.04)),
    (rf"twice{_WORD_END}|一倍", lambda m: _factor(m, 2)),
    (rf"doubl(?:ing|e{_AS_VERB}){_WORD_END}|翻了?一?[倍番]|加倍", lambda m: _factor(m, 2, "up")),
    (rf"tripl(?:ing|e{_AS_VERB}){_WORD_END}", lambda m: _factor(m, 3, "up")),
    (rf"quadrupl(?:ing|e{_AS_VERB}){_WORD_END}|翻了?两番", lambda m: _factor(m, 4, "up")),
    (
        rf"({ENGLISH}|a(?= \w+ (?:of|off|the|less|fewer|more|lower|higher)\b| \w+[,.]))"
        rf"[- ]({'|'.join(_DENOMINATORS)})s?{_WORD_END}",
        lambda m: _proper(m, _number(m[1]), _DENOMINATORS[m[2].lower()]),
    ),
    (rf"百分之({_COUNT})", lambda m: _percent(m, _number(m[1]), step=1)),
    (rf"({_COUNT}) ?分之 ?({_COUNT})", lambda m: _proper(m, _number(m[2]), _number(m[1]))),
    (
        r"(1(?=/)|2(?=/3)|3(?=/4))/([0-9]{1,4}(?:\.[0-9])?)(?:th)?(?![0-9A-Za-z/%×.]\b|[0-9/]|-bit)",
        lambda m: _proper(m, _number(m[1]), _number(m[2])),
    ),
    (r"([一二两三四五六七八九1-9]) ?成(?![本功为果熟员绩])([一二三四五六七八九半])?", _tenths),
]
_IDIOMS = [(re.compile(pattern, re.IGNORECASE | re.ASCII), read) for pattern, read in _RULES]

FIRST_WORDS = r"an?|orders?|hal[fv][a-z]*|twice|(?:doub|trip|quadrup)l[a-z]+"
TELLING_WORDS = "|".join(["magnitude|hal[fv]|twice|doubl|tripl|quadrupl", *_DENOMINATORS])
"""A pattern of words, one of which is in every English idiom that has no numeral."""
FIRST_CHARACTERS = "减砍腰半翻加"


def read_idiom(text: str, position: int) -> Amount | None:
    for pattern, read in _IDIOMS:
        if match := pattern.match(text, position):
            return read(match)
    return None
