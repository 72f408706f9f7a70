"""Pair a list of amounts with its list of things: `A and B by 2× and 3×, respectively`."""

from collections.abc import Iterator, Sequence

from claimflow.quantities.clauses import MARKERS, VERBS, Clause
from claimflow.quantities.vocabulary import Token

_ENDS_ITEM = VERBS | set(MARKERS) | {"stop", "clause", "by", "respectively", "condition_end"}
_LONGEST_ITEM = 9
_REACH = 60

Items = list[list[int]]


def find_items(tokens: Sequence[Token], clause: Clause, results: frozenset[int]) -> Items | None:
    """The token positions of the thing that each amount of the run belongs to."""
    first, last = clause.amounts[0], clause.amounts[-1]
    before = range(max(0, first - _REACH), first)
    after = range(last + 1, clause.end)

    def lists_in(region: range) -> list[Items]:
        chains = _chains(tokens, region, results)
        return [items for chain in chains if (items := _fit(tokens, chain, len(clause.amounts)))]

    # A closing `respectively` may serve several runs.
    later = range(last + 1, min(len(tokens), last + _REACH))
    closing = next((at for at in later if tokens[at].cue == "respectively"), clause.end)
    candidates = lists_in(before) + lists_in(after) or lists_in(range(clause.end, closing))[-1:]

    def remoteness(items: Items) -> int:
        start, end = items[0][0], items[-1][-1]
        alike = all(any(tokens[at].is_name for at in item) for item in items) or all(
            any(tokens[at].metric for at in item) for item in items
        )
        is_cut_off = any(token.text == ":" for token in tokens[end:first])
        return (first - end if end < first else start - last) - 8 * alike + 16 * is_cut_off

    return min(candidates, key=remoteness, default=None)


def _chains(tokens: Sequence[Token], region: range, results: frozenset[int]) -> Iterator[Items]:
    """Each stretch of phrases that only commas and conjunctions divide."""
    chain: Items = [[]]
    depth = 0
    for position in region:
        token = tokens[position]
        depth = max(0, depth + (token.cue == "open") - (token.cue == "close"))
        names_metric = bool(token.metric) and token.text.endswith(("up", "比"))
        ends = token.cue in _ENDS_ITEM and not names_metric
        if position in results or ends or token.text in ("，", "over"):
            yield chain
            chain = [[]]
        elif token.cue in ("and", "comma") and not depth:
            chain.append([])
        elif token.terms or not token.cue:
            chain[-1].append(position)
    yield chain


def _fit(tokens: Sequence[Token], chain: Items, count: int) -> Items | None:
    items = [item for item in chain if item]
    if len(items) > count:
        # An introductory phrase, or what follows the list, is set off by a comma too.
        joined = [n for n, item in enumerate(items) if n and _joins(tokens, item[0])]
        if not joined or joined[-1] + 1 < count:
            return None
        items = items[joined[-1] + 1 - count : joined[-1] + 1]
    if len(items) != count or not any(_joins(tokens, item[0]) for item in items[1:]):
        return None
    if any(len(item) > _LONGEST_ITEM for item in items[1:-1]):
        return None
    width = max(len(item) for item in items[1:-1] or [min(items, key=len)]) + 2
    head, *middle, tail = items
    head, tail = head[-width:], tail[:width]
    inside = [n for n in range(len(head) - 1) if tokens[head[n + 1] - 1].text == "in"]
    items = [head[inside[-1] + 1 :] if inside else head, *middle, tail]
    if sum(any(tokens[at].metric for at in item) for item in items) == 1 and count == 2:
        # A metric that only one end names is the head of the whole list.
        items = [[at for at in item if not tokens[at].metric] or item for item in items]
    return items


def _joins(tokens: Sequence[Token], item_start: int) -> bool:
    """Whether the last separator before an item is a conjunction."""
    cues = (token.cue for token in reversed(tokens[max(0, item_start - 3) : item_start]))
    return next((cue for cue in cues if cue in ("and", "comma")), "") == "and"
