"""Find the amounts of a plain text, and pass over digits that are names, dates or labels."""

import re
from collections.abc import Iterator
from dataclasses import replace

from claimflow.cues import Cues
from claimflow.identifiers import AFTER_SCHEME, LIKE_AN_ID
from claimflow.quantities import idioms
from claimflow.quantities.numerals import ENGLISH, read_numeral
from claimflow.quantities.quantity import RELATIVE, Amount, Direction
from claimflow.quantities.units import (
    CLASSIFIER,
    CURRENCIES,
    Unit,
    read_multiplier,
    read_unit,
    size_of,
)

_CONDITIONS = Cues("conditions")
_NOT_QUANTITIES = {
    "address": rf"(?:https?://|www\.){AFTER_SCHEME}",
    "arxiv_id": LIKE_AN_ID,
    "date": r"(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?[\w-]{0,80}|(?:19|20)\d\d-[01]\d(?!\d)"
    r"|\d{4} ?年|\d\d? ?月(?: ?\d\d? ?[日号])?",
    "time_of_day": r"\d\d?:\d\d?(?::\d\d)?(?![\d.])",
    "version": r"\d{1,4}(?:\.\d{1,4}){2,}",
    "card": r"\d{1,6}(?:-\d{1,6}){2,}",
    "years": r"(?:19|20)\d\d ?[-~至] ?20\d\d(?![\d.])",
    "label": r"[§#第] ?[\d.一二三四五六七八九十]+(?:,\d{3})*|[图表] ?\d\d?(?![\d.%x×倍])",
    "marker": r"\(\d\)|\[\d{1,3}(?:[,-] ?\d{1,3})*\]|^ ?\d\d?[.)、](?!\d)|(?<=[ :;，])\d\)"
    r"|(?:(?<=[:;。])|(?<=[:;.] ))\d\.(?!\d)",
    "shape": r"\d{1,5}(?:[x×]| [x×] )\d{1,5}(?![\d^⁻⁰¹²³⁴⁵⁶⁷⁸⁹]|\.\d)[A-Za-z]?",
    "ascend": r"(?:[昇升]腾|Ascend) ?\d{3}[A-DP]\d?",
    "serial": r"0\d(?![\d.,%])",
    "error": r"(?:±|\+/-) ?[\d.]+",
}
_NAME = r"[A-Za-z]\w*+(?:[-.@_^](?![\d.]{1,9} ?[%×倍]|[\d.]{1,9}x\b)\w++)*+"
_SIGNS_OF_MONEY = "".join(CURRENCIES)
_CANDIDATE = re.compile(
    rf"""(?P<skip>{"|".join(_NOT_QUANTITIES.values())})"""
    rf"|(?P<amount>[{_SIGNS_OF_MONEY}×]?\d|\.(?<![\w.)%]\.)\d|[一二两三四五六七八九十百千{idioms.FIRST_CHARACTERS}]"
    rf"|(?i:{ENGLISH}|{idioms.FIRST_WORDS})(?:fold)?\b)|{_NAME}",
    re.ASCII,
)
_MAY_HOLD_AMOUNT = re.compile(
    rf"[\d一二两三四五六七八九十百千{idioms.FIRST_CHARACTERS}]|\b(?:{ENGLISH}|{idioms.TELLING_WORDS})"
)
_REST_OF_WORD = re.compile(r"\w*+(?:\.\d++)*+", re.ASCII)
_LAST_WORD = re.compile(r"(?<![A-Za-z])([A-Za-z]+)\.? $")
_CARDS = "|".join(sorted(_CONDITIONS.words("name.gpu")))
_DEVICE = re.compile(
    rf" ?[x×] ?(?=(?i:{_CARDS})|{'|'.join(sorted(_CONDITIONS.words('name.device')))})"
)
_CARD_NUMBERS = Cues("names").words("rtx")
_RUNS_ON = re.compile(r"(?<=[ -~])(?!token)[A-Za-z0-9]")
_BARE = Unit("number", 1, "")
_CLASSIFIER = re.compile(f"{CLASSIFIER}|[万亿]")
# Not every classifier makes a count of a year or a card: 2024 款 and 4090 卡 are none.
_COUNTED = re.compile(
    r" (?!and|to|in|on|with|by|for|benchmark|dataset|card|hardware)[a-z]| ?[个条张步次块篇道]"
)
_FACTOR_OF = re.compile(r"factors? of (?:[a-z]+ ){0,2}[~≈]?$")
_RANGE = re.compile(r"( ?(?:-{1,3}|—|~|至|到) ?|[- ]to[- ]| and )\+?")
_FROM = re.compile(r"(?:(?<!ranging )(?<!range )(?<!ranges )\bfrom|从|由)[^,，。;\d]{0,12}$", re.I)
_BETWEEN = re.compile(r"between [~≈]?$", re.IGNORECASE)
_SHARES_UNIT = re.compile(
    r" ?(?:/|、|和|与|→|->|,|,? and|to|vs\.?|[\u4e00-\u9fff]{0,3}[至到]) ?", re.IGNORECASE
)
_VERSUS = re.compile(r",? \(?(?:vs\.?|versus) ")
_SIGNS: dict[str, Direction] = {"+": "up", "↑": "up", "-": "down", "↓": "down"}
# Everyday words that are spelled like an amount.
_HAN_WORDS = ("十分", "一分", "二分", "一位", "一周", "一天", "一年", "百万", "千万")
_MINUTE = 60
_MINUTES_AND_SECONDS = re.compile(r"分 ?\d\d? ?秒")
_LOOK_BACK = 30


