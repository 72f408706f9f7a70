"""How a block begins: its numbering, its label, and whether it reads like a title."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from claimflow.briefs.blocks import Block, Shape
from claimflow.briefs.cues import CUES
from claimflow.briefs.text import Text
from claimflow.quantities.numerals import HAN_ORDINAL, han_integer
from claimflow.text.sentences import ASIDE, QUOTATION

_FORMAL = "壹贰叁肆伍陆柒捌玖拾"
_STEMS = "甲乙丙丁戊己庚辛壬癸"
_ORDINAL = rf"(?:[0-9]{{1,3}}|{HAN_ORDINAL}|[{_STEMS}①-⑳])"
_CLOSE = r"\s*(?:[:、)\]】|·—–]|\.(?![0-9])|-\s|(?=[(\[【])|$)"
_ROMAN = "(?-i:[IVX]{1,4}(?! ))"
_NUMBERINGS = {
    "chapter": rf"(?:第|part\s)?(?P<n>{HAN_ORDINAL}|[{_FORMAL}]|{_ROMAN})(?:[、.) ]|部分|章|节)",
    "outline": r"[0-9]{1,2}\.(?P<n>[0-9]{1,2})\.?\s+(?![×x%倍])",
    "bracket": r"[\[【(#](?P<n>[0-9]{1,3})(?:[\]】)]|\s)",
    "plain": r"(?P<n>[0-9]{1,3})(?:[)、]|\.(?![0-9])|\ufe0f?\u20e3|\s?[|/·]\s)",
    "circle": r"(?P<n>[①-⑳])\s?",
    "no": r"no\.\s?(?P<n>[0-9]{1,3})(?![0-9])[\s:.、]*",
    "stem": rf"\(?(?P<n>[{_STEMS}]|(?<=\(){HAN_ORDINAL}|(?-i:[A-H]|(?<=\()[a-h]))(?:[、)]|\.\s)",
    "code": r"(?P<word>(?-i:[A-Z]{1,4}))-?(?P<n>[0-9]{1,2})(?![0-9a-z]|\.[0-9])"
    rf"(?:{_CLOSE}|(?P<loose>\s))",
    "nth": rf"(?P<word>第)\s?(?P<n>{_ORDINAL})\s?[条篇项则]\s*[:、.]?",
    "word": rf"(?P<word>[a-z]{{3,12}}(?: [a-z]{{3,9}})?(?=[ #])|[\u4e00-\u9fff]{{1,5}}?)"
    rf"[\s-]?#?(?P<n>{_ORDINAL}|(?-i:[A-H]))(?:{_CLOSE}|(?P<loose>\s))",
}
_DECORATION = r"[^\w\[【(#《\"“]{0,8}"
_PATTERNS = {
    style: re.compile(_DECORATION + (r"[\[【(]?" if style in ("code", "word") else "") + body, re.I)
    for style, body in _NUMBERINGS.items()
}
_LABEL = re.compile(r"\W{0,6}?(?P<label>\w[^:。,!?()]{0,40}?) ?(?:\([^()]{0,120}\) ?)?:(?!//)\s*")
_TIME = re.compile("[0-9]:[0-9]")
_SENTENCE_MARK = re.compile(r"[。;!]|[.,:]$|[a-z]{3}\. [A-Z]")
WARNING_SIGN = re.compile(r"\W{0,3}(?:[⚠🚩❓❔❗‼⁉🤔🤨※]|[\[(][!?]+[\])]|\?\?)")
_ENTRY = CUES.pattern("nouns.items", "nouns.papers", "nouns.flags", "doubts", "doubt_fields")
_UNCHECKED = re.compile(
    rf"{CUES.source('pending')}(?P<gap>.{{0,16}}?){CUES.source('checking')}"
    rf"|\bun(?:{'|'.join(sorted(CUES.words('checking'), reverse=True))})",
    re.IGNORECASE,
)
_NO_DOUBT = re.compile(
    rf"{CUES.source('dismissing')} ?{CUES.source('doubts')}|{CUES.source('false_friends')}",
    re.IGNORECASE,
)
_LONGEST_TITLE = 200
_LONGEST_LABEL = 5


class DoubtMark(IntEnum):
    """How plainly a doubt is announced: by `Note`, by `Open questions`, by `Not yet confirmed`."""

    NONE = 0
    FAINT = 1
    WEAK = 2
    SURE = 3


class Numbering(NamedTuple):
    """The number that opens a block, such as `3.`, `C2` or `Item 2`.

    `style` and `word` are alike in one series. `label` is as written, and the block's words begin
    at `end`. It is not `sure` where the word is unknown, or could be a name such as `Llama 3`.
    """

    style: str
    word: str
    number: int
    label: str
    end: int = 0
    sure: bool = True


def numbering(block: Block) -> Numbering | None:
    folded = block.texts[0].folded
    for style, pattern in _PATTERNS.items():
        if (match := pattern.match(folded)) and _may_number(match, style, block):
            word = (match.groupdict().get("word") or "").lower()
            label = folded[match.start("word" if word else "n") : match.end("n")]
            sure = _is_sure(match, style, block)
            return Numbering(style, word, ordinal(match["n"]), label, match.end(), sure)
    return list_numbering(block)


def list_numbering(block: Block) -> Numbering | None:
    digits = re.search(r"[0-9]+|[①-⑳]", block.marker if block.shape is Shape.ENTRY else "")
    return Numbering("list", "", ordinal(digits[0]), str(ordinal(digits[0]))) if digits else None


def ordinal(written: str) -> int:
    if "①" <= written <= "⑳":
        return ord(written) - ord("①") + 1
    if written.isdigit():
        return int(written)
    if written in _FORMAL + _STEMS:
        return (_FORMAL + _STEMS).index(written) % 10 + 1
    if written[0] in "IVX":
        values = [{"I": 1, "V": 5, "X": 10}[letter] for letter in written]
        return sum(-v if v < max(values[i:]) else v for i, v in enumerate(values))
    if written.isascii():
        return ord(written.upper()) - ord("A") + 1
    return han_integer(written)


def label(folded: str) -> tuple[str, int]:
    """The words before a colon that opens a text, and where the rest begins."""
    match = ":" in folded and _LABEL.match(folded)
    if not match or len(match["label"].split()) > 5 or _TIME.match(folded, match.end("label") - 1):
        return "", 0
    return match["label"], match.end()


@lru_cache(maxsize=4096)
def is_labelled(name: str, words: str) -> bool:
    """Whether a label or a heading is a wording of the cue list `name`, with little beside it."""
    for part in re.split(r"[/&|]", ASIDE.sub("", words[:80])):
        part = part.strip()
        rest = CUES.pattern(name).sub("", part)
        if rest != part and len(re.findall(r"[a-z'0-9.-]+|\w", rest, re.I)) <= (
            2 if part.isascii() else 9
        ):
            return True
    return False


@lru_cache(maxsize=4096)
def mark_in(words: str, longest: int = _LONGEST_LABEL) -> DoubtMark:
    """How plainly a label or a heading announces a doubt.

    A sure mark has at most `longest` words beside its cue. A topic that holds a cue is no mark.
    """
    words = _NO_DOUBT.sub(" other ", QUOTATION.sub("", re.sub(r"\([^()]*\)", "", words)))
    is_loose = any(len(m[1] or "") > 1 and not m[0].isascii() for m in _UNCHECKED.finditer(words))
    rest, unchecked = _UNCHECKED.subn(r" \g<gap> ", words)
    rest, sure = CUES.pattern("doubts.of_claims").subn(" ", rest)
    rest, disputes = CUES.pattern("doubts.of_disputes").subn(" ", rest)
    rest, weak = CUES.pattern("doubts.of_anything").subn(" ", rest)
    rest, of_evidence = CUES.pattern("evidence").subn(" ", rest)
    rest = CUES.pattern("doubt_fillers").sub(" ", rest)
    length = len(re.findall(r"[a-z']+", rest, re.I)) + len(re.findall(r"[一-鿿]", rest)) / 2
    # Chinese words that stand apart, as in `不含…则追查`, may meet by chance.
    room = _LONGEST_LABEL / (1 if sure or disputes or (unchecked and not is_loose) else 2)
    sure, weak = sure + unchecked, weak + disputes
    is_plain = (disputes and not length) or (weak and of_evidence and length <= 1)
    if is_plain or (sure and length <= longest):
        return DoubtMark.SURE
    if (sure or weak) and length <= max(room, _LONGEST_LABEL / 2 + 1.5 * longest * bool(sure)):
        return DoubtMark.WEAK
    return DoubtMark.FAINT if is_labelled("remarks", words) else DoubtMark.NONE


def is_title_like(block: Block) -> bool:
    folded = block.texts[0].folded
    return len(folded) <= _LONGEST_TITLE and not _SENTENCE_MARK.search(folded)


def strong_opening(text: Text) -> str:
    """The bold words with which a text opens."""
    for start, end in text.strong[:1]:
        if not re.search(r"[^\W\d]", text.folded[:start]):
            return text.folded[start:end].strip()
    return ""


def _may_number(match: re.Match[str], style: str, block: Block) -> bool:
    if style == "word":
        counts = CUES.pattern("counting.classifiers").match(match.string, match.end())
        is_step = CUES.pattern("numbered_things").fullmatch(match["word"]) and not _ENTRY.search(
            match["word"]
        )
        known = _ENTRY.search(match["word"]) and is_title_like(block)
        stands_out = known or _is_marked(block) or "-" in match[0]
        return not is_step and not (match["loose"] and (counts or not stands_out))
    if style == "code":
        return not match["loose"] or _is_marked(block) or len(match["word"]) == 1
    bare = match.string[match.end() - 1] == " " and match[0].strip()[-1].isalnum()
    return is_title_like(block) or not (style == "outline" or (style == "chapter" and bare))


def _is_sure(match: re.Match[str], style: str, block: Block) -> bool:
    if style == "word":
        return bool(_ENTRY.search(match["word"]))
    return style != "code" or not match["loose"] or _is_marked(block)


def _is_marked(block: Block) -> bool:
    text = block.texts[0]
    return block.shape is Shape.HEADING or bool(
        strong_opening(text) or WARNING_SIGN.match(text.folded)
    )
