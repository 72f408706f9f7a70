"""What a price or an energy is for, as in `$3 per million tokens` or `每小时 2 美元`."""

import re

from claimflow.quantities.numerals import read_numeral
from claimflow.quantities.quantity import Amount
from claimflow.quantities.units import CURRENCIES, read_multiplier, read_unit

_DIVIDED = {*CURRENCIES.values(), "energy"}
_AFTER = re.compile(r" ?(?:/|per |每) ?")
_BEFORE = re.compile(r"每 ?([^每,，。;；/]{1,20})$")
_THEN_PER = re.compile(r"[^,，。;.\d]{0,12}(?:/|per |每)")
_LOTS = (1e3, 1e4, 1e6, 1e9)
_REACH = 24


def divisor_of(text: str, amount: Amount) -> tuple[str, float] | None:
    """The dimension and size of an amount's divisor. None unless it has one, a period or a lot."""
    if amount.dimension not in _DIVIDED:
        return None
    if after := _AFTER.match(text, amount.end):
        words = text[after.end() : after.end() + _REACH]
    elif before := _BEFORE.search(text, max(0, amount.start - _REACH), amount.start):
        words = before[1]
    else:
        return None
    return None if _THEN_PER.match(words) else _size(words)


def _size(words: str) -> tuple[str, float] | None:
    numeral = read_numeral(words)
    count, at = (numeral.value, numeral.end) if numeral else (1, 0)
    period = read_unit(words, at)
    if period and period[0].dimension == "time":
        return "time", count * period[0].size
    multiplier = read_multiplier(re.sub(r"(?i)tok", " tok", words, count=1), at)
    count *= multiplier[0] if multiplier else 1
    return ("number", count) if count in _LOTS else None
