"""What the words next to an amount do to it: qualifier, direction, sense and counted noun."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import cast

from claimflow.quantities.clauses import (
    DIRECTIONS,
    MARKERS,
    QUALIFIERS,
    SEPARATORS,
    TRANSPARENT,
    Clause,
    previous_cue,
)
from claimflow.quantities.quantity import BOUNDS, RELATIVE, Amount, Direction, Sense
from claimflow.quantities.vocabulary import Token

_POSTPOSED = {"or_more": "at_least", "or_less": "at_most", "average": "average"}
# These qualify the amount of their clause wherever they stand.
_ADVERBS = {"onaverage", "atbest", "atmost", "atleast", "attheveryleast", "inthebestcase"}
_ADVERBS |= {"atitsbest", "最好情况下", "最佳情况下", "最理想情况下"}
_ADVERBS |= {"平均而言", "平均来看", "平均来说", "平均下来"}
_WORST_CASES = {"intheworstcase", "atworst", "最坏情况下", "最差情况下"}
_ADVERBS |= _WORST_CASES
_DENIALS = {"not", "never", "cannot", "nolonger", "failto", "failedto"}
_DENIALS |= {
    "不是",
    "并非",
    "并不",
    "并未",
    "并没有",
    "绝非",
    "不能",
    "不会",
    "无法",
    "未能",
    "没能",
    "达不到",
}
_NEGATIONS = _DENIALS | {"no", "不", "未", "没", "没有"}
"""These also negate a bound, but may be of a noun or a verb beside the amount."""
_HEDGES = _NEGATIONS - {"不", "没"} | {"none", "without", "fail", "struggle", "无", "难以"}
_TIMINGS: dict[str, Direction] = {"later": "worse", "earlier": "better"}
_ABSENCES = {"without", "w/o", "no", "removing", "dropping", "disabling", "去掉", "去除", "移除"}
_ABSENCES |= {"不用", "不做", "不加", "不带", "不经", "未经", "无", "无需", "不使用", "关闭"}
_CHANGES = {"saving", "gain", "reduction", "improvement", "speedup", "increase"}
_CHANGES |= {"降幅", "增幅", "减幅", "幅度", "收益"}
# What is `limited to 3%` may be a change as well as a level.
_LIMITS = {"limited", "capped", "confined", "restricted", "held"}
_IN_NOUN = ("", "filler")
_LONGEST_NOUN = 5
_DENIAL_REACH = 6


def qualifiers(tokens: Sequence[Token], clause: Clause) -> set[str]:
    """The qualifiers of a clause. The average of `mean latency` is given as `mean_metric`."""
    first, last = clause.amounts[0], clause.amounts[-1]
    found = set()
    said = [at for at in clause.subject if tokens[at].cue != "filler"]
    before_verb = [at for at in {*clause.subject[-2:], *said[-1:]} if not tokens[at].text.isascii()]
    for position in (*before_verb, *clause.left, *clause.right, *clause.trailing):
        cue, text = tokens[position].cue, tokens[position].text
        if cue == "average":
            phrase = takewhile(
                lambda t: not (t.cue or t.amount), tokens[position + 1 : position + 5]
            )
            of_metric = text != "onaverage" and any(token.metric for token in phrase)
            found.add("mean_metric" if of_metric else "average")
        elif text in _ADVERBS and not any(
            token.amount for token in tokens[position + 1 : position + 2]
        ):
            found.add(cue)
        elif position < first and cue in QUALIFIERS:
            if _governs(tokens, position, first):
                found.add(cue)
        elif last < position <= last + 2 and cue in _POSTPOSED:
            found.add(_POSTPOSED[cue])
        elif position == last + 1 and text in ("左右", "上下"):
            found.add("about")
    if not found and _is_average_of_label(tokens, clause):
        found.add("mean_metric")
    opening = (tokens[at] for at in (*clause.lead_in[-4:], *clause.subject))
    return found | {token.cue for token in opening if token.text in _ADVERBS}


def _is_average_of_label(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether a lead-in names an average: `Mean gain: 2×`, `Averaged over all, it gains 2×`."""
    is_bare = not any(tokens[at].terms for at in (*clause.subject, *clause.left, *clause.right))
    opening = [tokens[at] for at in clause.lead_in[:2] if tokens[at].cue == "average"]
    return clause.start == 0 and any(is_bare or token.text == "averaged" for token in opening)


