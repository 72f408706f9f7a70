"""Units and multipliers, each with its size in the base unit of its dimension."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_PER_SECOND = ("/s", "/sec", "/second", " per second", " a second", " / s", "/秒", "每秒")
_PER_OTHER_PERIOD = {
    1e3: ("/ms", " per ms", " per millisecond", "/毫秒", "每毫秒"),
    1 / 60: ("/min", "/minute", " per minute", " a minute", "/分钟", "每分钟"),
    1 / 3600: ("/h", "/hour", " per hour", " an hour", "/小时", "每小时"),
}


def _rates(*things: str) -> str:
    return "|".join(thing + per for thing in things for per in _PER_SECOND)


def _other_rates(*things: str, a_minute: str) -> dict[float, str]:
    """The spellings of rates per ms, minute and hour, by size. `a_minute` is one such as `tpm`."""
    rates = {
        size: "|".join(thing + per for thing in things for per in periods)
        for size, periods in _PER_OTHER_PERIOD.items()
    }
    return rates | {1 / 60: f"{rates[1 / 60]}|{a_minute}"}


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
        1e3: _rates("KB"),
        1e6: _rates("MB", "MiB") + "|MBps",
        1e9: _rates("GB", "GiB") + "|GBps",
        1e12: _rates("TB"),
        1e3 / 8: "kbps|Kb/s",
        1e6 / 8: "Mbps|mbps|Mb/s|Mbit/s",
        1e9 / 8: "Gbps|gbps|Gb/s|Gbit/s",
    },
    "token_rate": {
        1: _rates(
            "token",
            "tokens",
            "tok",
            "toks",
            "t",
            "output tok",
            "output tokens",
            "词元",
            "个token",
            "个 token",
        )
        + "|tps",
        **_other_rates("tokens", "token", "tok", "词元", "个token", "个 token", a_minute="tpm"),
    },
    "request_rate": {
        1: _rates("req", "request", "requests", "queries", "请求") + "|qps|rps",
        **_other_rates("req", "requests", "queries", "请求", a_minute="rpm"),
    },
    "frame_rate": {1: _rates("frames", "帧") + "|fps"},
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


def read_unit(text: str, position: int = 0) -> tuple[Unit, int] | None:
    """The unit that is written at `position`, and the offset of its end."""
    if not (match := _UNIT.match(text, position)):
        return None
    return _BY_SPELLING.get(match[1]) or _BY_SPELLING[match[1].lower()], match.end()


def read_multiplier(text: str, position: int) -> tuple[float, int] | None:
    """The size of a word such as `million` at `position`, and the offset of its end."""
    match = _MULTIPLIER.match(text, position)
    return (_SIZES.get(match[1]) or _SIZES[match[1].lower()], match.end()) if match else None


def size_of(name: str) -> float:
    """The size of a unit in its dimension's base unit. A currency, and no unit at all, have 1."""
    return _LISTED[name].size if name in _LISTED else 1
