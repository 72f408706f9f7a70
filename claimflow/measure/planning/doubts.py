"""What a doubt turns on: the one thing that its job varies, or why there is no job.

Each setting scores for being named by the doubt, for being named by its passage, and for having two
levels. So does each thing that no job can vary, and the highest wins.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from claimflow.flags.records import FlagOccurrence
from claimflow.measure.factors import EngineName
from claimflow.measure.plan import Expectation
from claimflow.measure.planning import reasons
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.design import NoJobError, setups_of
from claimflow.measure.planning.levels import LOADS
from claimflow.measure.planning.reading import Reading, version_of
from claimflow.measure.planning.scope import Scope, Values
from claimflow.measure.results import LATENCIES
from claimflow.model import FlagKind

BY_THE_DOUBT, BY_ITS_PASSAGE = 2, 1
TWO_IN_THE_PASSAGE, TWO_IN_ALL = 2, 1
ENOUGH = 2
MOST_LEVELS = 6

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_LEADING = re.compile(
    r"(?<![\w.,-])(?:\d+(?:\.\d+)?(?:, |,? (?:to|and|or) | ?[/、到至和] ?)){1,5}$", re.ASCII
)
_BARE = re.compile(r"(?<=[a-z] )\d{1,3}(?=\.(?!\d)| *$)")
# The engines' versions start with 0 or 1, and CUDA's and PyTorch's do not.
_VERSION = re.compile(r"(?<![\w.-])v?([01]\.\d+\.\d+)(?![\d.]\w)", re.ASCII)


class Point(NamedTuple):
    """`varied` gives the levels of each factor, or of the load."""

    engines: list[EngineName]
    varied: Values


def point_of(doubt: Scope, flag: FlagOccurrence, claims: Sequence[Expectation]) -> Point:
    """`claims` are the doubt's own and those of its passage. Raises NoJobError."""
    reasons.require_a_speed(doubt, flag.kind, claims)
    levels = _levels(doubt.whole, claims)
    best, score = max(_scores(doubt, levels, claims), key=lambda pair: pair[1], default=("", 0))
    for thing in reasons.out_of_reach(doubt):
        rival = BY_THE_DOUBT * thing.is_asked
        rival += (BY_ITS_PASSAGE + TWO_IN_THE_PASSAGE) * thing.is_told
        if score < ENOUGH or rival > score + (not thing.is_asked):
            raise NoJobError(thing.reason)
    quoted = [claim.conditions.engine for claim in claims if claim.text in doubt.plain]
    if score <= ENOUGH or "other" in quoted:
        reasons.require_one_system(doubt.whole, claims)
    # A state cache of no given type, that moves TTFT, is a hybrid model's prefix cache.
    if best == "state_dtype" and best not in doubt.whole.mentioned and "ttft" in doubt.whole.speeds:
        best = "prefix_cache"
    if score < ENOUGH:
        reasons.require_a_known_cause(claims)
        best = ""
    engines = levels["engine"] if best == "engine" else [_engine(doubt, best, levels)]
    if not (best or claims):
        unread = "what it compares is no factor that a job can vary, and no engine that it starts"
        raise NoJobError(reasons.NOT_ABOUT_SPEED.get(flag.kind, unread))
    factors = doubt.lexicon.factors
    varied = {
        "engine_version" if name == version_of(engines[0]) else name: (
            factors[name].compared(levels.get(name, [])) if name in factors else levels[name]
        )
        for name in [best, *_left_open(doubt, flag, claims, best)]
        if name not in ("", "engine")
    }
    return Point(engines, varied)


def _scores(
    doubt: Scope, levels: Values, claims: Sequence[Expectation]
) -> Iterator[tuple[str, int]]:
    passage, factors = doubt.about or doubt, doubt.lexicon.factors
    given, told = _levels(passage, claims), _names(passage.readings) | _alluded_to(passage)
    alluded_to = _alluded_to(doubt) & (told | {n for n in levels if levels[n][1:]})
    asked = _names(doubt.readings) | alluded_to
    for name in _variables(doubt):
        has_two = len(levels.get(name, ())) > 1
        has_usual_levels = name in factors and factors[name].levels
        if has_two or (has_usual_levels and (name != "gpus" or name in alluded_to)):
            score = BY_THE_DOUBT * (name in asked) + BY_ITS_PASSAGE * (name in told)
            score += TWO_IN_THE_PASSAGE if given.get(name, [])[1:] else TWO_IN_ALL * has_two
            yield name, score


