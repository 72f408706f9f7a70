"""Whether a brief presents a statement as a finding of its source."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from claimflow.records import Assertion
from claimflow.text.folding import fold


def is_finding(statement: Assertion) -> bool:
    """By its sentence, the label before it included, or by the nearest heading or lead-in."""
    return any(_cue().search(fold(text)) for text in (statement.sentence, *statement.context[:1]))


@cache
def _cue() -> re.Pattern[str]:
    words = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))["findings"]
    spelled = (rf"\b{word}\b" if word.isascii() else word for word in words)
    return re.compile("|".join(spelled), re.IGNORECASE | re.ASCII)
