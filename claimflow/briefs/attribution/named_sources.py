"""Sources that a brief names without an address: `Acme Labs measured …`, `据 Acme`."""

import re
from collections.abc import Iterator, Sequence

from claimflow.briefs import names
from claimflow.briefs.cues import CUES

_NAME = r"(?<![\w./-])(?P<name>[A-Z][\w.&-]*+(?: [A-Z][\w.&-]*+){0,3})(?: 20[0-9]{2})?"
_CHINESE_NAME = (
    r"(?:^|(?<=[,;。:、( 而但据]))"
    rf"(?P<name>[\u4e00-\u9fff]{{2,8}}?{CUES.source('organisations')})"
)
_REPORTS = (
    rf"(?:'s)?\s?(?:(?!is |are |was |were )[a-z]+ )?(?:的|则|却|也)?(?i:{CUES.source('reports')})"
)
_PATTERNS = (
    re.compile(_NAME + _REPORTS, re.ASCII),
    re.compile(rf"(?i:{CUES.source('according')})\s?(?:the )?{_NAME}", re.ASCII),
    re.compile(_CHINESE_NAME + _REPORTS),
)
_CREDITED = re.compile(
    r"(?<=[0-9%×倍] \()(?P<name>[A-Z][\w&-]*+(?: [A-Z][\w&-]*+)?),? 20[0-9]{2}\)", re.ASCII
)


def find_speakers(folded: str, only_credited: bool) -> list[tuple[int, int, str]]:
    """The span and the name of each, in order.

    Within an item, `X reports` is about the item's source. Only `3× (Acme 2026)` credits another.
    """
    return sorted(set(_speakers(folded, [_CREDITED] if only_credited else _PATTERNS)))


def _speakers(folded: str, patterns: Sequence[re.Pattern[str]]) -> Iterator[tuple[int, int, str]]:
    stop = CUES.words("names.generic", "names.pronouns")
    for pattern in patterns:
        for match in pattern.finditer(folded):
            words = match["name"].rstrip(".").split(" ")
            # In `vs Acme Labs vLLM 45 ms`, the engine is what was measured.
            while (
                words and names.is_common(words[-1]) and (len(words) > 1 or pattern is _PATTERNS[1])
            ):
                words.pop()
            while words and words[0].lower() in stop:
                words.pop(0)
            name = " ".join(words)
            first = name.partition(" ")[0]
            if len(name) > 2 and (
                first.lower() in CUES.words("names.labs") or not names.is_common(first)
            ):
                start = folded.index(name, match.start("name"))
                yield start, start + len(name), name
