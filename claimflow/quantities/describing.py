"""Say what each amount of a sentence is about: from its own clause, then from its neighbours."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from claimflow.quantities import ellipsis, modifiers
from claimflow.quantities.clauses import Clause, split_clauses
from claimflow.quantities.description import Description, metrics_at
from claimflow.quantities.lists import find_items
from claimflow.quantities.quantity import ELSEWHERE, OWN, SHARED
from claimflow.quantities.vocabulary import Token, Vocabulary

_SUBJECT_WORDS = 6
_NEIGHBOURS = 6
# Bounds the work for each amount, so that one endless sentence takes linear time.
_REACH = 80


def describe(
    tokens: Sequence[Token], positions: Sequence[int], vocabulary: Vocabulary
) -> list[Description]:
    """A description of each amount at `positions` among the tokens of a sentence."""
    clauses = split_clauses(tokens, positions)
    results = frozenset(positions)
    described: list[Description] = []
    for index, clause in enumerate(clauses):
        run = list(_describe_run(tokens, clause, results, vocabulary))
        before = clauses[max(0, index - _NEIGHBOURS) : index]
        after = clauses[index + 1 : index + 1 + _NEIGHBOURS]
        for description in run:
            ellipsis.share_phrases(tokens, description, before, after)
        ellipsis.continue_earlier(tokens, run, described[-max(_NEIGHBOURS, len(run)) :])
        described += run
    for host, aside in pairwise(described):
        ellipsis.resume_after_bracket(tokens, host, aside)
    for index, description in enumerate(described):
        later = described[index + 1 : index + 3]
        if not description.metrics:
            ellipsis.find_metric(tokens, description, later, vocabulary)
        ellipsis.pass_on_metric(tokens, description, later[:1])
        polarity = vocabulary.polarity(next(iter(description.metrics), None))
        if modifiers.is_worst_cost(tokens, description.clause, description.directions, polarity):
            description.qualifiers.discard("at_least")
        position = description.position
        description.weights |= dict.fromkeys(description.foreign, ELSEWHERE)
        nearby = range(max(0, position - _REACH), min(position + _REACH, len(tokens)))
        description.weights = dict.fromkeys(nearby, ELSEWHERE) | description.weights
    return described


def _describe_run(
    tokens: Sequence[Token], clause: Clause, results: frozenset[int], vocabulary: Vocabulary
) -> Iterator[Description]:
    listed = len(clause.amounts) > 1 and not clause.paired
    items = find_items(tokens, clause, results) if listed else None
    qualifiers = modifiers.qualifiers(tokens, clause)
    directions = modifiers.directions(tokens, clause)
    phrases = clause.leading | clause.trailing
    for place, position in enumerate(clause.amounts):
        amount = tokens[position].amount
        assert amount is not None
        item = items[place] if items else []
        foreign = {at for other in items or () for at in other} - set(item)
        core = [at for at in (*clause.left, *clause.right) if at not in foreign]
        roles = {at: role for at, role in phrases.items() if at not in foreign}
        weights = dict.fromkeys((*clause.lead_in, *clause.subject), SHARED)
        weights |= dict.fromkeys((*core, *roles, *item, *clause.subject[-_SUBJECT_WORDS:]), OWN)
        yield Description(
            position=position,
            amount=amount,
            clause=clause,
            core=core,
            roles=roles,
            weights=weights,
            qualifiers=modifiers.qualifiers_in_run(tokens, clause, place, qualifiers),
            directions=[amount.direction, *directions] if amount.direction else directions,
            sense=modifiers.sense(tokens, clause, amount, directed=bool(directions)),
            metrics=metrics_at(tokens, (*core, *item), position, vocabulary),
            item=item,
            foreign=foreign,
        )
