"""Words that point to a numbered part of the brief, such as `item 3` or `第二条`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.headings import ordinal
from claimflow.quantities.numerals import HAN_ORDINAL

_NUMBER = r"([0-9]{1,2})(?![0-9%×]|\.[0-9]|\s?[条篇个项])"
_POINTER = re.compile(
    rf"(?<!§){CUES.source('nouns.items', 'nouns.papers', 'other_parts')}"
    rf"\s?#?{_NUMBER}(?:(?<=s \d) and {_NUMBER})?"
    rf"|第\s?([0-9]{{1,2}}|{HAN_ORDINAL})\s?[条篇项则行]",
    re.IGNORECASE,
)


class Pointer(NamedTuple):
    start: int
    end: int
    number: int
    is_to_an_item: bool
    """False for such as `row 3`, which need not be the third item."""


def pointers(folded: str) -> Iterator[Pointer]:
    for match in _POINTER.finditer(folded):
        is_to_an_item = not CUES.says("other_parts", match[0])
        for number in filter(None, match.groups()):
            yield Pointer(*match.span(), ordinal(number), is_to_an_item)
