"""Phrases that count things, and the lists that may follow them in a sentence."""

import re
from typing import NamedTuple

from claimflow.briefs.blocks import Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.structure.sentences import Sentence
from claimflow.quantities import Vocabulary
from claimflow.quantities.numerals import ENGLISH, read_numeral
from claimflow.quantities.words import qualifier_at_end
from claimflow.text.sentences import ASIDE

_NUMBER = (
    r"(?P<n>(?<![a-z0-9.§#$/-])(?<![0-9][,:])[0-9]{1,3}(?![0-9]|[.,:][0-9])"
    rf"|(?<![a-z-])(?:{ENGLISH})(?![a-z])"
    r"|(?<![第一二三四五六七八九十百千万周期每同单唯统])[一二两三四五六七八九十]{1,3}|双(?=源))"
    r"(?P<more>\+|[余多])?"
)
_NOUN = "(?P<noun>" + CUES.source(*(f"nouns.{noun}" for noun in CUES.table("nouns"))) + ")"
_CLASSIFIER = rf"\s?(?P<classifier>{CUES.source('counting.classifiers')})"
_ADJECTIVES = r"(?:(?!(?:of|and|or|in|on|to|for|from|are|is|with|the|per)\b)[a-z][a-z-]*+ ){0,2}?"
_MODIFIERS = r"\s?(?:[a-z][a-z-]*+\s?){0,3}?(?:(?![为是中的])[\u4e00-\u9fff]){0,5}?的?"
_TOTAL = r"[ _]?(?:数量|总数|数|count|covered|today)?\s?"
# The first form that matches at a place wins.
_FORMS = {
    example: re.compile(form, re.IGNORECASE)
    for example, form in {
        "五条新增量": _NUMBER + _CLASSIFIER + _MODIFIERS + _NOUN,
        "five new items": rf"{_NUMBER}(?:[ -]{_ADJECTIVES}|(?=[源来信])){_NOUN}",
        "警示共 5 条": rf"{_NOUN}{_TOTAL}(?:[:(]\s?)?(?:共计?|合计)?\s?{_NUMBER}{_CLASSIFIER}",
        "Items: 5": rf"{_NOUN}{_TOTAL}[:(]\s?{_NUMBER}(?=\s?(?:$|[)|·;,.。]))",
        "五条": _NUMBER + _CLASSIFIER,
        "five quick hits": rf"{_NUMBER} {_ADJECTIVES}[a-z][a-z-]*s\b",
    }.items()
}
_HAS_NUMBER = re.compile(_NUMBER, re.IGNORECASE)
_BY_CLASSIFIER = {"篇": "papers", "条": "items", "则": "items"}
_PARTICLE = re.compile("(?:the|[了的有])")
_OPENS_LIST = re.compile(r"\s?(?:(?P<bracket>\()|:|——?)\s*")
_SEPARATORS = (r"\s/\s", ";", "、", r"\s\+\s", r"\s·\s", r",\s?(?:and\s)?|\sand\s")


class Phrase(NamedTuple):
    """Words that count something, such as `five new items`.

    `noun` names a list of cues.toml's `nouns`, or is empty. It is `vague` if the noun is implied.
    Words around it may say that it counts the `whole` brief, or is `partial` (`the other two`),
    or may be `restricted` to some of the things (`two papers on caching`).
    """

    start: int
    end: int
    stated: int
    noun: str
    vague: bool = False
    qualifier: str = ""
    whole: bool = True
    partial: bool = False
    restricted: bool = False


def find_phrases(sentence: Sentence, vocabulary: Vocabulary) -> list[Phrase]:
    if sentence.node.block.shape is Shape.FIELD:
        return _in_field(sentence)
    found: list[Phrase] = []
    for form in _FORMS.values() if _HAS_NUMBER.search(sentence.folded) else ():
        for match in form.finditer(sentence.folded):
            free = all(
                match.end() <= phrase.start or phrase.end <= match.start() for phrase in found
            )
            if (
                free
                and not sentence.is_opaque(*match.span("n"))
                and not _is_ordinal(match, sentence)
            ):
                found.append(_phrase(match, sentence, vocabulary))
    return sorted(found)


