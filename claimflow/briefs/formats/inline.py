"""Markdown's inline markup, removed so that each character keeps its place in the file."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from claimflow.briefs.text import Link, Text, TextBuilder
from claimflow.text.html import INVISIBLE, STRUCK
from claimflow.text.spans import Span

_TAGS = (
    "a|abbr|article|b|big|blockquote|br|center|code|del|details|div|em|font|h[1-6]|hr|i|img|ins|kbd|li"
    "|mark|ol|p|s|section|small|span|strike|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul"
)
_TARGET = r"(?:[^()\s]|\([^()\s]{0,200}\)){0,2000}+"
_TOKENS = {
    "escape": r"\\[\\`*_{}\[\]()#+.!|~<>$-]",
    "hidden": rf"!\[[^\[\]]{{0,500}}\]\({_TARGET}[^()]{{0,200}}\)"
    r"|!\[\[[^\[\]]{1,500}\]\]|%%(?:(?!%%).){1,2000}%%|(?<= )\^[a-z0-9]{6}$|data:[a-z]+/[!-;=?-~]++"
    r"|==(?=[^\s=])(?<!\w==)|(?<=[^\s=])==(?!\w)"
    r"|<!--(?:(?!<!--).){0,2000}?-->|<button\b[^<]{0,4000}</button>|```[^`]{1,4000}```"
    f"|{INVISIBLE.pattern}",
    "address": r"https?://(?:[^\s<>\[\]()*`\\\u2e80-\uffff]|\([\w-]{1,80}\))++",
    "link_start": r"\[",
    "link_end": rf"\]\(<?(?P<target>{_TARGET})(?: \"[^\"]{{0,300}}\")?\)",
    "bracket_end": r"\]",
    "tag": rf"(?!(?<=`)<[^<>]{{1,20}}>`)<(?P<closing>/?)(?P<name>{_TAGS})(?:\s[^<>]{{0,2000}})?/?>",
    "entity": r"&(?:[a-z]{2,8}|#[0-9]{1,7}|#x[0-9a-f]{1,6});",
    "strong": r"\*\*|(?<!\w)__|__(?!\w)",
    "slant": r"(?<![\w*])[*_](?=[^\s*_][^*_]{0,500}(?<=\S)[*_](?![a-z0-9]))",
    "star": r"(?<=\S)[*_](?![a-z0-9])",
    "strike": "~~",
    "tick": "`",
}
_OPENING = r"[\\!%^=<`\[\]&*_~\u200b-\u200f\u2060\ufeff\xad]|data:|http"
_EITHER = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _TOKENS.items())
_TOKEN = re.compile(f"(?={_OPENING})(?:{_EITHER})", re.IGNORECASE)
HREF = re.compile(r"""href\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
_RANGE = re.compile(r"(?<=\d)~~\d")
_WIDE = re.compile(r"[\u2e80-\uffff]")


class Stretch(NamedTuple):
    """Part of a line of the file, from column `start`."""

    line: int
    start: int
    written: str


def read_inline(stretches: Iterable[Stretch]) -> Text:
    parser = _InlineParser()
    for stretch in stretches:
        parser.read(stretch)
    return parser.finish()


class _InlineParser:
    def __init__(self) -> None:
        self.out = TextBuilder()
        self.brackets: list[tuple[int, int]] = []
        self.anchor: Link | None = None
        self.open: dict[str, int] = {}

    def read(self, stretch: Stretch) -> None:
        line, start, written = stretch
        if self.out.parts and not (_WIDE.match(self.out.parts[-1][-1]) and _WIDE.match(written)):
            self.out.add(" ", line, start)
        position = 0
        tokens = list(_TOKEN.finditer(written))
        linked = self._link_starts(tokens)
        for token in tokens:
            self.out.add(written[position : token.start()], line, start + position)
            if token.start() in linked:
                self.brackets.append((self.out.length, line))
            else:
                self._take(token, line, start)
            position = token.end()
        self.out.add(written[position:].rstrip(), line, start + position)

    def finish(self) -> Text:
        return self.out.build()

    @staticmethod
    def _link_starts(tokens: list[re.Match[str]]) -> set[int]:
        """The opening brackets that turn out to belong to links, and so are not shown."""
        starts, opened = set(), []
        for token in tokens:
            if token.lastgroup == "link_start":
                opened.append(token.start())
            elif token.lastgroup in ("link_end", "bracket_end") and opened:
                start = opened.pop()
                if token.lastgroup == "link_end":
                    starts.add(start)
        return starts

    def _take(self, token: re.Match[str], line: int, offset: int) -> None:
        start, end = offset + token.start(), offset + token.end()
        match token.lastgroup:
            case "escape":
                self.out.add(token[0][1], line, start, end)
            case "entity":
                self.out.add(html.unescape(token[0]), line, start, end)
            case "link_end":
                first = self.brackets.pop()[0] if self.brackets else self.out.length
                column = offset + token.start("target")
                address = token["target"].rstrip(">")
                self.out.links.append(Link(first, self.out.length, address, line, column))
            case "tag":
                self._tag(token, line, start)
            case "strong":
                self._toggle("strong", self.out.strong)
            case "strike" if "struck" not in self.open and _RANGE.match(
                token.string, token.start()
            ):
                self.out.add("~", line, start, end)
            case "strike":
                self._toggle("struck", self.out.struck)
            case "slant" | "star" if token.lastgroup == "slant" or "slant" in self.open:
                self._toggle("slant", self.out.slanted)
            case "hidden" | "tick":
                pass
            case _:
                self.out.add(token[0], line, start)

    def _tag(self, token: re.Match[str], line: int, start: int) -> None:
        name = token["name"].lower()
        if name in ("br", "li", "p", "tr", "div"):
            self.out.add("\n", line, start, start + len(token[0]))
        elif name in ("td", "th") or (name == "span" and token["closing"] and self._in_word()):
            self.out.add(" ", line, start, start + len(token[0]))
        elif name == "sup":
            (self.out.end_superscript if token["closing"] else self.out.start_superscript)()
        elif name in ("b", "strong"):
            self._toggle("strong", self.out.strong)
        elif name in STRUCK and bool(token["closing"]) == ("struck" in self.open):
            self._toggle("struck", self.out.struck)
        elif name == "a" and token["closing"] and self.anchor:
            self.out.links.append(self.anchor._replace(end=self.out.length))
            self.anchor = None
        elif name == "a" and (href := HREF.search(token[0])):
            self.anchor = Link(self.out.length, 0, href[1], line, start + href.start(1))

    def _in_word(self) -> bool:
        return bool(self.out.parts) and self.out.parts[-1][-1].isalpha()

    def _toggle(self, style: str, spans: list[Span]) -> None:
        if style in self.open:
            spans.append((self.open.pop(style), self.out.length))
        else:
            self.open[style] = self.out.length
