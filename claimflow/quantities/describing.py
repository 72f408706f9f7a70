"""Say what each amount of a sentence is about. A clause borrows what it leaves unsaid."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from claimflow.quantities import modifiers
from claimflow.quantities.clauses import DIRECTIONS, Clause, previous_cue, split_clauses
from claimflow.quantities.lists import find_items
from claimflow.quantities.quantity import RELATIVE, Amount, Direction, Sense
from claimflow.quantities.vocabulary import Token, Vocabulary

# How closely a word belongs to a quantity, by where it stands.
OWN = 1.0
BORROWED = 0.7
SHARED = 0.55
ELSEWHERE = 0.15

_SUBJECT_WORDS = 6
_NEIGHBOURS = 6
_REACH = 80


@dataclass
class Description:
    """Token positions, sorted by the part that they play for one amount."""

    position: int
    amount: Amount
    clause: Clause
    core: list[int]
    roles: dict[int, str]
    weights: dict[int, float]
    qualifiers: set[str]
    directions: list[Direction]
    metrics: tuple[str, ...] = ()
    borrowed: bool = False
    sense: Sense = "level"
    item: list[int] = field(default_factory=list)
    foreign: set[int] = field(default_factory=set)
    """The other items of its list."""


def describe(
    tokens: Sequence[Token], positions: Sequence[int], vocabulary: Vocabulary
) -> list[Description]:
    clauses = split_clauses(tokens, positions)
    results = frozenset(positions)
    described: list[Description] = []
    for index, clause in enumerate(clauses):
        run = _describe_run(tokens, clause, results, vocabulary)
        earlier = described[-max(_NEIGHBOURS, len(run)) :]
        for place, description in enumerate(run):
            _share_context(tokens, description, clauses, index)
            if earlier:
                parallel = len(run) > 1 and len(earlier) >= len(run) and not clause.paired
                model = earlier[place - len(run)] if parallel else _model(description, earlier)
                _borrow(tokens, description, model)
                if parallel and not description.foreign:
                    _inherit_item(description, model, earlier[-len(run) :])
        described += run
    for host, aside in pairwise(described):
        _resume(tokens, host, aside)
    for index, description in enumerate(described):
        if not description.metrics:
            _borrow_late(tokens, description, described[index + 1 : index + 3], vocabulary)
        nearby = range(max(0, description.position - _REACH), description.position + _REACH)
        for position in nearby[: len(tokens) - nearby.start]:
            if position in description.foreign or position not in description.weights:
                description.weights[position] = ELSEWHERE
    return described


def _metrics(
    tokens: Sequence[Token], positions: Iterable[int], anchor: int, vocabulary: Vocabulary
) -> tuple[str, ...]:
    """Heads come before their modifiers, as `latency` in `cache latency`, then the nearest."""
    named = {at for at in positions if tokens[at].metric}

    def rank(at: int) -> tuple[bool, float]:
        modifies = not tokens[at].cue and any(
            head in named and not any(token.cue for token in tokens[at + 1 : head + 1])
            for head in (at + 1, at + 2)
        )
        is_thing = tokens[at].metric in vocabulary.things and not -3 < at - anchor <= 4
        return modifies or is_thing, abs(at - anchor - 0.6)

    return vocabulary.narrowest(tokens[at].metric for at in sorted(named, key=rank))


def _describe_run(
    tokens: Sequence[Token], clause: Clause, results: frozenset[int], vocabulary: Vocabulary
) -> list[Description]:
    listed = len(clause.amounts) > 1 and not clause.paired
    items = find_items(tokens, clause, results) if listed else None
    qualifiers = modifiers.qualifiers(tokens, clause)
    directions = modifiers.directions(tokens, clause)
    run = []
    for place, position in enumerate(clause.amounts):
        amount = tokens[position].amount
        assert amount is not None
        own = items[place] if items else []
        foreign = {at for item in items or () for at in item} - set(own)
        core = [at for at in (*clause.left, *clause.right) if at not in foreign]
        roles = {at: r for at, r in (clause.leading | clause.trailing).items() if at not in foreign}
        weights = dict.fromkeys((*clause.lead_in, *clause.subject), SHARED)
        weights |= dict.fromkeys((*core, *roles, *own, *clause.subject[-_SUBJECT_WORDS:]), OWN)
        description = Description(
            position,
            amount,
            clause,
            core,
            roles,
            weights,
            modifiers.qualifiers_in_run(tokens, clause, place, qualifiers),
            [amount.direction] if amount.direction else directions,
            sense=modifiers.sense(tokens, clause, amount, directed=bool(directions)),
            item=own,
            foreign=foreign,
        )
        description.metrics = _metrics(tokens, {*core, *own}, position, vocabulary)
        run.append(description)
    return run


def _share_context(
    tokens: Sequence[Token], description: Description, clauses: Sequence[Clause], index: int
) -> None:
    """An opening phrase holds for the clauses after it, a closing one for those before."""
    clause = clauses[index]
    earlier = clauses[max(0, index - _NEIGHBOURS) : index][::-1]
    later = clauses[index + 1 : index + 1 + _NEIGHBOURS]
    for role in ("condition", "baseline"):
        if role in clause.leading.values() or role in clause.trailing.values():
            adds = role == "condition" and role not in clause.leading.values()
            offers = [other.leading for other in earlier if adds]
        else:
            offers = [other.leading for other in earlier]
            if role == "baseline" or not _names_its_case(tokens, clause):
                offers += [other.trailing for other in later]
        offer = next((offer for offer in offers if role in offer.values()), {})
        for position in (at for at in offer if offer[at] == role):
            description.roles.setdefault(position, role)
            description.weights.setdefault(position, SHARED)
    if not any(tokens[at].terms for at in clause.subject):
        for other in earlier[::-1][:1]:
            for position in (*other.lead_in, *other.subject):
                description.weights.setdefault(position, SHARED)


def _inherit_item(description: Description, model: Description, run: Sequence[Description]) -> None:
    """A run without a list of its own follows the amounts before it, one for one."""
    for position in (*model.core, *model.clause.trailing):
        description.weights.setdefault(position, BORROWED)
    description.item = [model.position, *model.item]
    description.weights |= dict.fromkeys(description.item, OWN)
    others = {at for other in run for at in (other.position, *other.item)}
    description.foreign = others - set(description.item)


def _names_its_case(tokens: Sequence[Token], clause: Clause) -> bool:
    """As `54% overall` does, without a preposition."""
    words = [tokens[at] for at in clause.right if tokens[at].terms and not tokens[at].cue]
    return bool(words) and not words[-1].metric


def _resume(tokens: Sequence[Token], host: Description, aside: Description) -> None:
    """In `2× (1.5× on average) faster than X` the words after the bracket belong to both."""
    clause = aside.clause
    closed = next((at for at in clause.right if tokens[at].cue == "close"), None)
    is_second_aside = _is_bracketed(tokens, host) and _is_bracketed(tokens, aside)
    if closed is None or host.clause is clause:
        return
    if tokens[clause.start].cue != "open" and not is_second_aside:
        return
    after = [at for at in clause.right if at > closed]
    host.core += after
    host.roles |= clause.trailing
    host.weights |= dict.fromkeys((*after, *clause.trailing), OWN)
    if any(tokens[at].cue in DIRECTIONS for at in after) and not host.directions:
        host.directions, host.sense = aside.directions, aside.sense


def _is_bracketed(tokens: Sequence[Token], description: Description) -> bool:
    return any(tokens[at].cue == "open" for at in description.clause.left[-2:])


def _model(description: Description, earlier: Sequence[Description]) -> Description:
    """The earlier amount that an elliptical clause most likely continues."""
    dimension = description.amount.dimension
    return next((d for d in reversed(earlier) if d.amount.dimension == dimension), earlier[-1])


def _borrow(tokens: Sequence[Token], description: Description, model: Description) -> None:
    amount, clause = description.amount, description.clause
    alike = amount.dimension == model.amount.dimension
    restates = tokens[clause.start].cue == "open"
    both_relative = {amount.dimension, model.amount.dimension} <= RELATIVE
    has_verb = any(tokens[at].cue in DIRECTIONS | {"keep"} for at in clause.left)
    has_verb |= any(
        tokens[at].cue in ("verb", "stop") for at in range(clause.start, description.position)
    )
    has_object = _has_object(tokens, clause)
    if not description.metrics and (alike or restates or both_relative) and not has_object:
        description.metrics, description.borrowed = model.metrics, True
        named = any(tokens[at].is_name for at in description.core)
        if not (named or clause.leading or clause.trailing or clause.right):
            description.weights = dict.fromkeys(model.roles, SHARED) | description.weights
        last_metric = max((at for at in model.core if tokens[at].metric), default=len(tokens))
        for position in model.core:
            follows = position > max(last_metric, model.position)
            if not (follows or (named and tokens[position].is_name)):
                description.weights.setdefault(position, BORROWED)
    if has_verb or not (alike or both_relative):
        return
    bare = not any(not tokens[at].is_name and not tokens[at].cue for at in clause.left)
    in_what = any(tokens[at].text == "in" for at in clause.right[:1])
    continues = (bare and (description.borrowed or in_what)) or previous_cue(
        tokens, description.position
    ) in (
        "by",
        "from",
    )
    if (
        not description.directions
        and continues
        and "keep" not in {tokens[at].cue for at in model.core}
    ):
        description.directions = model.directions
        if alike and description.sense == "level" and not clause.paired:
            description.sense = model.sense
    if not description.qualifiers and not restates:
        description.qualifiers = {
            f"shared_{name}" for name in model.qualifiers & {"up_to", "average"}
        }


def _has_object(tokens: Sequence[Token], clause: Clause) -> bool:
    """Whether the clause says what moves, although it is no metric that we know."""
    for side in (clause.left, clause.right):
        verb = next((at for at in side if tokens[at].cue in DIRECTIONS), None)
        if verb is not None and tokens[verb].text.isascii():
            after = [tokens[at] for at in side if verb < at <= verb + 2]
            if any(word.terms and not (word.is_name or word.cue) for word in after):
                return True
    return False


def _borrow_late(
    tokens: Sequence[Token],
    description: Description,
    later: Sequence[Description],
    vocabulary: Vocabulary,
) -> None:
    """Without a metric in its own words or before them, look at the rest of the clause."""
    clause = description.clause
    description.borrowed = True
    following = [other for other in later if other.amount.dimension == description.amount.dimension]
    is_aside = bool(following) and tokens[following[0].clause.start].cue == "open"
    if following and (
        is_aside or not any(tokens[at].terms for at in (*clause.left[-3:], *clause.right))
    ):
        description.metrics = following[0].metrics
        if not description.directions and description.sense == "level" and not is_aside:
            description.directions, description.sense = following[0].directions, following[0].sense
    if _has_object(tokens, clause):
        return
    after_in = [at for at in clause.trailing if tokens[at - 1].text == "in"]
    is_change = description.sense == "change"
    conditions = [] if is_change else list(clause.trailing)
    for positions in (after_in, clause.subject, clause.leading, conditions, clause.lead_in[-8:]):
        own = [at for at in positions if at not in description.foreign]
        description.metrics = description.metrics or _metrics(
            tokens, own, description.position, vocabulary
        )