def counts_in(folded: str) -> list[int]:
    """The small whole numbers of a text, whatever they count."""
    return list(map(_value, _HAS_NUMBER.finditer(folded)))


def enumeration(folded: str, offset: int) -> list[str]:
    """The parts of a list that opens at an offset, after a colon or in brackets."""
    opening = _OPENS_LIST.match(folded, offset)
    if not opening:
        return []
    rest = folded[opening.end() :]
    for _ in range(3):
        rest = ASIDE.sub("", rest)
    rest = rest.partition(")")[0].rstrip("。. ")
    if re.search(r"等$|\betc\b|…|\.\.\.|^含|^如|^e\.g|^including", rest):
        return []
    for separator in _SEPARATORS:
        if len(parts := re.split(separator, rest)) > 1:
            if separator == "、":
                parts[-1:] = re.split("和|以及|与|及", parts[-1].partition(",")[0], maxsplit=1)
            return [part for part in parts if part.strip()]
    return []


def _phrase(match: re.Match[str], sentence: Sentence, vocabulary: Vocabulary) -> Phrase:
    parts = match.groupdict()
    noun = _noun(parts.get("noun") or "")
    before = sentence.folded[max(0, match.start() - 20) : match.start()]
    lead = sentence.folded[max(0, match.start("n") - 20) : match.start("n")]
    after = sentence.folded[match.end() : match.end() + 16].lstrip()
    start, end = sentence.clause(match.start())
    return Phrase(
        *match.span(),
        stated=_value(match),
        noun=noun or _BY_CLASSIFIER.get(parts.get("classifier") or "", ""),
        vague=not noun,
        qualifier="at_least" if parts["more"] else qualifier_at_end(lead, vocabulary),
        whole=CUES.says("counting.whole", sentence.folded[max(0, start - 12) : end]),
        partial=bool(
            CUES.precedes("counting.part", before, between=_PARTICLE)
            or CUES.says("counting.part", match[0])
            or CUES.pattern("counting.set_aside").match(after)
            or CUES.says("counting.other_days", sentence.folded[start:end])
        ),
        restricted=bool(CUES.pattern("counting.restricting").match(after) or _narrowing(match)),
    )


def _value(match: re.Match[str]) -> int:
    numeral = read_numeral(match["n"].replace("双", "二"))
    assert numeral
    return int(numeral.value)


def _narrowing(match: re.Match[str]) -> str:
    """The words that narrow the noun, as in `two quantization papers`."""
    parts = match.groupdict()
    if not parts.get("noun"):
        return ""
    start = match.end("classifier" if parts.get("classifier") else "n")
    between = match.string[start : match.start("noun")]
    return CUES.pattern("counting.praising").sub("", between).strip(" -的+")


def _noun(written: str) -> str:
    return next(
        (n for n in CUES.table("nouns") if CUES.pattern(f"nouns.{n}").fullmatch(written)), ""
    )


def _is_ordinal(match: re.Match[str], sentence: Sentence) -> bool:
    """Whether the number belongs to what stands before it, as in `Table 2 results`."""
    at = match.start("n")
    counts = match.groupdict().get("classifier") and not match.string[:at].rstrip().endswith("第")
    named = (
        not counts
        and at == match.start()
        and CUES.precedes("numbered_things", match.string[:at][-12:])
    )
    return bool(named) or sentence.is_dated(at)


def _in_field(sentence: Sentence) -> list[Phrase]:
    noun = _noun(
        re.sub(r"[_-]?(?:count|total|num|n)\b[_-]?|^(?:total|num|n)_", "", sentence.node.label)
    )
    if not noun or not re.fullmatch("[0-9]{1,4}", sentence.text.folded):
        return []
    return [Phrase(0, len(sentence.folded), int(sentence.folded), noun)]
