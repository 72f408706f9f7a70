"""A sentence as tokens. Some words change their part according to where they stand."""

import re
from collections.abc import Iterable, Iterator, Sequence

from claimflow.quantities.clauses import DIRECTIONS, QUALIFIERS
from claimflow.quantities.modifiers import negates
from claimflow.quantities.quantity import Amount
from claimflow.quantities.vocabulary import Token, Vocabulary

_ASIDE = re.compile(r", (on average),")
_SEPARATOR = re.compile(r" [-+/] ")
_COMPARED_WITH = re.compile(r"[与跟和]([^,，。;:]{1,40}?)(?:相比较?|比起来|对?比(?=[,，]))")
# These qualify a number that follows at once, and anywhere else open a condition.
_CONDITIONS = ("under", "within")
# `More compute-efficient` is for the better, and no rise in compute.
_MERIT = {"more": "better", "less": "worse"}
_OPPOSITE = {"at_least": "at_most", "at_most": "at_least"}
_DIVIDES = ("per", "每", "每个")


def tokenise(
    text: str, start: int, end: int, amounts: Iterable[Amount], vocabulary: Vocabulary
) -> Iterator[Token]:
    for amount in amounts:
        yield from _words(text[start : amount.start], vocabulary, before_amount=True)
        yield Token(amount.term, (amount.term,), amount=amount)
        start = amount.end
    yield from _words(text[start:end], vocabulary, before_amount=False)


def _words(text: str, vocabulary: Vocabulary, before_amount: bool) -> Iterator[Token]:
    text = _COMPARED_WITH.sub(r"相比\1而言", _ASIDE.sub(r" \1 ", text))
    words = vocabulary.tokens(_SEPARATOR.sub(";", text))
    words = _without_negated_bound(words) if before_amount else words
    last = len(words) - 1
    while last > 0 and words[last].cue in QUALIFIERS | {"filler"}:
        last -= 1
    for index, word in enumerate(words):
        governs = before_amount and index >= last
        # `Under a 50% budget` names a setting, and no bound.
        governs &= not (word.text == "under" and index < len(words) - 1)
        if word.metric and _is_attribute(words, index):
            yield word._replace(metric="")
        elif word.text in _CONDITIONS and not governs:
            yield word._replace(cue="condition")
        elif word.text in vocabulary.comparisons and not governs:
            yield from (word._replace(cue=cue) for cue in vocabulary.comparisons[word.text])
        elif word.text in ("up", "down", "downto") and _is_particle(words, index, governs):
            yield word._replace(cue=word.text.removesuffix("to"), terms=())
            if word.cue == "to":
                yield word
        elif word.text == "多" and index == 0 and not governs:
            # 一半多 is more than half.
            yield word._replace(cue="or_more")
        elif word.text in _MERIT and "efficient" in (w.text for w in words[index : index + 3]):
            yield word._replace(cue=_MERIT[word.text])
        elif word.cue == "beats":
            yield from (word._replace(cue=cue) for cue in ("better", "baseline"))
        elif word.text == "to" and any(
            "comparable" in w.terms for w in words[max(0, index - 3) : index]
        ):
            yield word._replace(cue="baseline")
        elif word.cue == "removal":
            yield word._replace(cue="down" if governs or _ends_result(words, index) else "")
        else:
            yield word


def qualifier_at_end(text: str, vocabulary: Vocabulary) -> str:
    """The qualifier, such as `at_least`, that a text's last words give a number after them."""
    cues = [word.cue for word in _words(text, vocabulary, before_amount=True)]
    return cues[-1] if cues and cues[-1] in QUALIFIERS else ""


def _without_negated_bound(words: tuple[Token, ...]) -> tuple[Token, ...]:
    """The words before an amount, with such as `no lower than` as the one bound that it is."""
    at = len(words) - 1 - any(word.cue == "about" for word in words[-1:])
    if at < 1 or words[at].cue not in _OPPOSITE or not negates(words[at - 1]):
        return words
    bound = words[at]._replace(text=f"no{words[at].text}", cue=_OPPOSITE[words[at].cue])
    return *words[: at - 1], bound, *words[at + 1 :]


def _is_attribute(words: Sequence[Token], index: int) -> bool:
    """Whether a metric's word measures nothing here, as in `memory-bound` or `per token`."""
    is_divisor = index > 0 and words[index - 1].text in _DIVIDES
    return is_divisor or any(word.cue == "attribute" for word in words[index + 1 : index + 2])


def _is_particle(words: Sequence[Token], index: int, governs: bool) -> bool:
    """Whether `up` or `down` gives the direction: in `goes up by`, but not in `speeds it up by`."""
    is_said = any(
        word.cue in DIRECTIONS or word.metric == "speed"
        for word in words[max(0, index - 4) : index]
    )
    return not is_said and (
        governs or any(word.cue == "by" for word in words[index + 1 : index + 2])
    )


def _ends_result(words: Sequence[Token], index: int) -> bool:
    """Whether a word ends the phrase after an amount, as in `8× cache compression`."""
    is_near = index < 3 and not any(word.cue for word in words[:index])
    return is_near and not any(word.terms for word in words[index + 1 : index + 2])