def find_amounts(text: str, numbered: frozenset[str]) -> list[Amount]:
    """The amounts of a text. A number after a `numbered` word, such as `Llama`, is in a name."""
    amounts = list(_scan(text, numbered)) if _MAY_HOLD_AMOUNT.search(text.lower()) else []
    for index in range(len(amounts) - 2, -1, -1):
        first, second = amounts[index : index + 2]
        if _SHARES_UNIT.fullmatch(text, first.end, second.start):
            listed = text[first.end] == "," and (first.step < 1) != (second.step < second.scale)
            listed |= text[first.end] == "," and text.endswith("=", 0, first.start)
            listed |= first.is_count and _CONDITIONS.precedes("never_measured", text, first.start)
            amounts[index] = first if listed else _with_unit_of(first, second)
        if _VERSUS.fullmatch(text, first.end, second.start) and first.unit:
            amounts[index + 1] = _with_unit_of(second, first)
    return amounts


def _scan(text: str, numbered: frozenset[str]) -> Iterator[Amount]:
    position = 0
    while match := _CANDIDATE.search(text, position):
        start, position = match.span()
        if not match["amount"]:
            continue
        amount = idioms.read_idiom(text, start) or _with_rest(text, _read_range(text, start))
        if amount and _is_quantity(text, amount, numbered):
            position = amount.end
            yield _with_sign(text, amount)
        elif text[start].isascii() and (rest := _REST_OF_WORD.match(text, position)):
            position = rest.end()


def _before(text: str, position: int) -> str:
    return text[max(0, position - _LOOK_BACK) : position]


def _read_single(text: str, start: int) -> Amount | None:
    prefix = text[start : start + 1]
    unit = Unit("ratio" if prefix == "×" else CURRENCIES.get(prefix, "number"), 1, prefix)
    if unit.dimension == "number":
        unit = _BARE
    numeral = read_numeral(text, start + len(unit.name))
    if not numeral:
        return None
    end, multiplier = numeral.end, 1.0
    if numeral.step == 1 and (device := _DEVICE.match(text, end)):
        end += len(device[0].rstrip())
    else:
        if not read_unit(text, end):
            multiplier, end = read_multiplier(text, end) or (1, end)
        if found := _read_measure(text, start, end):
            unit, end = found
        elif _RUNS_ON.match(text, end):
            return None
    scale = multiplier * unit.size
    return Amount(
        start=start,
        end=end,
        value=numeral.value * scale,
        high=numeral.value * scale,
        step=numeral.step * scale,
        scale=scale,
        dimension=unit.dimension,
        unit=unit.name,
        spelled=numeral.spelled,
    )


def _read_measure(text: str, start: int, end: int) -> tuple[Unit, int] | None:
    """The unit after the number at `start:end`, or one that the words before it give."""
    or_more = text[end : end + 1] in ("+", "多", "余")
    if found := read_unit(text, end + or_more, _before(text, start)):
        return found
    if _FACTOR_OF.search(_before(text, start)):
        return Unit("ratio", 1, "×"), end
    return None


