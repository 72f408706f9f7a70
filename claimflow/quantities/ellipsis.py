"""Ellipsis: a clause takes from its neighbours what it leaves unsaid."""

from collections.abc import Iterable, Sequence

from claimflow.quantities.clauses import DIRECTIONS, Clause, previous_cue
from claimflow.quantities.description import Description, metrics_at
from claimflow.quantities.quantity import BORROWED, OWN, RELATIVE, SHARED
from claimflow.quantities.vocabulary import Token, Vocabulary

Tokens = Sequence[Token]

_SHARED_QUALIFIERS = frozenset({"up_to", "average"})
_LEAD_IN_WORDS = 8
_ITEM_WORDS = 12


def _cues(tokens: Tokens, positions: Iterable[int]) -> set[str]:
    return {tokens[position].cue for position in positions}


def share_phrases(
    tokens: Tokens, description: Description, before: Sequence[Clause], after: Sequence[Clause]
) -> None:
    """Give an amount the condition, baseline and subject that it shares with other clauses.

    An opening phrase holds for the clauses after it, and a closing one for those before.
    """
    clause = description.clause
    openings = [other.leading for other in reversed(before)]
    for role in ("condition", "baseline"):
        if role in clause.leading.values():
            continue
        if role in clause.trailing.values():
            # An opening baseline that its own clause narrows down is the frame of them all.
            frames = [other.leading for other in before if role in other.trailing.values()]
            offers = openings if role == "condition" else frames
        elif role == "condition" and _names_its_case(tokens, clause):
            offers = openings
        else:
            offers = openings + [
                other.trailing for other in after if not _stands_alone(tokens, other)
            ]
        offer = next((offer for offer in offers if role in offer.values()), {})
        taken = [position for position in offer if offer[position] == role]
        description.roles = dict.fromkeys(taken, role) | description.roles
        description.share(taken, SHARED)
    if before and not any(tokens[at].terms for at in clause.subject):
        named = (c for c in reversed(before) if any(tokens[at].is_name for at in c.subject))
        description.share((*before[0].lead_in, *next(named, before[0]).subject), SHARED)
        if not any(tokens[at].is_name for at in clause.left):
            description.share(_agent(tokens, before[0]), SHARED)


def _stands_alone(tokens: Tokens, clause: Clause) -> bool:
    """Whether a clause keeps its closing phrase to itself, as `…, giving 2× more than X` does."""
    opening = [token.cue for token in tokens[clause.start : clause.start + 2]]
    rest = tokens[clause.amounts[-1] : clause.end]
    return opening == ["comma", "verb"] and any(token.text == "than" for token in rest)


def _agent(tokens: Tokens, clause: Clause) -> list[int]:
    """The names before the verb of `X cuts latency by`."""
    verb = next((at for at in clause.left if tokens[at].cue in {*DIRECTIONS, "keep"}), 0)
    return [at for at in clause.left if at < verb and tokens[at].is_name]


def _names_its_case(tokens: Tokens, clause: Clause) -> bool:
    """Whether a clause names its condition without a preposition: `54% overall`, `on average`."""
    if _is_the_average(tokens, clause):
        return True
    words = [tokens[at] for at in clause.right if tokens[at].terms]
    return bool(words) and not (words[-1].metric or words[-1].cue or words[-1].amount)


def _is_the_average(tokens: Tokens, clause: Clause) -> bool:
    words = [tokens[at].cue for at in clause.right if tokens[at].terms]
    return words == ["average"] and not clause.trailing


def continue_earlier(
    tokens: Tokens, run: Sequence[Description], earlier: Sequence[Description]
) -> None:
    """Fill in what a run of amounts leaves unsaid from the amounts before it.

    A lone amount continues the last one like it, and a list the amounts before, one for one.
    """
    if not earlier:
        return
    if 1 < len(run) <= len(earlier) and not run[0].clause.paired:
        models = earlier[-len(run) :]
        for description, model in zip(run, models, strict=True):
            _continue(tokens, description, model)
            if not description.foreign:
                _inherit_item(description, model, models)
        return
    for description in run:
        _continue(tokens, description, _model_of(tokens, description, earlier))


def _model_of(
    tokens: Tokens, description: Description, earlier: Sequence[Description]
) -> Description:
    """The earlier amount to continue: the nearest of this dimension, best if introduced alike."""

    def manner(one: Description) -> tuple[bool, bool]:
        is_aside = tokens[one.clause.start].cue == "open"
        return is_aside, previous_cue(tokens, one.clause.amounts[0]) == "with"

    alike = [d for d in reversed(earlier) if d.amount.dimension == description.amount.dimension]
    own = manner(description)
    parallel = [] if own[0] else [other for other in alike if manner(other) == own]
    return (parallel or alike or [earlier[-1]])[0]


def _inherit_item(description: Description, model: Description, run: Sequence[Description]) -> None:
    description.share((*model.core, *model.clause.trailing), BORROWED)
    description.item = [model.position, *model.item[-_ITEM_WORDS:]]
    description.weights |= dict.fromkeys(description.item, OWN)
    others = {at for other in run for at in (other.position, *other.item)}
    description.foreign = others - set(description.item)