def _variables(scope: Scope) -> list[str]:
    """In the order that breaks a tie: every set-up has a count of cards, an engine and a load."""
    factors = [name for name in scope.lexicon.factors if name not in ("gpus", "engine_version")]
    return [*factors, *map(version_of, CUES.table("engine")), "engine", "gpus", *LOADS]


def _names(readings: Sequence[Reading]) -> set[str]:
    loads = {name for reading in readings for name, _ in _loads(reading.plain)}
    return loads | {each.name for reading in readings for each in reading.in_play}


def _alluded_to(scope: Scope) -> set[str]:
    """As a version is by `upgrade`."""
    names = set(CUES.said("allusion", scope.without_factors))
    return names | set(map(version_of, CUES.table("engine")) if "engine_version" in names else ())


def _levels(scope: Scope, claims: Sequence[Expectation]) -> Values:
    """Those that are written, then those that a gain implies. A claimed rate is no load."""
    found: list[tuple[str, Any]] = []
    for sentence, reading in zip(scope.sentences, scope.readings, strict=True):
        # An engine that is named away from any speed is no side of a comparison.
        is_side = sentence.line in scope.lines_on_speed
        given = (each for each in reading.in_play if is_side or each.name != "engine")
        found += [(each.name, value) for each in given for value in each.values]
        found += _loads(reading.plain)
    if len(scope.engines) == 1:
        found += [(version_of(scope.engines[0]), each) for each in _VERSION.findall(scope.plain)]
    written = Counter(name for name, _ in set(found))
    found += [(n, v) for s in setups_of(claims) for n, v in s.known.items() if written[n] < 2]
    is_open_loop = "arrival_rate" in scope.mentioned or set(scope.speeds) & set(LATENCIES)
    rates = () if is_open_loop and "goodput" not in scope.speeds else ("goodput", "request_rate")
    claimed = [("arrival_rate", claim.value) for claim in claims if claim.metric in rates]
    levels: Values = {}
    for name, value in found:
        known = levels.setdefault(name, [])
        if value not in (*known, "other") and (name, value) not in claimed:
            known.append(value)
    return {name: values[:MOST_LEVELS] for name, values in levels.items()}


def _loads(text: str) -> Iterator[tuple[str, float]]:
    """With the numbers that share its unit: `from 2 to 6 req/s`, `4 in flight, and then 64.`"""
    for name in LOADS:
        for match in CUES.pattern(f"offered.{name}").finditer(text):
            leading = _LEADING.search(text, 0, match.start())
            numbers = _NUMBER.findall(text, (leading or match).start(), match.end())
            for number in numbers + _BARE.findall(text, match.end()):
                if load := float(number) if name == "arrival_rate" else int(float(number)):
                    yield name, load


def _left_open(
    doubt: Scope, flag: FlagOccurrence, claims: Sequence[Expectation], disputed: str
) -> list[str]:
    """Sources may differ by a prefix cache that neither states. It moves TTFT above all."""
    own = [claim for claim in claims if claim.line in doubt.lines and not claim.baseline]
    matters = any(claim.metric == "ttft" or not disputed for claim in own)
    is_unstated = "prefix_cache" not in doubt.whole.stated | doubt.whole.of_figures
    is_conflict = flag.kind is FlagKind.CONFLICTING_MEASUREMENTS
    is_wondered = any(r.is_hedged and "prefix_cache" in _names([r]) for r in doubt.readings)
    is_wondered |= not disputed and "prefix_cache" in _alluded_to(doubt)
    is_open = is_wondered or (is_conflict and matters and is_unstated)
    return ["prefix_cache"] * (is_open and disputed in ("", "engine"))


def _engine(doubt: Scope, disputed: str, levels: Values) -> EngineName:
    """The one that is named nearest to the dispute. Failing that, the first that has its levels."""
    readings = doubt.whole.readings
    nearest = [*(r for r in readings if disputed in _names([r])), *doubt.readings, *readings]
    named = [e for r in nearest for e in r.values.get("engine", ()) if e != "other"]
    named.sort(key=lambda engine: version_of(engine) != disputed)
    if named or levels.get("engine"):
        return cast(EngineName, [*named, *levels.get("engine", ())][0])
    factor = doubt.lexicon.factors.get(disputed)
    for thing in reasons.out_of_reach(doubt):
        raise NoJobError(thing.reason)
    if factor is None or doubt.cites_a_paper or (doubt.about and doubt.about.cites_a_paper):
        raise NoJobError(f"it does not say that its figures are of {reasons.OURS}")
    wanted = factor.compared(levels.get(disputed, []))
    able = (e for e in factor.engines if all(factor.flags(e, level) for level in wanted))
    return next(able, next(iter(factor.engines)))
