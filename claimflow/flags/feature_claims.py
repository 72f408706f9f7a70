"""What a text says that a version brought."""

import re
from collections.abc import Iterator

from claimflow.flags.cues import CUES
from claimflow.flags.versions import ProductVersion
from claimflow.text.sentences import phrase_after, phrase_before

_REMARK = re.compile(r"[ *`_]*(?:版本?|release)? *(?:\([^()]{0,40}\))? *(?:[中里起才刚]|开始)* *")
_LINKING_WORDS = re.compile(
    r"(?: (?:is|are|was|were|only|just|first|brand|which)){0,4}[ ,，(-]{0,4}$"
)
_END_OF_SUBJECT = re.compile(r" (?:is|are|was|were|has|have) |(?:功能|特性)\s*$")
_DETERMINERS = re.compile(r"(?i)^(?:(?:the|an?|its|new|\S+'s)\s+)+")
_REACH = 80


def feature_brought(text: str, named: ProductVersion) -> str | None:
    """The feature that a version is said to bring, or None. Empty if it is only called `it`."""
    names = [_trimmed(words) for words in _phrases(text, named)]
    proper = (
        name for name in names if name and not CUES.pattern("feature.pronoun").fullmatch(name)
    )
    return next(proper, "") if names else None


def _phrases(text: str, named: ProductVersion) -> Iterator[str]:
    """The phrases beside a version that may name a feature F that it brought.

    The forms are `X 1.5 adds F`, `F is new in X 1.5`, `New in X 1.5: F` and `F 是 X 1.5 新增的`.
    """
    before = text[max(0, named.start - 2 * _REACH) : named.start].rstrip(" *`_")
    remark = _REMARK.match(text, named.end)
    rest = remark.end() if remark else named.end
    if verb := CUES.pattern("version.introduces").match(text, rest):
        if CUES.precedes("version.first_in", before):
            yield _before(before[:-1])
        yield _after(text, verb.end())
    for lead in CUES.pattern("version.introduced_in").finditer(before):
        if lead.end() == len(before):
            yield _before(before[: lead.start()])
            if text[rest : rest + 1] == ":":
                yield _after(text, rest + 1)


def _after(text: str, position: int) -> str:
    return CUES.pattern("feature.end").split(phrase_after(text, position, _REACH))[0]


def _before(text: str) -> str:
    text = _LINKING_WORDS.sub("", text)
    subject = phrase_before(text, len(text), _REACH).rpartition(":")[2]
    return _END_OF_SUBJECT.split(subject)[0]


def _trimmed(words: str) -> str:
    return _DETERMINERS.sub("", words.strip(' *`_"“”「」-•#>的'))