def _read_range(text: str, start: int) -> Amount | None:
    first = _read_single(text, start)
    link = first and _RANGE.match(text, first.end)
    second = link and _read_single(text, link.end())
    if not (first and link and second):
        return first
    if first.unit and not second.unit and text[start] in CURRENCIES:
        second = replace(second, dimension=first.dimension, unit=first.unit)
    lacks_scale = text[start] in CURRENCIES and first.value * second.scale < second.value
    low = _with_unit_of(replace(first, unit="") if lacks_scale else first, second)
    before = _before(text, start)
    if low.dimension != second.dimension or low.value >= second.value:
        return first
    if link[1] == " and " and not _BETWEEN.search(before):
        return first
    if link[1].strip() in ("to", "至", "到") and _FROM.search(before):
        return first
    return replace(low, end=second.end, high=second.value, step=min(low.step, second.step))


def _with_rest(text: str, first: Amount | None) -> Amount | None:
    """A duration with the smaller part that follows it, as in `1 hour 30 minutes`."""
    if first and _MINUTES_AND_SECONDS.match(text, first.end - 1):  # alone, 分 is a score's points
        first = first.in_unit("time", "min", _MINUTE)
    if not first or first.dimension != "time" or first.is_range or first.step < _MINUTE:
        return first
    gap = next(gap for gap in (" and ", " ", "") if text.startswith(gap, first.end))
    rest = _with_rest(text, _read_single(text, first.end + len(gap)))
    if not rest or rest.dimension != "time" or not 1 <= rest.value < first.scale:
        return first
    total = first.value + rest.value
    return replace(rest, start=first.start, value=total, high=total)


def _with_unit_of(bare: Amount, other: Amount) -> Amount:
    """`bare` with the unit or multiplier that it shares with `other`: `80 and 150 ms`, `1-3B`."""
    if bare.unit or bare.spelled != other.spelled:
        return bare
    if bare.scale != 1:
        is_apart = other.dimension in (*RELATIVE, "bytes")
        return bare if is_apart else bare.in_unit(other.dimension, other.unit, 1)
    if not other.unit and bare.value * other.scale > other.value:
        return bare
    # In `800 to 1.2k tok/s`, the first is nearer to the second without the `k`.
    size, written = size_of(other.unit), other.value / other.scale
    is_whole = bare.value**2 > written**2 * other.scale / size
    return bare.in_unit(other.dimension, other.unit, size if is_whole else other.scale)


def _is_quantity(text: str, amount: Amount, numbered: frozenset[str]) -> bool:
    written = text[amount.start : amount.end]
    if amount.spelled and not written.isascii() and not amount.fraction:
        is_vague = written[0] in "十百千" and text.endswith(("数", "几"), 0, amount.start)
        if written in _HAN_WORDS or is_vague:
            return False
        counted = amount.scale > 1 or _CLASSIFIER.match(text, amount.end)
        return bool(amount.unit or (counted and amount.value > 1))
    word = _LAST_WORD.search(_before(text, amount.start))
    is_numbered = bool(word and word[1][0].isupper() and word[1].lower() in numbered)
    if amount.unit or amount.scale != 1:
        return bool(amount.unit) or not (is_numbered and amount.is_range)
    if amount.spelled:
        return amount.value > 1
    if is_numbered:
        return False
    if written in _CARD_NUMBERS:
        is_one_thing = bool(word and word[1].lower() in ("a", "one", "single"))
        return not is_one_thing and bool(_COUNTED.match(text, amount.end))
    # Alone, as in a cell, it is as likely a result. Its header will tell.
    is_year = amount.may_be_year and written != text
    follows_name = bool(word and not word[1].islower())
    return not is_year or (not follows_name and bool(_COUNTED.match(text, amount.end)))


def _with_sign(text: str, amount: Amount) -> Amount:
    start = amount.start
    sign, earlier = text[max(0, start - 1) : start], text[max(0, start - 2) : max(0, start - 1)]
    is_hyphen = (
        sign == "-" and earlier.isalpha() and (earlier.isascii() or amount.dimension == "ratio")
    )
    if sign in _SIGNS and not (is_hyphen or earlier.isdigit() or earlier in ("-", "%", "×")):
        return replace(amount, start=start - 1, direction=_SIGNS[sign])
    return amount