def _continue(tokens: Tokens, description: Description, model: Description) -> None:
    clause = description.clause
    dimensions = {description.amount.dimension, model.amount.dimension}
    comparable = len(dimensions) == 1 or dimensions <= RELATIVE
    restates = tokens[clause.start].cue == "open"
    if (comparable or restates) and not description.metrics and not _has_object(tokens, clause):
        _take_subject(tokens, description, model)
    has_verb = _cues(tokens, clause.left) & {*DIRECTIONS, "keep"}
    has_verb |= _cues(tokens, range(clause.start, description.position)) & {"verb", "stop"}
    if has_verb or not comparable:
        return
    if not description.directions and _omits_verb(tokens, description, model):
        description.directions = model.directions
        if len(dimensions) == 1 and description.sense == "level" and not clause.paired:
            description.sense = model.sense
    if not (description.qualifiers or restates or _is_the_average(tokens, model.clause)):
        said = {qualifier.removeprefix("shared_") for qualifier in model.qualifiers}
        description.qualifiers = {f"shared_{qualifier}" for qualifier in said & _SHARED_QUALIFIERS}


def _take_subject(tokens: Tokens, description: Description, model: Description) -> None:
    """Borrow `model`'s metric and the words up to it, but no name if the clause has its own."""
    clause = description.clause
    description.metrics, description.inherits_metric = model.metrics, True
    named = any(tokens[at].is_name for at in description.core)
    if not (named or clause.leading or clause.trailing or clause.right):
        description.share(model.roles, SHARED)
    last_metric = max((at for at in model.core if tokens[at].metric), default=len(tokens))
    kept = (at for at in model.core if at <= max(last_metric, model.position))
    description.share((at for at in kept if not (named and tokens[at].is_name)), BORROWED)


def _omits_verb(tokens: Tokens, description: Description, model: Description) -> bool:
    clause = description.clause
    if "keep" in _cues(tokens, model.core):
        return False
    if previous_cue(tokens, description.position) in ("by", "from"):
        return True
    is_bare = all(tokens[at].is_name or tokens[at].cue for at in clause.left)
    says_in_what = any(tokens[at].text == "in" for at in clause.right[:1])
    return is_bare and (description.inherits_metric or says_in_what)


def _has_object(tokens: Tokens, clause: Clause) -> bool:
    """Whether the clause says what moves, although it is no metric that we know."""
    for side in (clause.left, clause.right):
        verb = next((at for at in side if tokens[at].cue in DIRECTIONS), None)
        if verb is not None and tokens[verb].text.isascii():
            after = [tokens[at] for at in side if verb < at <= verb + 2]
            if any(word.terms and not (word.is_name or word.cue) for word in after):
                return True
    return False


def resume_after_bracket(tokens: Tokens, host: Description, aside: Description) -> None:
    """Give `host` the words after a bracketed amount: `2× (1.5× on average) faster than X`."""
    clause = aside.clause
    closed = next((at for at in clause.right if tokens[at].cue == "close"), None)
    if closed is None or host.clause is clause:
        return
    both_bracketed = all(
        "open" in _cues(tokens, range(max(0, d.position - 2), d.position)) for d in (host, aside)
    )
    if tokens[clause.start].cue != "open" and not both_bracketed:
        return
    after = [at for at in clause.right if at > closed]
    host.core += after
    if any(tokens[at].metric for at in after) and (host.inherits_metric or not host.metrics):
        host.metrics, host.inherits_metric = aside.metrics, False
    if "up_to" in aside.qualifiers and "average" in _cues(tokens, after) and not host.qualifiers:
        host.qualifiers, aside.qualifiers = {"average"}, {"up_to"}
    host.roles |= clause.trailing
    host.weights |= dict.fromkeys((*after, *clause.trailing), OWN)
    if _cues(tokens, after) & DIRECTIONS and not host.directions:
        host.directions, host.sense = aside.directions, aside.sense


def find_metric(
    tokens: Tokens, description: Description, later: Sequence[Description], vocabulary: Vocabulary
) -> None:
    """Find a metric for an amount that has none: in a later amount, then in the words around."""
    clause = description.clause
    description.inherits_metric = True
    dimension = description.amount.dimension
    if model := next((other for other in later if other.amount.dimension == dimension), None):
        _anticipate(tokens, description, model)
    if description.metrics or _has_object(tokens, clause):
        return
    after_in = [at for at in clause.trailing if tokens[at - 1].text == "in"]
    closing = [] if description.sense == "change" else list(clause.trailing)
    lead_in = clause.lead_in[-_LEAD_IN_WORDS:]
    for positions in (after_in, clause.subject, clause.leading, closing, lead_in):
        own = [at for at in positions if at not in description.foreign]
        if metrics := metrics_at(tokens, own, description.position, vocabulary):
            description.metrics = metrics
            description.inherits_metric = positions is not after_in
            return


def _anticipate(tokens: Tokens, description: Description, model: Description) -> None:
    """Take the metric of a later amount, as 3× does in `up to 3× and on average 2× less memory`."""
    clause = description.clause
    if tokens[model.clause.start].cue == "open":
        description.metrics = model.metrics
    elif not any(tokens[at].terms for at in (*clause.left[-3:], *clause.right)):
        description.metrics = model.metrics
        if not description.directions and description.sense == "level":
            description.directions, description.sense = model.directions, model.sense


def pass_on_metric(tokens: Tokens, description: Description, later: Sequence[Description]) -> None:
    """Give an amount's metric to later ones that lack any, as in `TTFT: A 90 ms, B 70 ms`."""
    for other in later:
        is_alike = other.amount.dimension == description.amount.dimension
        if (
            is_alike
            and other.inherits_metric
            and not (other.metrics or _has_object(tokens, other.clause))
        ):
            other.metrics = description.metrics
