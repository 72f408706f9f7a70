"""Share a sentence's words out among its amounts, and give each word its part."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile

from claimflow.quantities.vocabulary import Token

DIRECTIONS = frozenset({"up", "down", "better", "worse"})
QUALIFIERS = frozenset({"up_to", "reaching", "at_least", "at_most", "about", "average"})
SEPARATORS = frozenset({"stop", "clause", "comma", "and"})
VERBS = DIRECTIONS | {"verb", "keep", "reach"}
MARKERS = {"baseline": "baseline", "versus": "baseline", "condition": "condition"}
MARKERS["with"] = "condition"
TRANSPARENT = QUALIFIERS | {"filler", "reach", "open", "respectively"}

_BETWEEN_LISTED = QUALIFIERS | {"and", "comma"}
_BETWEEN_PAIRED = QUALIFIERS | DIRECTIONS | {"to", "filler", "reach"}
_CUT_STRENGTH = {"stop": 9, "clause": 7, "versus": 6, "comma": 5, "and": 4, "with": 3}
_CUT_STRENGTH |= {"baseline": 2, "open": 2, "close": 2, "verb": 1, "keep": 1, "condition": 1}
_JUDGES = ("better", "worse")
_REACH = 60


@dataclass
class Clause:
    """A run of amounts (`A`, `A and B`, `from A to B`) with the token positions around it."""

    amounts: list[int]
    paired: bool = False
    start: int = 0
    end: int = 0
    left: list[int] = field(default_factory=list)
    """The words before the run that say what is measured. `right` holds those after it."""
    right: list[int] = field(default_factory=list)
    subject: list[int] = field(default_factory=list)
    leading: dict[int, str] = field(default_factory=dict)
    """The role, condition or baseline, of words before the run. `trailing` is for those after."""
    trailing: dict[int, str] = field(default_factory=dict)
    lead_in: list[int] = field(default_factory=list)
    is_multiple: bool = False
    """Whether it has the form of `2× the latency of`."""


def previous_cue(tokens: Sequence[Token], position: int) -> str:
    """The part played by the word before, passing over qualifiers and articles."""
    earlier = reversed(tokens[max(0, position - 5) : position])
    return next((token.cue for token in earlier if token.cue not in TRANSPARENT), "")


def split_clauses(tokens: Sequence[Token], positions: Sequence[int]) -> list[Clause]:
    """One clause for each run among the amounts at `positions`."""
    clauses = _runs(tokens, positions)
    if not clauses:
        return []
    clauses[-1].end = len(tokens)
    for one, other in pairwise(clauses):
        one.end = other.start = _cut(tokens, one, other)
    for clause in clauses:
        clause.start = max(clause.start, clause.amounts[0] - _REACH)
        clause.end = min(clause.end, clause.amounts[-1] + _REACH)
        _read_left(tokens, clause)
        _read_right(tokens, clause)
        _read_multiple(tokens, clause)
    return clauses


def _runs(tokens: Sequence[Token], positions: Sequence[int]) -> list[Clause]:
    clauses: list[Clause] = []
    for position in positions:
        if clauses and len(clauses[-1].amounts) < _REACH:
            run = clauses[-1]
            last = run.amounts[-1]
            one, other = tokens[last].amount, tokens[position].amount
            # The slash of `5 kWh/day to 9 kWh/day` divides no list.
            is_per = tokens[last + 1].text == "/" and position > last + 3
            cues = {token.cue for token in tokens[last + 1 + is_per : position]}
            if one and other and one.dimension == other.dimension and not run.paired:
                run.paired = len(run.amounts) == 1 and _is_pair(tokens, last, position, cues)
                is_listed = bool(cues) and cues <= _BETWEEN_LISTED and position - last < 4
                # What follows an amount at once belongs to it alone.
                if run.paired or (is_listed and tokens[last + 1].cue != "average"):
                    run.amounts.append(position)
                    continue
        clauses.append(Clause([position]))
    return clauses


def _is_pair(tokens: Sequence[Token], first: int, second: int, between: set[str]) -> bool:
    opened = any(token.cue == "from" for token in tokens[max(0, first - 6) : first])
    has_arrow = any(token.text in ("→", "->") for token in tokens[first:second])
    near = second - first < 8 and not between & SEPARATORS
    if "to" not in between:  # as in 由 8 改为 16
        return opened and near and tokens[second - 1].text in ("为", "成")
    # `Fell 360 ms to 120 ms` gives the change, and not where it began.
    is_change = not (opened or has_arrow) and previous_cue(tokens, first) in (*DIRECTIONS, "by")
    return (between <= _BETWEEN_PAIRED and not is_change) or ((opened or has_arrow) and near)


def _cut(tokens: Sequence[Token], one: Clause, other: Clause) -> int:
    """Where the words between two runs pass from the first to the second."""
    gap = range(one.amounts[-1] + 1, other.amounts[0])

    def strength(position: int) -> tuple[float, int]:
        token, following = tokens[position], tokens[position + 1]
        value: float = _CUT_STRENGTH.get(token.cue, 0)
        if token.cue == "versus" and previous_cue(tokens, gap.stop) == "by":
            value = 0
        if token.cue in DIRECTIONS and previous_cue(tokens, gap.stop) == "by":
            value = 1.5
        if token.cue in ("comma", "and"):
            opens = following.cue in VERBS | QUALIFIERS or position + 1 == gap.stop
            ends_list = any(
                other.cue == "comma" for other in tokens[max(gap.start, position - 4) : position]
            )
            joins = token.cue == "comma" and following.cue == "and"
            value += 1.5 * opens + joins * (1 if ends_list else 1.55)
        # After a Chinese comma comes the next clause's lead-in; after an English one, a list.
        return value + 1.6 * (token.text == "，"), -position if token.text == "，" else position

    best = max(gap, key=strength, default=gap.stop)
    if best < gap.stop and strength(best)[0]:
        return best
    return next((at + 1 for at in gap if tokens[at].metric), gap.start + len(gap) // 2)


def _read_left(tokens: Sequence[Token], clause: Clause) -> None:
    role = ""
    first = marker = clause.amounts[0]
    for position in range(clause.start, first):
        cue = tokens[position].cue
        if _breaks(tokens, clause, position):
            clause.lead_in += clause.subject + clause.left
            clause.subject, clause.left, role = [], [], ""
            if cue == "stop":
                clause.lead_in += clause.leading
                clause.leading = {}
        elif cue == "condition_end":
            if not role:
                clause.leading |= dict.fromkeys(clause.left, "condition")
                clause.left = []
            role = ""
        elif cue == "with" and _opens_clause(tokens, clause, position):
            continue
        elif cue in MARKERS:
            role, marker = MARKERS[cue], position
        elif cue in ("verb", "causes"):
            clause.subject += clause.left
            clause.left, role = [], ""
        elif role and cue not in QUALIFIERS and not _ends_phrase(tokens, position):
            clause.leading[position] = role
        else:
            role = role if cue in QUALIFIERS else ""
            clause.left.append(position)
    links = ("of", "(") if tokens[marker].cue == "with" else ("of",)
    if role == "condition" and any(token.text in links for token in tokens[marker:first][-3:]):
        # In "with a hit rate of 90%" the phrase is what the amount measures.
        clause.left += [at for at in range(marker, first) if clause.leading.pop(at, None)]


def _opens_clause(tokens: Sequence[Token], clause: Clause, position: int) -> bool:
    """Whether a `with` opens a clause and not a condition: `…, with an accuracy loss of 1%`."""
    follows_amount = clause.start > 0 and position <= clause.start + 1
    after_comma = position > 0 and tokens[position - 1].text == ","
    return follows_amount or (
        after_comma and all(t.cue != "comma" for t in tokens[position : clause.amounts[0]])
    )


def _breaks(tokens: Sequence[Token], clause: Clause, position: int) -> bool:
    """Whether a new predicate starts. The commas of `cuts A, B and C by` start none."""
    token = tokens[position]
    if token.text == "," and any(tokens[at].cue in DIRECTIONS for at in clause.left):
        rest = {other.cue for other in tokens[position : clause.amounts[0]]}
        return not ({"by", "and"} <= rest and not rest & VERBS)
    starts_predicate = token.cue == "and" and tokens[position + 1].cue in VERBS
    return token.cue in ("stop", "clause", "comma") or starts_predicate


def _ends_phrase(tokens: Sequence[Token], position: int) -> bool:
    """Whether a token ends a condition or a baseline, as the metric does in 比基线吞吐提升."""
    token, following = tokens[position : position + 2]
    if token.cue in VERBS or token.cue in ("by", "from"):
        return True
    is_last = following.cue in VERBS | QUALIFIERS or following.amount is not None
    return bool(token.metric) and is_last and not (token.text + following.text).isascii()


def _read_right(tokens: Sequence[Token], clause: Clause) -> None:
    role = "right"
    last = clause.amounts[-1]
    for position in range(last + 1, clause.end):
        cue = tokens[position].cue
        if cue in MARKERS:
            compares = MARKERS[cue] == "baseline" and tokens[position - 1].cue not in _JUDGES
            attaches = role or (cue != "with" and tokens[position - 1].cue in SEPARATORS)
            role = MARKERS[cue] if attaches or compares else ""
        elif cue in ("stop", "clause", "verb", "keep") or tokens[position].text == "时":
            role = ""
        elif cue == "and" and role == "right" and _joins_nouns(tokens, clause, position):
            clause.right.append(position)
        elif cue in ("comma", "and"):
            listing = role != "right" and tokens[position].text != "，"
            role = role if listing and _continues_list(tokens, position) else ""
        elif role == "right":
            clause.right.append(position)
        elif role:
            clause.trailing[position] = role


def _read_multiple(tokens: Sequence[Token], clause: Clause) -> None:
    """Make a baseline of the name in 是 Aster 的 2 倍 and in `2× the throughput of Aster`."""
    amount = tokens[clause.amounts[0]].amount
    if not amount or amount.dimension != "ratio":
        return
    left = list(dropwhile(lambda at: tokens[at].cue in QUALIFIERS, reversed(clause.left)))
    if left and tokens[left[0]].text == "的":
        # The verb may be a qualifier too, as 约为 is.
        owner = takewhile(lambda at: tokens[at].cue not in {"reach", "to", *QUALIFIERS}, left)
        if (words := list(owner)) != left:
            clause.leading |= {at: "baseline" for at in words if tokens[at].is_name}
            clause.is_multiple = True
    elif clause.right and tokens[clause.right[0]].text in ("the", "that"):
        words = list(dropwhile(lambda at: tokens[at].cue != "of", clause.right))
        if words and (tokens[words[0] - 1].metric or words[0] == clause.right[0] + 1):
            clause.trailing |= {at: "baseline" for at in words if tokens[at].is_name}
            clause.is_multiple = True


def _continues_list(tokens: Sequence[Token], separator: int) -> bool:
    following = tokens[separator + 1 : separator + 2]
    if tokens[separator].cue == "comma":
        return any(token.is_name or token.cue == "and" for token in following)
    return not any(token.cue in VERBS for token in following)


def _joins_nouns(tokens: Sequence[Token], clause: Clause, separator: int) -> bool:
    """Whether an `and` joins nouns: `less compute and memory`, not `faster and more accurate`."""
    following = tokens[separator + 1 : min(separator + 3, clause.end)]
    if not following or following[0].cue or not clause.right:
        return False
    if not any(tokens[at].metric for at in (*clause.left, *clause.right)):
        return any(token.metric for token in tokens[separator : min(separator + 4, clause.end)])
    ends = len(following) == 1 or following[1].cue not in DIRECTIONS
    return bool(tokens[separator - 1].metric and following[0].metric) and ends
