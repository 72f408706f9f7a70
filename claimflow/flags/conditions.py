"""The conditions under which a figure was measured, as far as a text states them."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from claimflow.flags.case import Case
from claimflow.flags.clauses import CLAUSE_END, blanked, clause_after, clause_before
from claimflow.flags.cues import CUES
from claimflow.flags.records import Condition
from claimflow.flags.versions import find_versions
from claimflow.flags.words import NAME
from claimflow.sentences import pieces

CONDITIONS: tuple[Condition, ...] = get_args(Condition)
TITLES: dict[Condition, str] = {
    "model": "model",
    "gpu": "GPU",
    "gpu_variant": "GPU variant",
    "engine_version": "engine version",
    "prefix_cache": "prefix cache",
    "lengths": "prompt/output length",
    "concurrency": "concurrency",
}

_N = r"(\d[\d,]{0,8}(?:\.\d)?[kK]?)"
_IS = r"\s?(?:lengths?|tokens?|长度)?\s*(?:of|is|[=:：为数])?\s*"
_TOKENS = r"[- ]?(?:个 ?)?(?:tokens?)?[- ]?"
_AND = r"[,，、/ ]*(?:and )?"
_IN = r"(?:inputs?|prompts?|context|ISL|输入|提示词?|上下文)"
_OUT = r"(?:outputs?|generation|OSL|输出|生成)"
_SPELLINGS: dict[Condition, tuple[str, ...]] = {
    "gpu_variant": (r"(SXM|PCIe|NVL)\d?(?![a-z])",),
    "concurrency": (
        rf"(?:concurrency|batch(?: size)?|bs|QPS|并发[数度量]?|批大小){_IS}{_N}",
        rf"{_N}[- ]?(?:way )?[个路]? ?(?:concurren|并发|parallel|users|streams|clients)",
    ),
    "lengths": (
        rf"{_IN} ?/ ?{_OUT}{_IS}{_N} ?/ ?{_N}",
        rf"{_IN}{_IS}{_N}{_TOKENS}{_AND}{_OUT}{_IS}{_N}",
        rf"{_N}{_TOKENS}(?:{_IN}|in|入|进){_TOKENS}{_AND}{_N}{_TOKENS}(?:{_OUT}|out|出)",
        rf"{_N} ?/ ?{_N} ?tokens?(?! ?/)",
        rf"(?:{_IN}|lengths?|长度){_IS}{_N}(?: ?/ ?{_N})?",
        rf"{_N}{_TOKENS}{_IN}",
    ),
}
_VALUES = {
    condition: re.compile(rf"(?<![A-Za-z\d.])(?:{'|'.join(spellings)})", re.IGNORECASE)
    for condition, spellings in _SPELLINGS.items()
}
_SIZE = re.compile(r"[- ]\d+(?:\.\d+)?(?:x\d+)?B(?![A-Za-z])")
_MODEL = re.compile(rf"{NAME.pattern}(?: \d(?:\.\d)?(?![\d.]*B))?(?:{_SIZE.pattern})?")
_GPU = re.compile(
    r"(?<![A-Za-z\d])(?:RTX ?(?:PRO )?\d{4}|[AHBLV]\d{2,3}0?S?|G[BH]\d00|MI\d{3}X?"
    r"|A10G|L4|T4|[345]090)(?![A-Za-z\d])"
)
_WITH_VARIANTS = re.compile(r"[AHV][1-8]00")


class Stated(NamedTuple):
    position: int
    condition: Condition
    value: str
    subject: str = ""
    """The product that an engine version is of."""


def stated_in(text: str, case: Case) -> list[Stated]:
    """A condition that is only wondered about is not stated."""
    found = [*_named(text, case), *_prefix_cache(text)]
    for condition, pattern in _VALUES.items():
        for match in pattern.finditer(text):
            value = "/".join(filter(None, match.groups())).replace(",", "")
            found.append(Stated(match.start(), condition, value))
    doubted = list(_doubted(text))
    return sorted(each for each in found if not any(each.position in span for span in doubted))


def suspected_in(text: str) -> list[Condition]:
    """What the author says is unstated, or may be the cause."""
    words = " ".join(text[span.start : span.stop] for span in _doubted(text))
    return [condition for condition in CONDITIONS if CUES.says(f"condition.{condition}", words)]


def said_to_be_equal(text: str) -> set[Condition]:
    """By `the same model`, or all of them by `an identical setup`."""
    plain = blanked(text, ((span.start, span.stop) for span in _doubted(text)))
    if CUES.says("setting.same", text) and not CUES.says("setting.unstated", text):
        return set(CONDITIONS)
    named = [
        clause_after(plain, word.end(), 20)
        for word in CUES.pattern("setting.equal").finditer(plain)
    ]
    return {c for c in CONDITIONS if any(CUES.says(f"condition.{c}", words) for words in named)}


def has_variants(gpu: str) -> bool:
    return bool(_WITH_VARIANTS.fullmatch(gpu))


def _doubted(text: str) -> Iterator[range]:
    """From the clause that voices a doubt to the end of its sentence, or to the next figure."""
    for start, sentence in pieces(text):
        for offset, clause in pieces(sentence, CLAUSE_END):
            if CUES.says("setting.unstated", clause):
                rest = sentence[offset + len(clause) :]
                reaches_on = not re.search(r"(?<![A-Za-z\d])\d", rest)
                yield range(start + offset, start + offset + len(clause) + len(rest) * reaches_on)


def _named(text: str, case: Case) -> Iterator[Stated]:
    for gpu in _GPU.finditer(text):
        yield Stated(gpu.start(), "gpu", gpu[0])
    kinds = case.vocabulary.kinds
    for name in _MODEL.finditer(text):
        is_known = any(kinds.get(term) == "model" for term in case.vocabulary.terms(name[0]))
        if name[0][0].isupper() and (is_known or _SIZE.search(name[0])):
            yield Stated(name.start(), "model", name[0])
    for named in find_versions(text, case.products):
        if named.certain or named.product.repository:
            yield Stated(named.start, "engine_version", str(named.version), named.product.name)


def _prefix_cache(text: str) -> Iterator[Stated]:
    for match in CUES.pattern("condition.prefix_cache").finditer(text):
        around = (
            clause_after(text, match.end(), 12),
            match[0],
            clause_before(text, match.start(), 10),
        )
        for words in around:
            if state := next((s for s in ("off", "on") if CUES.says(f"setting.{s}", words)), None):
                yield Stated(match.start(), "prefix_cache", state)
                break
