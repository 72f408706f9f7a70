"""Numerals in digits, English words and Chinese characters."""

import re
from typing import NamedTuple

from claimflow.text.folding import fold

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ENGLISH = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), start=2)
}
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_PLACES = {"十": 10, "百": 100, "千": 1000}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")

_GROUPED = r"[0-9]{1,3}(?:,[0-9]{3}|\ 000){1,5}(?![0-9])"
DIGITS = rf"(?:{_GROUPED}|[0-9]{{1,15}})(?:\.[0-9]{{1,12}})?|\.[0-9]{{1,12}}"
_DECIMAL_COMMA = r"(?<![0-9],)[0-9]{1,2},[0-9]{1,2}(?=\ ?(?:[x×%]|m?s|[MGT]B)(?![A-Za-z0-9]))"
_WRITTEN = re.compile(f"{_DECIMAL_COMMA}|{DIGITS}")
ENGLISH = (
    rf"(?:{'|'.join(_TENS.split())})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?"
    rf"|{'|'.join(reversed(_SMALL.split()[1:]))}"
)
HAN_ORDINAL = "[一二三四五六七八九十]{1,3}"
"""The pattern of a Chinese numeral that numbers an item or a day."""
FIRST_DIGIT = re.compile(r"(?<![A-Za-z0-9.,-])[0-9]")
"""Matches the first digit of a number, but not of a name such as `H100`."""
OPENING_DIGIT = re.compile(r"\W{0,4}\d")
"""Matches a text, such as a cell, that starts with a number."""
_HAN_INTEGER = "[一二两三四五六七八九十百千][零一二两三四五六七八九十百千]{0,8}"
HAN = f"{_HAN_INTEGER}(?:万零?{_HAN_INTEGER})?" + "(?:点[零一二三四五六七八九]{1,4})?"
_POWER = r"\^-?[0-9]{1,2}|⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,2}"
_NUMERAL = re.compile(
    rf"""
      10(?P<power>{_POWER})
    | (?P<comma>{_DECIMAL_COMMA})
    | (?P<digits>{DIGITS})
        (?:(?:\ ?[×x·⋅]\ ?10(?=[\^⁻⁰¹²³⁴⁵⁶⁷⁸⁹])|[eE])(?P<exponent>{_POWER}|[-+]?[0-9]{{1,2}}\b))?
    | (?P<round_hundreds>(?i:{ENGLISH}))\ hundred(?=\ (?:thousand|million|billion))
    | (?:(?P<hundreds>(?i:{ENGLISH}))\ hundred\ (?:and\ )?)?
        (?P<english>(?i:{ENGLISH}))(?P<half>[-\ ]and[-\ ]a[-\ ]half)?(?=fold|(?![A-Za-z]))
    | (?P<han>{HAN})(?P<han_half>个半)?
    """,
    re.VERBOSE,
)


class Numeral(NamedTuple):
    value: float
    step: float
    end: int
    spelled: bool


def read_numeral(text: str, position: int = 0) -> Numeral | None:
    match = _NUMERAL.match(text, position)
    if not match:
        return None
    if match["power"]:
        value = _power(match["power"])
        return Numeral(value, value / 10, match.end(), spelled=False)
    if digits := match["digits"] or (match["comma"] or "").replace(",", "."):
        power = _power(match["exponent"] or "0")
        step = 10.0 ** -len(digits.partition(".")[2])
        return Numeral(float(re.sub("[, ]", "", digits)) * power, step * power, match.end(), False)
    if not match["han"]:
        hundreds = match["hundreds"] or match["round_hundreds"]
        value = 100 * _english(hundreds) + _english(match["english"])
        step = 1.0
    else:
        whole, _, decimals = match["han"].partition("点")
        value = han_integer(whole) + sum(
            _HAN_DIGITS[digit] / 10**place for place, digit in enumerate(decimals, start=1)
        )
        step = 10.0 ** -len(decimals)
    if match["half"] or match["han_half"]:
        value, step = value + 0.5, 0.1
    return Numeral(value, step, match.end(), spelled=True)


def find_digits(text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    """The digits of each number of a text, as matches in its folded form."""
    return list(_WRITTEN.finditer(fold(text), start, len(text) if end is None else end))


def numerals_in(*texts: str) -> set[str]:
    """The runs of digits as they are written, less the commas between thousands."""
    return {digits[0].replace(",", "") for text in texts for digits in find_digits(text)}


def all_alone(written: str, text: str) -> list[int]:
    """Where a figure stands in a text, other than as part of a longer number or a name."""
    alone = rf"(?<![A-Za-z0-9.])(?<![0-9],){re.escape(written)}(?!(?<=[0-9])[.,]?[0-9])"
    return [found.start() for found in re.finditer(alone, text)]


def find_alone(written: str, text: str) -> int | None:
    return next(iter(all_alone(written, text)), None)


def _english(words: str | None) -> float:
    return sum(_ENGLISH.get(word, 0) for word in re.split("[- ]", (words or "").casefold()))


def _power(exponent: str) -> float:
    return 10.0 ** int(exponent.translate(_SUPERSCRIPTS).lstrip("^"))


def han_integer(characters: str) -> int:
    many, myriad, rest = characters.rpartition("万")
    total, digit, place = 10_000 * han_integer(many) if many else 0, 0, 1000 if myriad else 1
    for character in rest:
        if character in _HAN_PLACES:
            total += (digit or 1) * _HAN_PLACES[character]
            digit, place = 0, _HAN_PLACES[character] // 10
        else:
            # A last digit has the next place, as in 一百五, unless 零 comes between.
            digit, place = _HAN_DIGITS[character], place if _HAN_DIGITS[character] else 1
    return total + digit * place