def is_worst_cost(
    tokens: Sequence[Token], clause: Clause, moves: Sequence[Direction], polarity: int
) -> bool:
    """Whether a clause gives a worst case of anything but a gain, and so no lower bound."""
    if not any(token.text in _WORST_CASES for token in tokens[clause.start : clause.end]):
        return False
    merits = {"better": 1, "worse": -1, "up": polarity, "down": -polarity}
    return (merits[moves[0]] if moves else polarity) <= 0


def qualifiers_in_run(
    tokens: Sequence[Token], clause: Clause, place: int, shared: set[str]
) -> set[str]:
    """The qualifiers of one amount of a run: `shared`, except as in `up to 2× and about 1.5×`."""
    beside = tokens[clause.amounts[place] - 1].cue
    if place and beside in QUALIFIERS:
        return {beside}
    closes = any(tokens[at].text == "onaverage" for at in clause.right[:1])
    if closes and len(clause.amounts) == 2 and "up_to" in shared:
        return {"average"} if place else {"up_to"}
    return set(shared)


def _governs(tokens: Sequence[Token], qualifier: int, amount: int) -> bool:
    token = tokens[qualifier]
    between = tokens[qualifier + 1 : amount]
    if all(other.cue in TRANSPARENT or other.cue == "by" for other in between):
        return True
    if next(other.cue for other in between if other.cue not in TRANSPARENT) == "causes":
        # In 最多能把延迟降低 45% the qualifier is an adverb of the whole predicate.
        return token.cue != "about"
    measures = [at for at, other in enumerate(between) if other.metric and not other.cue]
    if measures and any(other.cue in DIRECTIONS for other in between[measures[0] :]):
        # In 最大容量提高 45% it is the maximum that rises.
        return False
    # 最高提升 3 倍 and "a maximum speedup of 3×" stand apart from their number.
    reaches = not token.text.isascii() or token.text.startswith("max")
    return reaches and token.cue != "about" and len(between) <= 5


def directions(tokens: Sequence[Token], clause: Clause) -> list[Direction]:
    """The nearest direction, then any other that stands beside the amount or a metric."""
    first, last = clause.amounts[0], clause.amounts[-1]
    if _is_score_of_name(tokens, clause) or _is_condition(tokens, clause):
        return []
    if timing := _timing(tokens, last):
        return [timing]
    # In 是压缩模型的 2 倍 a verb before the 的 describes the baseline.
    is_multiple = _follows_de(tokens, clause) and "to" not in _after_verb(tokens, clause)
    is_multiple &= any(tokens[at].cue == "reach" for at in clause.left)
    near = [(first - at, at) for at in clause.left if first - at < 16 and not is_multiple]
    near += [(at - last, at) for at in clause.right if at - last < 8 and not _beats(tokens, at)]
    found: list[Direction] = []
    # In `cuts the loss by 5%`, the loss is what is measured.
    is_by = previous_cue(tokens, first) == "by"
    cut = next((at for at in clause.left if is_by and tokens[at].cue == "down"), first)
    near = [(far, at) for far, at in near if not (cut < at < first and tokens[at].cue == "worse")]
    for distance, position in sorted(near):
        if tokens[position].cue in DIRECTIONS:
            beside = tokens[max(0, position - 1) : position + 3]
            if not found or is_by or distance < 3 or any(token.metric for token in beside):
                found.append(cast(Direction, tokens[position].cue))
    is_extra = any(tokens[position].cue == "extra" for distance, position in near if distance < 4)
    return found or (["up"] if is_extra else [])


