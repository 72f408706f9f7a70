"""Telling who reports a figure from what the figure is about."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from claimflow.flags.clauses import clause_before
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.products import name_key
from claimflow.flags.words import HAN, find_names, in_full, is_plain

Role = Literal["source", "product", "condition", "unknown"]

_JOINS = re.compile(r" (?:& |of )?")
_YEAR = re.compile(r" ?(?:20\d\d)?\s*(?:[(（][^()（）]{0,30}[)）])?\s*")
_SITE = re.compile(
    r"(?<![\w./-])[a-z][a-z\d-]+(?:\.[a-z\d-]+)*\.(?:com|ai|io|org|net|dev|cn|example)\b"
)
_TWO_WORDS = re.compile(r"(?<![A-Za-z\d-])[A-Z][a-z]+ [A-Z][a-z]+(?= [a-z])")
_CONDITION_KINDS = frozenset({"model", "hardware", "benchmark"})
_SETTING = re.compile(r"(?i)(?:fp|bf|int|tp|pp|dp|ep|p)\d+|SXM\d?|PCIe|NVL|.*-\d+(?:\.\d+)?B\b.*")
_LONGEST_CHINESE_NAME = 7


class Name(NamedTuple):
    start: int
    end: int
    text: str
    role: Role


def names_in(flag: ParsedFlag) -> list[Name]:
    """Every name before the advice, in order."""
    text = flag.problem
    known = [Name(*m.span(), p.name, "product") for m, p in flag.products.find(text)]
    sites = [Name(*site.span(), site[0], "source") for site in _SITE.finditer(text)]
    sites += _of_common_words(text, known)
    found = [*known, *sites, *_latin(text, flag, [*known, *sites]), *_chinese(text)]
    named = [_with_role(name, text) for name in sorted(found)]
    sources = {name_key(name.text) for name in named if name.role == "source"}
    return [
        name._replace(role="source")
        if name.role == "unknown" and name_key(name.text) in sources
        else name
        for name in named
    ]


def same_name(one: str, other: str) -> bool:
    """`Acme` is `Acme Labs`, and `acme.example`."""
    shorter, longer = sorted((name_key(one), name_key(other)), key=len)
    return shorter == longer or (len(shorter) > 2 and shorter in longer)


def _of_common_words(text: str, known: list[Name]) -> list[Name]:
    """Two capitalised words before a verb of reporting, such as `Kernel Post measured`."""
    return [
        Name(*pair.span(), pair[0], "source")
        for pair in _TWO_WORDS.finditer(text)
        if CUES.pattern("source.reports").match(text, pair.end() + 1)
        and not is_plain(pair[0].split()[0])
        and not any(name.start < pair.end() and pair.start() < name.end for name in known)
    ]


def _latin(text: str, flag: ParsedFlag, taken: list[Name]) -> Iterator[Name]:
    """Names with only a space between them are one, unless the second also stands alone."""
    words = [
        word
        for word in find_names(text, flag.vocabulary)
        if not any(name.start < word.end() and word.start() < name.end for name in taken)
    ]
    alone = {
        w[0] for w, before in zip(words, [None, *words], strict=False) if not _adjoins(before, w)
    }
    run: Name | None = None
    previous = None
    for word in words:
        role: Role = "condition" if _is_condition(word[0], flag) else "unknown"
        joins = _adjoins(previous, word) and (
            word[0] not in alone or CUES.says("source.suffix", word[0])
        )
        if run and joins and role == run.role == "unknown":
            end = word.start() + len(in_full(word) if _is_last(word, words) else word[0])
            run = Name(run.start, end, text[run.start : end], role)
        else:
            yield from [run] if run else []
            name = in_full(word) if role == "unknown" and _is_last(word, words) else word[0]
            run = Name(word.start(), word.start() + len(name), name, role)
        previous = word
    yield from [run] if run else []


def _is_last(word: re.Match[str], words: list[re.Match[str]]) -> bool:
    return not any(other.start() == word.end() + 1 for other in words)


def _adjoins(before: re.Match[str] | None, word: re.Match[str]) -> bool:
    return before is not None and bool(_JOINS.fullmatch(word.string, before.end(), word.start()))


def _is_condition(word: str, flag: ParsedFlag) -> bool:
    kinds = {flag.vocabulary.kinds.get(term) for term in flag.vocabulary.terms(word)}
    return bool(kinds & _CONDITION_KINDS or _SETTING.fullmatch(word))


def _chinese(text: str) -> Iterator[Name]:
    """A Chinese name shows only by its ending, or by the verb of reporting after it."""
    for run in HAN.finditer(text):
        words = run[0]
        ends = [match.end() for match in CUES.pattern("source.chinese_suffix").finditer(words, 2)]
        ends = ends or [
            verb.start() for verb in CUES.pattern("source.chinese_reports").finditer(words)
        ]
        after_latin = re.search(r"[A-Za-z\d] ?$", text[max(0, run.start() - 2) : run.start()])
        for previous, end in pairwise([0, *ends]):
            start = max(previous, CUES.last_end("source.chinese_lead", words[:end]))
            name = words[start:end]
            belongs_to_latin = (
                after_latin and not start and not CUES.says("source.chinese_suffix", name[2:])
            )
            if (
                _is_chinese_name(name)
                and not belongs_to_latin
                and (not previous or start > previous)
            ):
                yield Name(run.start() + start, run.start() + end, name, "source")


def _is_chinese_name(words: str) -> bool:
    is_generic = CUES.pattern("source.chinese_suffix").fullmatch(words) or CUES.pattern(
        "source.party"
    ).fullmatch(words)
    fits = 2 <= len(words) <= _LONGEST_CHINESE_NAME
    return fits and not is_generic and not CUES.says("source.chinese_nobody", words)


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
