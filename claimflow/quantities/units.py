"""Units and multipliers, each with its size in the base unit of its dimension."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_PERIODS: dict[float, str] = {
    1: "/s|/sec|/second|per second|a second|/ s|/秒|每秒",
    1e3: "/ms|per ms|per millisecond|/毫秒|每毫秒",
    1 / 60: "/min|/minute|per minute|a minute|/分钟|每分钟",
    1 / 3600: "/h|/hour|per hour|an hour|/小时|每小时",
}
_COUNTED = {
    "token_rate": "token|tokens|tok|toks|output tok|output tokens|词元",
    "request_rate": "req|request|requests|queries|请求|查询",
    "frame_rate": "frames|帧",
}
"""What each rate counts. Any of these makes a unit with any period, after it or before."""


def _per_second(*sizes: str) -> str:
    periods = (f" {one}" if one[0].islower() else one for one in _PERIODS[1].split("|"))
    return "|".join(size + period for period in periods for size in sizes)


# dimension -> size -> spellings. Spellings of three letters or more match in any case.
_UNITS: dict[str, dict[float, str]] = {
    "ratio": {1: "×|x|X|倍|times|fold|x times"},
    "percent": {1: "%|percent|per cent|pct"},
    "points": {
        1: "pp|p.p.|%p|pt|pts|point|points|percentage point|percentage points|percentage-point"
        "|percent points|% point|% points|absolute points|absolute percentage points"
        "|个百分点|百分点|个点|分"
    },
    "time": {
        1e-9: "ns|nanoseconds|纳秒",
        1e-6: "μs|us|microsecond|microseconds|微秒",
        1e-3: "ms|msec|millisecond|milliseconds|毫秒",
        1: "s|sec|secs|second|seconds|秒|秒钟",
        60: "min|mins|minute|minutes|分钟",
        3600: "h|hr|hrs|hour|hours|小时|个小时|GPU hours|GPU-hours|GPU hour|GPU-hour|GPU小时"
        "|GPU 小时|个GPU小时|个 GPU 小时|卡时",
        86400: "day|days|天|GPU days|GPU-days",
        604800: "week|weeks|周",
        2629800: "month|months|个月",
        31557600: "year|years|年",
    },
    "bytes": {
        1: "byte|bytes|字节",
        1e3: "KB|kB|KiB|kilobytes",
        1e6: "MB|MBs|MiB|megabytes",
        1e9: "GB|GBs|GiB|gigabytes",
        1e12: "TB|TiB|terabytes",
        1e15: "PB|PiB|petabytes",
    },
    "bits": {1: "bit|bits|bpw|比特|位"},
    "bandwidth": {
        1e3: _per_second("KB"),
        1e6: _per_second("MB", "MiB") + "|MBps",
        1e9: _per_second("GB", "GiB") + "|GBps",
        1e12: _per_second("TB"),
        1e3 / 8: "kbps|Kb/s",
        1e6 / 8: "Mbps|mbps|Mb/s|Mbit/s",
        1e9 / 8: "Gbps|gbps|Gb/s|Gbit/s",
    },
    "token_rate": {1: "token/s|t/s|t/sec|tps", 1 / 60: "token/min|tpm"},
    "request_rate": {1: "req/s|qps|rps", 1 / 60: "req/min|rpm|qpm"},
    "frame_rate": {1: "frames/s|fps"},
    "frequency": {1: "Hz", 1e3: "kHz", 1e6: "MHz", 1e9: "GHz"},
    "operations": {
        1e9: "GFLOPS|GOPS|GFLOP/s",
        1e12: "TFLOPS|TOPS|TFLOP/s|TFLOPs/s",
        1e15: "PFLOPS|PFLOP/s",
    },
    "efficiency": {1e9: "GOPS/W|GFLOPS/W", 1e12: "TOPS/W|TFLOPS/W"},
    "token_efficiency": {1: "tokens/J|tok/J|tokens per joule|tokens/s/W|tok/s/W|tokens per watt"},
    "energy": {
        1e-12: "pJ",
        1e-9: "nJ",
        1e-6: "μJ|uJ",
        1e-3: "mJ|毫焦",
        1: "J|joules|焦耳|焦",
        1e3: "kJ|千焦",
        3.6: "mWh",
        3600: "Wh|瓦时",
        3.6e6: "kWh|千瓦时",
        3.6e9: "MWh",
        3.6e12: "GWh",
    },
    "power": {1e-6: "μW|uW", 1e-3: "mW|毫瓦", 1: "W|watt|watts|瓦", 1e3: "kW|千瓦", 1e6: "MW|兆瓦"},
    "length": {1e-9: "nm|纳米", 1e-3: "mm|毫米", 1e-2: "cm|厘米"},
    "area": {1: "mm2|mm^2|mm²|平方毫米"},
    "decibels": {1: "dB|分贝"},
    "money": {1: "USD|dollar|dollars|美元|美金", 0.01: "cents|美分"},
    "yuan": {1: "RMB|CNY|yuan|元"},
    "euros": {1: "EUR|euro|euros|欧元"},
    "pounds": {1: "GBP|英镑"},
}
CURRENCIES = {"$": "money", "¥": "yuan", "€": "euros", "£": "pounds"}
METRIC_OF = {
    **dict.fromkeys(("token_rate", "request_rate", "frame_rate"), "throughput"),
    **dict.fromkeys(("efficiency", "token_efficiency"), "energy_efficiency"),
    "time": "latency",
    **dict.fromkeys(CURRENCIES.values(), "cost"),
}
"""The broad metric that a dimension tells without any word for it."""
_MULTIPLIERS: dict[float, str] = {
    1e2: "hundred",
    1e3: "k|K|thousand|千",
    1e4: "万",
    1e6: "M|million|百万",
    1e7: "千万",
    1e8: "亿",
    1e9: "B|b|bn|G|billion|十亿",
    1e11: "千亿",
    1e12: "T|trillion|万亿",
}
CLASSIFIER = "[个种项条款类张块台步层轮次组份篇名家卡路]"
"""The pattern of the character that stands between a Chinese count and its noun."""
_CASED = 2
"""A spelling of no more letters than this must have its case: `mW` is not `MW`."""
# Words that begin like a Chinese unit.
_NOT_A_UNIT = (
    "(?!元素|元组|位置|位于|(?<=[Kk千万])位|位(?:作者|用户|专家|学者|参与|受试|研究|开发)"
    "|周期|焦点|天然|年[均节省度]|分[别之辨析位类布数片层组块割支配])"
)


class Unit(NamedTuple):
    dimension: str
    size: float
    name: str


def _pattern(spellings: Iterable[str]) -> re.Pattern[str]:
    def one(spelling: str) -> str:
        body = f"(?ai:{re.escape(spelling)})" if spelling[_CASED:] else re.escape(spelling)
        return body + (
            "(?![A-Za-z0-9])" if spelling[-1].isascii() and spelling[-1].isalpha() else ""
        )

    options = "|".join(map(one, sorted(spellings, key=len, reverse=True)))
    return re.compile(rf"(?: {{1,2}}|-)?{_NOT_A_UNIT}({options})")


_LISTED = {
    spelling: Unit(dimension, size, spellings.partition("|")[0])
    for dimension, sizes in _UNITS.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split("|")
}
# In another case, of two such as `GB/s` and `Gb/s`, the first that is listed is meant.
_BY_SPELLING = {spelling.lower(): unit for spelling, unit in reversed(_LISTED.items())} | _LISTED
_SIZES = {word: size for size, words in _MULTIPLIERS.items() for word in words.split("|")}
_UNIT = _pattern(_LISTED)
_MULTIPLIER = _pattern(_SIZES)
_RATE_OF = {thing: rate for rate, things in _COUNTED.items() for thing in things.split("|")}
_PER = {period: size for size, periods in _PERIODS.items() for period in periods.split("|")}
_THING = re.compile(rf"(?: ?{CLASSIFIER})?{_pattern(_RATE_OF).pattern}")
_PERIOD = _pattern(_PER)
_PERIOD_BEFORE = re.compile(rf"(?=每){_PERIOD.pattern}[^,，。;\d]{{0,12}}(?:[\d,.]+[^\d]{{1,3}})?$")
_RATES = {
    (rate, size): Unit(rate, size, things.partition("|")[0] + periods.partition("|")[0])
    for rate, things in _COUNTED.items()
    for size, periods in _PERIODS.items()
}
_BY_NAME = {unit.name: unit for unit in (*_LISTED.values(), *_RATES.values())}


def read_unit(text: str, position: int = 0, before: str = "") -> tuple[Unit, int] | None:
    """The unit that is written at `position`, and the offset of its end.

    The words `before` the number may give a rate its period, as in 每秒 35 个请求.
    """
    if match := _UNIT.match(text, position):
        return _BY_SPELLING.get(match[1]) or _BY_SPELLING[match[1].lower()], match.end()
    if not (thing := _THING.match(text, position)):
        return None
    after = _PERIOD.match(text, thing.end())
    if not (period := after or _PERIOD_BEFORE.search(before)):
        return None
    return _RATES[_RATE_OF[thing[1].lower()], _PER[period[1].lower()]], (after or thing).end()


def read_multiplier(text: str, position: int) -> tuple[float, int] | None:
    """The size of a word such as `million` at `position`, and the offset of its end."""
    match = _MULTIPLIER.match(text, position)
    return (_SIZES.get(match[1]) or _SIZES[match[1].lower()], match.end()) if match else None


def size_of(name: str) -> float:
    """The size of a unit in its dimension's base unit. A currency, and no unit at all, have 1."""
    return _BY_NAME[name].size if name in _BY_NAME else 1