def _is_condition(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether an amount says at which level, not by how much: `wins at half the budget`."""
    is_led = previous_cue(tokens, clause.amounts[0]) in ("condition", "with")
    return is_led and not any(tokens[at].cue in DIRECTIONS for at in clause.right)


def _timing(tokens: Sequence[Token], position: int) -> Direction | None:
    """The direction of `30% later` or `30% earlier`. Elsewhere these words name none."""
    amount = tokens[position].amount
    following = "".join(token.text for token in tokens[position + 1 : position + 2])
    return _TIMINGS.get(following) if amount and amount.dimension in RELATIVE else None


def _is_score_of_name(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether an amount is the level of what is beaten, as in `beats Aster (63%)`."""
    first = clause.amounts[0]
    if tokens[first - 1].text == "of" and clause.leading.get(first - 1) == "baseline":
        return not any(tokens[at].cue in DIRECTIONS for at in clause.right)
    around = tokens[max(0, first - 2) : first + 2]
    if [token.cue for token in around[1:]] != ["open", "", "close"] or not around[0].is_name:
        return False
    return around[2].amount is not None and around[2].amount.dimension in ("percent", "number")


def _beats(tokens: Sequence[Token], position: int) -> bool:
    """Whether a word after an amount is a verb such as `beats`: `1% of the weights beats X`.

    A word that touches a multiple is none, and says what is multiplied: `2× as fast as X`.
    """
    before, verb, *following = tokens[position - 1 : position + 2]
    if before.amount and before.amount.dimension == "ratio":
        return False
    return verb.cue == "better" and any(token.text == verb.text for token in following)


def sense(tokens: Sequence[Token], clause: Clause, amount: Amount, directed: bool) -> Sense:
    """Whether an amount is a change, a share or a level. `directed` if a direction is named."""
    if amount.dimension == "ratio" or amount.direction:
        return "change"
    before = previous_cue(tokens, clause.amounts[0])
    after = [tokens[position].cue for position in clause.right[:3]]
    # `Comes to 30% less` reaches no level.
    is_reached = before == "to" and not (
        amount.dimension == "percent" and DIRECTIONS & {*after[:1]}
    )
    if clause.paired or is_reached or before == "from":
        return "share" if amount.fraction or after[:1] == ["of"] else "level"
    if _follows_de(tokens, clause) and _after_verb(tokens, clause) & {"to", "reach"}:
        return "share" if amount.dimension == "percent" else "level"
    if before in DIRECTIONS or (before == "by" and (directed or amount.dimension != "number")):
        return "change"
    if amount.dimension == "points":
        return "change" if directed else "level"
    if amount.dimension not in RELATIVE:
        return "change" if set(after[:1]) & DIRECTIONS else "level"
    is_part = after[:1] == ["of"] and tokens[clause.right[0]].text == "of"
    if is_part and tokens[clause.amounts[0] - 1].text == "within":
        return "change"
    verbs = (tokens[at].cue for at in clause.left if tokens[at].cue in DIRECTIONS | {"keep"})
    # `Keeps a drop of 1%` names the change.
    is_named = before == "of" and any(tokens[at].cue in DIRECTIONS for at in clause.left[-4:])
    kept = next(verbs, "") == "keep" and not is_named
    if is_part or (kept and not set(after) & DIRECTIONS):
        return "share"
    if directed:
        return "change"
    return "share" if amount.fraction or _follows_de(tokens, clause) else "level"


def explicit(tokens: Sequence[Token], clause: Clause, position: int) -> set[str]:
    """The qualifiers and the sense that need no guess, since their words touch the amount."""
    before = tokens[max(0, clause.amounts[0] - 5) : clause.amounts[0]][::-1]
    if position != clause.amounts[0]:
        before = before[:0] if clause.paired else before
    touching = list(takewhile(lambda t: t.cue in TRANSPARENT - {"open"}, before))
    lead, *earlier = [token.cue for token in before[len(touching) :]] or [""]
    following = [token for token in tokens[position + 1 : position + 3] if token.cue != "filler"]
    follow = following[0].cue if following else ""
    found = {token.cue for token in touching} & QUALIFIERS
    if lead in DIRECTIONS and not before[len(touching)].text.isascii():
        found |= {*earlier[:1]} & QUALIFIERS
    found |= {_POSTPOSED[follow]} if follow in _POSTPOSED else set()
    found |= {t.cue for t in tokens[clause.start : clause.end] if t.text in _ADVERBS}
    found |= {"multiple"} if clause.is_multiple else set()
    # `No model that we tried exceeds 70%` is an upper bound.
    if any(token.text in _HEDGES for token in tokens[max(0, position - 14) : position]):
        found -= BOUNDS
    is_worded = any(tokens[at].cue in DIRECTIONS for at in clause.right[:3])
    # To recover 30% of a loss is to reduce it by 30%.
    is_regained = lead == "keep" and before[len(touching)].text.startswith(("recover", "恢复"))
    # `Keeps 30% of the gain` is a level, and `takes the saving to 30%` is a change.
    is_kept = lead == "keep" and follow == "of" and not is_regained
    leading = {token.text for token in before[len(touching) + 1 :][:2]}
    is_of_change = lead == "to" and bool(leading & (_CHANGES | _LIMITS))
    if is_kept or (remains(tokens, clause) and not (is_worded or is_regained or is_of_change)):
        return found | {"level"}
    is_part = follow == "of" and following[0].text == "of"
    if (
        lead == "by"
        or lead in DIRECTIONS
        or (is_worded and not is_part and lead != "keep")
        or _timing(tokens, position)
    ):
        return found | {"change"}
    return found | {"part"} if is_part and not is_regained else found


def remains(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether the clause's amount is what is kept or reached, as in `down to 30%`."""
    first = clause.amounts[0]
    if previous_cue(tokens, first) in ("to", "keep"):
        # `To within 1%` is a distance, and a bracket says something of its own.
        return {"within", "("}.isdisjoint(token.text for token in tokens[max(0, first - 2) : first])
    return _follows_de(tokens, clause) and "to" in _after_verb(tokens, clause)


def denies(token: Token) -> bool:
    return token.text in _DENIALS


def negates(token: Token) -> bool:
    return token.text in _NEGATIONS


def is_denied(tokens: Sequence[Token], position: int) -> bool:
    """Whether an amount is denied: `does not cut it by 5%`. `Does not exceed 5%` is a bound."""
    for at in reversed(range(max(0, position - _DENIAL_REACH), position)):
        token = tokens[at]
        if denies(token) or (negates(token) and tokens[at + 1].cue in ("reach", "to", "causes")):
            return True
        if token.amount or token.cue in SEPARATORS | {"at_least", "at_most", "open", *MARKERS}:
            break
    return False


def counted(tokens: Sequence[Token], position: int) -> tuple[str, ...]:
    """The terms of the noun phrase after a number."""
    terms: list[str] = []
    for token in tokens[position + 1 : position + 1 + _LONGEST_NOUN]:
        if token.amount and not terms:
            continue
        is_particle = token.text == "的" or (token.cue == "filler" and not token.text.isascii())
        if token.cue and not token.terms and not is_particle:
            break
        if terms and token.text.endswith("ed") and token.text.isascii():
            break
        terms += token.terms
    return tuple(terms)


def lacking(tokens: Sequence[Token], positions: Iterable[int]) -> list[int]:
    """The positions, of those given, that lie in a phrase such as `without any tuning`."""

    def is_absent(position: int) -> bool:
        earlier = reversed(tokens[max(0, position - _LONGEST_NOUN) : position])
        opener = next((t for t in earlier if t.text in _ABSENCES or t.cue not in _IN_NOUN), None)
        return opener is not None and opener.text in _ABSENCES

    return list(filter(is_absent, positions))


def _follows_de(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether the clause's amount follows 的, as in 原来的 30% and 原来的约 30%."""
    before = tokens[max(0, clause.amounts[0] - 3) : clause.amounts[0]]
    return [token.text for token in before if token.cue not in QUALIFIERS][-1:] == ["的"]


def _after_verb(tokens: Sequence[Token], clause: Clause) -> set[str]:
    """The cues between the amount and the last direction before it."""
    cues = (tokens[position].cue for position in reversed(clause.left))
    return set(takewhile(lambda cue: cue not in DIRECTIONS, cues))


def measured(tokens: Sequence[Token], clause: Clause, core: Sequence[int]) -> list[int]:
    """The words for what is measured: the object of `cuts`, the subject of 降低, a later noun."""
    first = clause.amounts[0]
    words = [at for at in core if tokens[at].terms and not tokens[at].is_name]
    verbs = [at for at in clause.left if tokens[at].cue in DIRECTIONS]
    before = [at for at in words if at < first]
    if verbs and tokens[verbs[-1]].text.isascii():
        before = [at for at in before if at > verbs[-1]]
    elif tokens[first - 1].text.isascii() and tokens[first - 1].text != "of":
        before = []
    return before[-3:] + [at for at in words if at > first][:3]
