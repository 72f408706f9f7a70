"""Text to quantities: amounts first, then the words of each sentence that holds one."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from claimflow.quantities import modifiers
from claimflow.quantities.acronyms import Acronyms, expand, find_acronyms
from claimflow.quantities.amounts import find_amounts
from claimflow.quantities.clauses import DIRECTIONS, previous_cue
from claimflow.quantities.describing import describe
from claimflow.quantities.description import Description
from claimflow.quantities.divisors import divisor_of
from claimflow.quantities.quantity import ELSEWHERE, OWN, SHARED, Amount, Quantity
from claimflow.quantities.vocabulary import Token, Vocabulary
from claimflow.quantities.words import tokenise
from claimflow.text.folding import PlainText, strip_markup
from claimflow.text.sentences import sentence_spans

_BILLION = 1e9


def parse(text: str, vocabulary: Vocabulary, acronyms: Acronyms | None = None) -> list[Quantity]:
    """The quantities of a text in order. `text[q.start:q.end]` is `q.text`.

    `acronyms` are those that a longer text defines, of which this one is a part.
    """
    plain = strip_markup(text)
    amounts = find_amounts(plain.text, vocabulary.numbered)
    if not amounts:
        return []
    spans = list(sentence_spans(plain.text))
    starts = [start for start, _ in spans]
    if acronyms is None:
        acronyms = find_acronyms(plain.text, vocabulary)
    quantities: list[Quantity] = []
    for index, group in groupby(amounts, key=lambda amount: bisect_right(starts, amount.start)):
        start, end = spans[index - 1]
        tokens = expand(tokenise(plain.text, start, end, group, vocabulary), acronyms)
        found = [
            _quantity(text, plain, tokens, description, setting)
            for description, setting in _descriptions(tokens, vocabulary)
        ]
        quantities += _link_pairs(found)
    return quantities


def _is_setting(tokens: Sequence[Token], position: int, amount: Amount) -> bool:
    if amount.direction or amount.dimension == "points":
        return False
    before = previous_cue(tokens, position)
    after = tokens[position + 1 : position + 4]
    is_assigned = (
        position > 1 and tokens[position - 1].text == "=" and not tokens[position - 2].metric
    )
    if amount.dimension == "bits" or (is_assigned and amount.dimension == "number"):
        return True
    if amount.dimension == "ratio":
        compresses = any({"compression", "compression_ratio"} & set(token.terms) for token in after)
        opened = any(token.cue == "condition" for token in tokens[max(0, position - 3) : position])
        return compresses and opened
    if any(token.cue == "versus" for token in after[:1]):
        return False
    if amount.dimension == "number" and (amount.step >= 1 or amount.scale > 1):
        around = tokens[max(0, position - 3) : position + 5] if amount.scale < _BILLION else ()
        if before not in ("condition", "with") and any(t.metric == "concurrency" for t in around):
            return False
        return before not in ("from", "to", "by", "versus")
    if any(token.text == "时" for token in after[:1]) and before not in DIRECTIONS:
        return True
    return before == "condition" and not any(token.cue in DIRECTIONS for token in after)


def _descriptions(
    tokens: Sequence[Token], vocabulary: Vocabulary
) -> Iterator[tuple[Description, bool]]:
    """Each amount's description, and whether the amount is a setting.

    Settings are words to the results around them, so the results are described first.
    """
    amounts = {at: token.amount for at, token in enumerate(tokens) if token.amount}
    results = [at for at, amount in amounts.items() if not _is_setting(tokens, at, amount)]
    of_results = {d.position: d for d in describe(tokens, results, vocabulary)}
    if len(results) == len(amounts):
        yield from ((description, False) for description in of_results.values())
        return
    hosts = {at: d for d in of_results.values() for at in (*d.clause.leading, *d.clause.trailing)}
    for description in describe(tokens, list(amounts), vocabulary):
        position = description.position
        if position not in of_results and (host := hosts.get(position)):
            # A condition is told from its like by the result that it is a condition of.
            words = (at for at, weight in host.weights.items() if weight == OWN)
            description.weights |= {
                at: SHARED for at in words if description.weights.get(at, 0) < SHARED
            }
        yield of_results.get(position, description), position not in of_results


def _quantity(
    text: str,
    plain: PlainText,
    tokens: Sequence[Token],
    description: Description,
    setting: bool,
) -> tuple[Quantity, bool]:
    """The quantity, and whether it ends a pair that the previous one began."""
    amount, clause, position = description.amount, description.clause, description.position

    def terms(positions: Iterable[int]) -> frozenset[str]:
        return frozenset(term for at in positions for term in tokens[at].terms)

    start, end = plain.span(amount.start, amount.end)
    directions = description.directions
    roles = {at: role for at, role in description.roles.items() if at not in description.foreign}
    opener = next((t.cue for t in tokens[clause.start : clause.start + 2] if t.cue != "comma"), "")
    versus = opener in ("versus", "baseline") and clause.start > 0 and not (directions or setting)
    versus |= not setting and position > 1 and tokens[position - 1].cue == "versus"
    own = [at for at, weight in description.weights.items() if weight == OWN]
    placed = replace(amount, start=start, end=end, direction=directions[0] if directions else None)
    quantity = Quantity(
        **vars(placed),
        text=text[start:end],
        plain=plain.text[amount.start : amount.end],
        sense=description.sense,
        remains=modifiers.remains(tokens, clause),
        denied=modifiers.is_denied(tokens, position),
        directions=frozenset(directions),
        qualifiers=frozenset(description.qualifiers),
        explicit=frozenset(modifiers.explicit(tokens, clause, position)),
        metrics=description.metrics,
        inherits_metric=description.inherits_metric,
        noun=modifiers.counted(tokens, position) if amount.dimension == "number" else (),
        subject=terms(description.core),
        measured=terms(modifiers.measured(tokens, clause, description.core)),
        baseline=terms(at for at, role in roles.items() if role == "baseline"),
        condition=terms(at for at, role in roles.items() if role == "condition"),
        lacking=terms(modifiers.lacking(tokens, own)),
        per=divisor_of(plain.text, amount),
        names=terms(at for at in own if tokens[at].is_name),
        term_weights=_term_weights(tokens, description),
        setting=setting,
        is_baseline=(clause.paired and position == clause.amounts[0]) or versus,
    )
    goes_on = position > 1 and tokens[position - 1].cue == "to" and tokens[position - 2].amount
    return quantity, bool((clause.paired and position == clause.amounts[1]) or versus or goes_on)


def _term_weights(tokens: Sequence[Token], description: Description) -> dict[str, float]:
    """Each term's closeness to an amount. Terms of other list entries only are always distant."""
    weights: dict[str, float] = {}
    for at, weight in description.weights.items():
        for term in tokens[at].terms if at != description.position else ():
            if weight > weights.get(term, 0):
                weights[term] = weight
    foreign = {term for at in description.foreign for term in tokens[at].terms}
    foreign -= {term for at in (*description.item, *description.core) for term in tokens[at].terms}
    return weights | dict.fromkeys(foreign, ELSEWHERE)


def _link_pairs(found: Sequence[tuple[Quantity, bool]]) -> list[Quantity]:
    quantities = [quantity for quantity, _ in found]
    for index, (quantity, ends_pair) in enumerate(found):
        nearby = range(index - 1, max(-1, index - 4), -1)
        at = next((n for n in nearby if quantities[n].dimension == quantity.dimension), None)
        if not ends_pair or at is None:
            continue
        if not quantity.is_baseline:
            quantities[index] = replace(quantity, baseline_value=quantities[at])
        elif not quantities[at].is_baseline:
            quantities[at] = replace(quantities[at], baseline_value=quantity)
    return quantities
