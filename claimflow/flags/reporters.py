"""Telling who reports a figure from what the figure is about."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from claimflow.briefs.attribution.named_sources import find_speakers, verb_after
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.words import find_names, in_full, is_plain
from claimflow.names import squash
from claimflow.text.spans import share_text

NameRole = Literal["source", "product", "condition", "unknown"]

_CONDITION_KINDS = frozenset({"model", "hardware", "benchmark"})
_SETTING = re.compile(r"(?i)(?:fp|bf|int|tp|pp|dp|ep|p)\d+|SXM\d?|PCIe|NVL|.*-\d+(?:\.\d+)?B\b.*")


class FoundName(NamedTuple):
    start: int
    end: int
    text: str
    role: NameRole


def names_in(flag: ParsedFlag) -> list[FoundName]:
    """Every name before the advice, in order."""
    found: list[FoundName] = []
    for name in _candidates(flag):
        if not any(share_text(name, other) for other in found):
            found.append(name)
    sources = {squash(name.text) for name in found if name.role == "source"}
    return [
        name._replace(role="source")
        if name.role == "unknown" and squash(name.text) in sources
        else name
        for name in sorted(found)
    ]


def same_name(one: str, other: str) -> bool:
    """Whether two names are of one party, as `Acme`, `Acme Labs` and `acme.example` are."""
    shorter, longer = sorted((one, other), key=lambda name: len(squash(name)))
    # An address runs its words together, but `MetaX` is not `Meta`.
    is_part = squash(shorter) in squash(longer) and ("." in longer or " " in longer)
    return squash(one) == squash(other) or (is_part and len(squash(shorter)) > 2)


def _candidates(flag: ParsedFlag) -> Iterator[FoundName]:
    """The names before the advice, each with its role, the surest first. They may overlap."""
    text = flag.problem
    for match, product in flag.products.find(text):
        publishes = CUES.says("source.publication", verb_after(text, match.end()))
        yield FoundName(*match.span(), product.name, "source" if publishes else "product")
    for start, end, name in find_speakers(text):
        is_a_party = CUES.pattern("source.party").fullmatch(name)
        if not (is_a_party or is_plain(name.split()[0]) or _is_a_condition(name, flag)):
            yield FoundName(start, end, name, "source")
    for word in find_names(text, flag.vocabulary):
        if _is_a_condition(word[0], flag):
            yield FoundName(*word.span(), word[0], "condition")
        else:
            yield FoundName(
                word.start(), word.start() + len(in_full(word)), in_full(word), "unknown"
            )


def _is_a_condition(name: str, flag: ParsedFlag) -> bool:
    kinds = {flag.vocabulary.kinds.get(term) for term in flag.vocabulary.terms(name)}
    return bool(kinds & _CONDITION_KINDS or _SETTING.fullmatch(name))
