"""What a doubt turns on: the one thing that its job varies, or why there is no job.

Each setting, and each thing that no job can vary, scores for where it is named and for being given
two levels. The highest wins.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, cast

from claimflow.flags.records import FlagOccurrence
from claimflow.measure.factors import EngineName
from claimflow.measure.plan import Expectation
from claimflow.measure.planning import reasons
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import NoJobError
from claimflow.measure.planning.levels import LOADS
from claimflow.measure.planning.mentions import OUT_OF_REACH, SettingMention, mentions_in
from claimflow.measure.planning.scope import SetupScope, Values
from claimflow.measure.planning.sentence import version_of
from claimflow.model import FlagKind

# Two levels are what a dispute is made of. What a set-up always lists counts for less.
IN_THE_DOUBT, BESIDE_A_SPEED, ON_SEVERAL_LINES, CHANGED = 2, 1, 1, 2
TWO_LEVELS, TWO_BESIDE_SPEEDS, BEYOND_JOBS = 3, 1, 3
IN_EVERY_SETUP = -2
MOST_LEVELS = 6


class DisputedPoint(NamedTuple):
    """What a doubt's job compares. `varied` gives the levels of each factor, or of the load."""

    engines: list[EngineName]
    varied: Values


def point_of(
    doubt: SetupScope, context: SetupScope, flag: FlagOccurrence, claims: Sequence[Expectation]
) -> DisputedPoint:
    """The engines and the levels that a doubt's job compares. Raises NoJobError.

    `context` and `claims` cover both the doubt and its passage.
    """
    factors, mentions = doubt.lexicon.factors, mentions_in(context)
    named = {name: [m for m in mentions if m.name == name] for name in _candidates(doubt)}
    levels = {name: _levels(name, own, doubt, context) for name, own in named.items()}
    scores = {name: _score(name, own, doubt, context) for name, own in named.items() if own}
    best = max((name for name in scores if scores[name] > 0), key=scores.__getitem__, default="")
    disputed = best if claims or best not in OUT_OF_REACH else ""
    reasons.require_a_speed(doubt, context, flag.kind, disputed, claims)
    if best in (*OUT_OF_REACH, "gpu", "model"):
        raise reasons.out_of_reach(best, named[best][-1].level)
    if not best or any(c.conditions.engine == "other" for c in claims if c.text in doubt.plain):
        reasons.require_one_setup(doubt, claims)
    # A state cache of no given type, that moves TTFT, is a hybrid model's prefix cache.
    if best == "state_dtype" and not levels[best] and "ttft" in context.speeds:
        best = "prefix_cache"
    varied = {
        "engine_version" if name not in (*factors, *LOADS) else name: (
            factors[name].compared(levels[name]) if name in factors else levels[name]
        )
        for name in [best, *_left_open(doubt, flag, claims, best)]
        if name not in ("", "engine")
    }
    if best in factors and (needed := factors[best].needs):
        varied[needed] = [lv for lv in factors[needed].compared(levels[needed]) if lv][-1:]
    engines = levels[best] if best == "engine" else [_engine(doubt, context, best, varied)]
    return DisputedPoint(engines, varied)


def _candidates(scope: SetupScope) -> list[str]:
    """The names of all that a doubt may turn on, in the order that breaks a tie.

    The count of cards, the engine and the load come late, since every set-up has them.
    """
    factors = [name for name in scope.lexicon.factors if name not in ("gpus", "engine_version")]
    versions = map(version_of, CUES.table("engine"))
    return [*factors, *versions, *OUT_OF_REACH, "engine", "gpus", *LOADS, "gpu", "model"]


def _levels(
    name: str, mentions: Sequence[SettingMention], doubt: SetupScope, context: SetupScope
) -> list[Any]:
    """The levels to compare: those near a speed or the doubt, and the one in use; else all."""
    near = _beside_speeds(mentions, doubt, context)
    if _distinct(name, near, doubt)[1:]:
        mentions = [each for each in mentions if each in near or _is_present(each, context)]
    return _distinct(name, mentions, doubt)


def _is_present(mention: SettingMention, context: SetupScope) -> bool:
    sentences = context.by_line[mention.line]
    return mention.is_live and any(CUES.says("doubt.present", each.plain) for each in sentences)


