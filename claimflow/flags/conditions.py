"""The conditions under which a figure was measured, as far as a text states them."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import get_args

from claimflow.conditions import CONDITION_CUES, Setting, same_length, same_model
from claimflow.flags.cues import CUES
from claimflow.flags.parsed_flag import ParsedFlag
from claimflow.flags.records import Condition
from claimflow.names import squash
from claimflow.quantities.amounts import find_amounts
from claimflow.quantities.numerals import FIRST_DIGIT
from claimflow.quantities.versions import same_version
from claimflow.text.sentences import phrase_after, phrase_before, phrases, statements
from claimflow.text.spans import blanked

CONDITIONS: tuple[Condition, ...] = get_args(Condition)

LENGTHS_APART = 24
"""The most characters between a prompt's length and the output length that goes with it."""


def stated_in(flag: ParsedFlag) -> list[Setting]:
    """The conditions that a doubt states, in order, less any that it only wonders about.

    Each is named by a `Condition`, and its one value is text.
    """
    text, settings = flag.problem, flag.settings
    found = [
        *_compared(text, settings),
        *_lengths(text, settings),
        *_versions(flag),
    ]
    doubted = list(_doubted(text))
    return sorted(each for each in found if not any(each.start in span for span in doubted))


def are_alike(condition: Condition, one: str, other: str, *, for_speed: bool) -> bool:
    """Whether two values of a condition are the same: `4K` and `4096` tokens are."""
    match condition:
        case "engine_version":
            return same_version(one, other) or same_version(other, one)
        case "lengths" | "concurrency":
            ours, theirs = _ends(one), _ends(other)
            same = same_length if condition == "lengths" else math.isclose
            is_one_form = one.count("/") == other.count("/") and len(ours) == len(theirs)
            return is_one_form and all(map(same, ours, theirs))
        case "model" if for_speed:
            return same_model(one, other) or squash(one) == squash(other)
    return squash(one) == squash(other)


def _ends(written: str) -> list[float]:
    """The low and the high end of each count in a value such as `1-8` or `4K/256`."""
    amounts = find_amounts(written.replace("/", "; "), frozenset())
    return [end for amount in amounts for end in (amount.value, amount.high)]


def suspected_in(text: str) -> list[Condition]:
    """The conditions that the author says are unstated, or may be the cause."""
    words = " ".join(text[span.start : span.stop] for span in _doubted(text))
    return [condition for condition in CONDITIONS if CUES.says(f"condition.{condition}", words)]


def said_to_be_equal(text: str) -> set[Condition]:
    """The conditions said to be equal: one by `the same model`, and all by `identical setup`."""
    plain = blanked(text, ((span.start, span.stop) for span in _doubted(text)))
    if _affirmed(CUES.pattern("setting.same"), text) and not any(_doubted(text)):
        return set(CONDITIONS)
    ends = _affirmed(CONDITION_CUES.pattern("doubt.same"), plain)
    named = [phrase_after(plain, end, 20) for end in ends]
    return {c for c in CONDITIONS if any(CUES.says(f"condition.{c}", words) for words in named)}


def _affirmed(wording: re.Pattern[str], text: str) -> list[int]:
    """Where each such wording ends that no negation precedes."""
    led = ((match, phrase_before(text, match.start(), 25)) for match in wording.finditer(text))
    return [match.end() for match, before in led if not CUES.says("origin.negation", before)]


def _doubted(text: str) -> Iterator[range]:
    """The spans that voice a doubt: a clause, and the rest of its sentence if that has no digit."""
    for start, sentence in statements(text):
        for offset, clause in phrases(sentence):
            if CONDITION_CUES.says("doubt.unstated", clause):
                rest = sentence[offset + len(clause) :]
                reaches_on = not FIRST_DIGIT.search(rest)
                yield range(start + offset, start + offset + len(clause) + len(rest) * reaches_on)


def _compared(text: str, settings: Sequence[Setting]) -> Iterator[Setting]:
    """The settings that are each a condition by themselves, as the two lengths are not."""
    for each in settings:
        match each.name:
            case "model" | "gpu" | "gpu_variant":
                yield each
            case "prefix_cache":
                yield each._replace(values=("on" if each.values[0] else "off",))
            case "concurrency" if digits := _digits(text, each):
                yield each._replace(values=(digits,))
            case "concurrency" if CONDITION_CUES.says("clients", text[each.start : each.end]):
                yield each._replace(values=(str(each.values[0]),))
            case "arrival_rate":
                yield each._replace(name="concurrency", values=(f"{each.values[0]:g}/s",))


def _lengths(text: str, settings: Sequence[Setting]) -> Iterator[Setting]:
    for prompt, following in zip_longest(settings, settings[1:]):
        if prompt.name == "prompt_tokens" and (lengths := _digits(text, prompt)):
            is_near = following and following.start - prompt.end <= LENGTHS_APART
            if is_near and following.name == "output_tokens":
                lengths += f"/{_digits(text, following)}"
            yield prompt._replace(name="lengths", values=(lengths,))


def _digits(text: str, count: Setting) -> str:
    """A count's digits, or "" if it is in words: `one user` is a source, and not a load."""
    written = text[count.start : count.end]
    return written.replace(",", "") if written[0].isdigit() else ""


def _versions(flag: ParsedFlag) -> Iterator[Setting]:
    for named in flag.versions:
        if named.end <= len(flag.problem) and (named.certain or named.product.repository):
            version, product = (str(named.version),), named.product.name
            yield Setting(named.start, named.end, "engine_version", version, subject=product)
