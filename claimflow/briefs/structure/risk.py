"""The level of risk with which an author rates a doubt."""

import re
from typing import cast

from claimflow.cues import Cues
from claimflow.model import Risk

_CUES = Cues("risk")
_LEVELS = cast("list[Risk]", list(_CUES.table("levels")))
ANY_RATING = _CUES.pattern("labels", "priorities")
RISK_LABEL = re.compile(rf"{_CUES.source('labels')}(?![\u4e00-\u9fff]{{2}}| [a-z]+ [a-z])", re.I)
"""A label that opens no phrase, as the words of `high risk users of it` and 风险传播 do."""
_FILLER = " *_`:=-—为是"


def risk_in(folded: str, label: re.Pattern[str]) -> Risk | None:
    """The level that stands beside a label, as in `Risk: low` or 高风险."""
    for word in label.finditer(folded):
        after = folded[word.end() : word.end() + 30].lstrip(_FILLER).removeprefix("is ")
        before = folded[max(0, word.start() - 20) : word.start()].rstrip(" -")
        following = [risk for risk in _LEVELS if _CUES.pattern(f"levels.{risk}").match(after)]
        if found := following or [r for r in _LEVELS if _CUES.precedes(f"levels.{r}", before)]:
            return found[0]
    return None


def risk_alone(tags: list[str]) -> Risk | None:
    """The level that is all of a tag or a cell."""
    return next(
        (r for r in _LEVELS if any(map(_CUES.pattern(f"levels.{r}").fullmatch, tags))), None
    )
