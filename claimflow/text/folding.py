"""One spelling for each character, and text without its markup, with offsets kept."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_LOOKALIKES = {
    "-": "−‐‑‒–﹣",
    "~": "∼〜",
    "×": "✕✖⨯",
    "→": "➔➜⟶⇒",
    "μ": "µ",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "/": "⁄",
    "'": "’",
    " ": "\n\r\t\u200b\ufeff",
}
_COMPATIBILITY_BLOCKS = (range(0xFF01, 0xFFE7), range(0x2000, 0x200B), (0xA0, 0x202F, 0x3000))
_FULL_WIDTH_THOUSANDS = re.compile("，(?<=[０-９]，)(?=[０-９]{3}(?![０-９]))")

TEX_SYMBOLS = {
    "times": "×",
    "texttimes": "×",
    "sim": "~",
    "textasciitilde": "~",
    "approx": "≈",
    "simeq": "≈",
    "pm": "±",
    "mu": "μ",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "textless": "<",
    "textgreater": ">",
    "to": "→",
    "rightarrow": "→",
    "uparrow": "↑",
    "downarrow": "↓",
    "percent": "%",
}
_MARKUP = re.compile(
    r"""
      \\(?P<command>[A-Za-z]+)
    | \\(?P<escaped>[%$&_\#])
    | (?P<space>\\[,;:\ ]|(?<=[A-Za-z]{2})~|(?<=\d)~(?=[A-Za-z]))
    | (?P<times>(?<=\d)\*(?=[\dA-Z]))
    | \\[!()\[\]] | [${}`] | \*+ | __+ | ~~
    """,
    re.VERBOSE,
)
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}m")
_MAY_BE_MARKUP = re.compile(r"[\\~${}`*_]")
DOLLARS = re.compile(
    r"""
      \\\$
    | \$(?:[^$\\]|\\.){0,80}?[\\^_{=](?:[^$\\]|\\.){0,80}(?<![ ~(])\$  # a formula with commands
    | \$[^$a-z\u4e00-\u9fff]{1,40}[a-z]?\$(?!\d)                    # a bare formula
    | (?P<price>\$)(?=\d)
    """,
    re.VERBOSE,
)


@cache
def _table(kept: str) -> list[int | str]:
    """The `str.translate` table that folds all but the `kept` characters.

    It is a list by code point: with a dictionary, each character that stays costs an exception.
    """
    table = {}
    characters = files("opencc") / "dictionary" / "TSCharacters.txt"
    for line in characters.read_text(encoding="utf-8").splitlines():
        traditional, simplified, *_ = line.split()
        table[ord(traditional)] = simplified
    for block in _COMPATIBILITY_BLOCKS:
        for code in block:
            if len(plain := unicodedata.normalize("NFKC", chr(code))) == 1:
                table[code] = plain
    table.update({ord(odd): plain for plain, odds in _LOOKALIKES.items() for odd in odds})
    by_code: list[int | str] = list(range(max(table) + 1))
    for code, plain in table.items():
        by_code[code] = code if chr(code) in kept else plain
    return by_code


def fold(text: str) -> str:
    """The text at the same length, with ASCII for odd forms and Simplified for Traditional."""
    # A narrow comma would join the numbers of a Chinese list into one: 1，200.
    return _FULL_WIDTH_THOUSANDS.sub(",", text).translate(_table(kept="，"))


def fold_text(text: str) -> str:
    """The text folded as by `fold`, but with one kind of comma, and line breaks and tabs kept."""
    return text.translate(_table(kept="\n\t"))


class PlainText(NamedTuple):
    """Folded text without LaTeX and emphasis. Character i stood at `starts[i]:ends[i]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.starts[start], self.ends[end - 1]


def strip_markup(text: str) -> PlainText:
    folded = fold(text)
    if not _MAY_BE_MARKUP.search(folded):
        return PlainText(folded, range(len(folded)), range(1, len(folded) + 1))
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []

    def keep(start: int, end: int) -> None:
        pieces.append(folded[start:end])
        starts.extend(range(start, end))
        ends.extend(range(start + 1, end + 1))

    prices = {match.start() for match in DOLLARS.finditer(folded) if match["price"]}
    position = 0
    for match in _MARKUP.finditer(folded):
        keep(position, match.start())
        if symbol := "$" if match.start() in prices else _symbol(match):
            pieces.append(symbol)
            starts.append(match.start())
            ends.append(match.end())
        position = match.end()
    keep(position, len(folded))
    return PlainText("".join(pieces), starts, ends)


def _symbol(markup: re.Match[str]) -> str:
    if markup["command"]:
        return TEX_SYMBOLS.get(markup["command"], "")
    if markup["times"]:
        return "×"
    return " " if markup["space"] else markup["escaped"] or ""
