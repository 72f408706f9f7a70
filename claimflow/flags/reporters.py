"""Telling who reports a figure from what the figure is about."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from claimflow.flags.clauses import clause_before
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.products import name_key
from claimflow.flags.words import find_names, in_full, is_plain

Role = Literal["source", "product", "condition", "unknown"]

_YEAR = re.compile(r" ?(?:20\d\d)?\s*(?:[(（][^()（）]{0,30}[)）])?\s*")
_SITE = re.compile(
    r"(?<![\w./-])[a-z][a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|ai|io|org|net|dev|cn|example)\b"
)
_TWO_WORDS = re.compile(
    rf"(?<![A-Za-z\d-])([A-Z][A-Za-z]+) (?:{CUES.source('source.suffix')}"
    rf"|[A-Z][a-z]+(?= (?=[a-z]){CUES.source('source.reports')}))"
)
_CHINESE = re.compile(
    rf"(?:^|(?<![\u4e00-\u9fff])|{CUES.source('source.chinese_lead')})"
    rf"((?:(?!{CUES.source('source.chinese_lead')})[\u4e00-\u9fff]){{2,7}}?"
    rf"(?:{CUES.source('source.chinese_suffix')}|(?={CUES.source('source.chinese_reports')})))"
)
_CONDITION_KINDS = frozenset({"model", "hardware", "benchmark"})
_SETTING = re.compile(r"(?i)(?:fp|bf|int|tp|pp|dp|ep|p)\d+|SXM\d?|PCIe|NVL|.*-\d+(?:\.\d+)?B\b.*")


class Name(NamedTuple):
    start: int
    end: int
    text: str
    role: Role


def names_in(flag: ParsedFlag) -> list[Name]:
    """Every name before the advice, in order."""
    found: list[Name] = []
    for name in _candidates(flag):
        if not any(name.start < other.end and other.start < name.end for other in found):
            found.append(_with_role(name, flag.problem))
    sources = {name_key(name.text) for name in found if name.role == "source"}
    return [
        name._replace(role="source")
        if name.role == "unknown" and name_key(name.text) in sources
        else name
        for name in sorted(found)
    ]


def same_name(one: str, other: str) -> bool:
    """`Acme` is `Acme Labs`, and `acme.example`."""
    shorter, longer = sorted((name_key(one), name_key(other)), key=len)
    return shorter == longer or (len(shorter) > 2 and shorter in longer)


def _candidates(flag: ParsedFlag) -> Iterator[Name]:
    """The surest first."""
    text = flag.problem
    yield from (Name(*m.span(), product.name, "product") for m, product in flag.products.find(text))
    yield from (Name(*site.span(), site[0], "source") for site in _SITE.finditer(text))
    for pair in _TWO_WORDS.finditer(text):
        yield from [] if is_plain(pair[1]) else [Name(*pair.span(), pair[0], "source")]
    for word in find_names(text, flag.vocabulary):
        kinds = {flag.vocabulary.kinds.get(term) for term in flag.vocabulary.terms(word[0])}
        if kinds & _CONDITION_KINDS or _SETTING.fullmatch(word[0]):
            yield Name(*word.span(), word[0], "condition")
        else:
            yield Name(word.start(), word.start() + len(in_full(word)), in_full(word), "unknown")
    # A Chinese name shows only by its ending, or by the verb of reporting after it.
    generic = CUES.pattern("source.chinese_suffix", "source.chinese_reports", "source.party")
    for name in _CHINESE.finditer(text):
        if not (generic.fullmatch(name[1]) or CUES.says("source.chinese_nobody", name[1])):
            yield Name(*name.span(1), name[1], "source")


def _with_role(name: Name, text: str) -> Name:
    if name.role not in ("unknown", "product"):
        return name
    gap = _YEAR.match(text, name.end)
    verb = CUES.pattern("source.reports").match(text, gap.end() if gap else name.end)
    if name.role == "product":
        publishes = verb and CUES.says("source.publication", verb[0])
        return name._replace(role="source") if publishes else name
    before = clause_before(text, name.start).rstrip().removesuffix("the").rstrip()
    credited = CUES.last_end("source.credits", before) == len(before)
    ending = CUES.says("source.suffix", name.text) and not is_plain(name.text)
    return name._replace(role="source") if verb or credited or ending else name