def _beside_speeds(
    mentions: Sequence[SettingMention], doubt: SetupScope, context: SetupScope
) -> list[SettingMention]:
    lines = {*doubt.lines, *context.lines_on_speed}
    return [each for each in mentions if each.line in lines and each.role != "held"]


def _distinct(name: str, mentions: Sequence[SettingMention], scope: SetupScope) -> list[Any]:
    found = list(dict.fromkeys(each.level for each in mentions if each.level is not None))
    factor = scope.lexicon.factors.get(name)
    definite = factor.definite(found) if factor else found
    if len(definite) == 1 and _are_opposed(name, scope):
        definite = [level for level in found if level is not True]
    return definite[:MOST_LEVELS]


def _are_opposed(name: str, scope: SetupScope) -> bool:
    """Whether a sentence sets two levels against each other, as `a draft model beats EAGLE`."""
    return any(
        one.values != other.values and CUES.says("doubt.versus", s.plain[one.end : other.start])
        for s in scope.parsed
        for one, other in pairwise(sorted(e for e in s.spans if e.name == name and e.values))
    )


def _score(
    name: str, mentions: Sequence[SettingMention], doubt: SetupScope, context: SetupScope
) -> int:
    """How likely the doubt turns on `name`. Zero for a setting with no levels to compare."""
    factor, is_beyond = doubt.lexicon.factors.get(name), name in OUT_OF_REACH
    live = [each for each in mentions if each.is_live]
    has_two = not is_beyond and len(_levels(name, mentions, doubt, context)) > 1
    # Every set-up has a count of cards. Only talk of sharding asks for another.
    has_usual = factor and factor.levels and (name != "gpus" or any(m.level is None for m in live))
    if not (has_two or has_usual or is_beyond):
        return 0
    lines = {each.line for each in live}
    near = [each for each in _beside_speeds(mentions, doubt, context) if each.exact]
    return (
        IN_THE_DOUBT * (not lines.isdisjoint(doubt.lines))
        + BESIDE_A_SPEED * (not lines.isdisjoint(context.lines_on_speed))
        + ON_SEVERAL_LINES * (len(lines) > 1)
        + CHANGED * any(each.role == "changed" and each.exact for each in live)
        + TWO_LEVELS * has_two
        + TWO_BESIDE_SPEEDS * (has_two and len(_distinct(name, near, doubt)) > 1)
        + BEYOND_JOBS * (is_beyond and bool(live))
        + IN_EVERY_SETUP * (name in ("gpus", "engine", "gpu", "model", *LOADS))
    )


def _left_open(
    doubt: SetupScope, flag: FlagOccurrence, claims: Sequence[Expectation], disputed: str
) -> list[str]:
    """The factors to vary as well: the prefix cache, if it is unstated and may explain a gap."""
    own = [claim for claim in claims if claim.line in doubt.lines and not claim.baseline]
    matters = any(claim.metric == "ttft" or not disputed for claim in own)
    is_unstated = "prefix_cache" not in doubt.whole.stated | doubt.whole.of_figures
    is_conflict = flag.kind is FlagKind.CONFLICTING_MEASUREMENTS
    is_wondered = any(s.is_hedged and "prefix_cache" in s.named for s in doubt.parsed)
    is_open = is_wondered or (is_conflict and matters and is_unstated)
    return ["prefix_cache"] if is_open and disputed in ("", "engine") else []


def _engine(doubt: SetupScope, context: SetupScope, disputed: str, varied: Values) -> EngineName:
    """The engine named nearest to the doubt, or else the first that has the disputed levels."""
    nearest = [*doubt.parsed, *doubt.whole.parsed, *context.parsed]
    named = [e for s in nearest for e in s.values.get("engine", ()) if e != "other"]
    if named:
        return cast(EngineName, min(named, key=lambda engine: version_of(engine) != disputed))
    if other := CUES.pattern("engine.other").search(context.plain):
        raise reasons.out_of_reach("engine.other", other[0])
    if not disputed or doubt.cites_a_paper or (doubt.passage and doubt.passage.cites_a_paper):
        raise NoJobError(f"it does not say that its figures are of {reasons.OURS}")
    factor = doubt.lexicon.factors.get(disputed, doubt.lexicon.factors["gpus"])
    wanted = varied.get(disputed, ())
    able = (e for e in factor.engines if all(factor.flags(e, level) for level in wanted))
    return next(able, next(iter(factor.engines)))
