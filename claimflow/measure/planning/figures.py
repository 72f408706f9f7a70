"""Which numbers of a brief are figures of an engine that a job can measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from claimflow.conditions import ASSIGNS, CONDITION_CUES
from claimflow.measure.plan import Bound
from claimflow.measure.planning.conditions import Text
from claimflow.measure.planning.cues import CUES
from claimflow.measure.results import LATENCIES
from claimflow.quantities import Quantity

BOUNDS: dict[str, Bound] = {"at_least": "at_least", "at_most": "at_most", "up_to": "best_case"}
RATES = {"token_rate": "throughput", "request_rate": "request_rate"}


@dataclass(frozen=True)
class Measurable:
    """`low` to `high` is in the metric's unit, or a ratio to the baseline.

    A ratio without a baseline engine compares the prefix cache on with the cache off.
    """

    metric: str
    low: float
    high: float
    bound: Bound = "about"
    is_ratio: bool = False
    engine: str = ""
    baseline_engine: str | None = None
    engine_is_sure: bool = True


def figure_of(quantity: Quantity, sentence: Text, around: Sequence[Text]) -> Measurable | None:
    """`around` is what a reader sees around the sentence, nearest first."""
    headers = " ".join(text.plain for text in around[:2])
    if level := _level(quantity, sentence, f"{sentence.plain} {headers}"):
        engine, is_sure = _owner(quantity, sentence) or (_sole_engine(around), True)
        found: Measurable | None = replace(level, engine=engine, engine_is_sure=is_sure)
    else:
        found = _comparison(quantity, sentence, around)
    return (
        found
        if found and found.engine and "other" not in (found.engine, found.baseline_engine)
        else None
    )


def _level(quantity: Quantity, sentence: Text, wording: str) -> Measurable | None:
    low, high = quantity.interval
    bound = BOUNDS.get(quantity.qualifier or "", "about")
    if sentence.counts_streams(quantity):
        # "At most four" and "up to four" both say that the cap is four.
        return Measurable("streams", low, high, "at_least" if bound == "at_least" else "about")
    if quantity.sense == "change" and quantity.origin is None:
        return None
    if CUES.precedes("metric.not_a_request", sentence.plain, quantity.start, ASSIGNS):
        return None
    if quantity.dimension == "time" and (metric := _speed(quantity, wording)) in LATENCIES:
        return Measurable(metric, 1000 * low, 1000 * high, bound)
    is_offered_load = quantity.dimension == "request_rate" and quantity.setting
    if quantity.dimension in RATES and not is_offered_load:
        return Measurable(RATES[quantity.dimension], low, high, bound)
    is_share = quantity.dimension == "percent" and quantity.value <= 100
    about_cache = quantity.metric in (None, "hit_rate", "kv_cache", "tokens")
    if is_share and about_cache and CUES.says("metric.cached_fraction", wording):
        return Measurable("cached_fraction", max(low, 0) / 100, high / 100, bound)
    return None


def _speed(quantity: Quantity, wording: str) -> str:
    """A bare "latency" may be a start-up's or a kernel's, so it must be called a request's."""
    if quantity.metric == "latency":
        return "latency" if CUES.says("metric.latency", wording) else ""
    return quantity.metric if quantity.metric in ("ttft", "tpot", "throughput") else ""


def _sole_engine(texts: Sequence[Text]) -> str:
    for text in texts:
        if engines := {engine for _, engine in text.engines}:
            return engines.pop() if len(engines) == 1 else ""
    return ""


def _owner(quantity: Quantity, sentence: Text) -> tuple[str, bool] | None:
    """The engine of the sentence that the figure belongs to, and whether that is sure."""
    engines = sentence.engines
    if not engines:
        return None
    for match, engine in engines:
        if CUES.pattern("role.owner").fullmatch(
            sentence.plain[quantity.end : match.start()].strip()
        ):
            return engine, True
    before = [(match, engine) for match, engine in engines if match.start() < quantity.start]
    if not before:
        return engines[0][1], len({engine for _, engine in engines}) == 1
    peers = [q for q in sentence.quantities if q.dimension == quantity.dimension]
    last_peer = max((q.end for q in peers if q.end <= before[-1][0].start()), default=0)
    rivals = list(dict.fromkeys(engine for match, engine in before if match.start() >= last_peer))
    if len(rivals) == 1:
        return rivals[0], True
    # "A and B reach 1 and 2" pairs them in order; anything else is a guess.
    following = [q.start for q in peers if q.start > before[-1][0].start()]
    if len(following) == len(rivals) and quantity.start in following:
        return rivals[following.index(quantity.start)], False
    is_second = CUES.precedes("role.baseline", sentence.plain, before[-1][0].start())
    return rivals[0 if is_second else -1], False


def _comparison(quantity: Quantity, sentence: Text, around: Sequence[Text]) -> Measurable | None:
    metric = _speed(quantity, sentence.plain)
    if not metric or not (ends := _ratio(quantity, lower_is_better=metric in LATENCIES)):
        return None
    # Whether "at least" bounds the ratio from above or from below depends on the direction.
    bound: Bound = "about" if quantity.qualifier in (None, "about", "average") else "best_case"
    figure = Measurable(metric, min(ends), max(ends), bound, is_ratio=True)
    engines = sentence.engines
    baselines = {e for m, e in engines if CUES.precedes("role.baseline", sentence.plain, m.start())}
    subjects = {engine for _, engine in engines} - baselines
    if len(baselines) == len(subjects) == 1:
        return replace(figure, engine=subjects.pop(), baseline_engine=baselines.pop())
    if not baselines and CONDITION_CUES.says("name.prefix_cache", sentence.plain):
        is_on = sentence.stated().values.get("prefix_cache", {True}) == {True}
        return replace(figure, engine=_sole_engine([sentence, *around])) if is_on else None
    return None


def _ratio(quantity: Quantity, *, lower_is_better: bool) -> list[float]:
    """The ends of the ratio that a factor or a percentage means. Empty if it gives none."""
    falls = {"down": True, "up": False, "better": lower_is_better, "worse": not lower_is_better}
    direction = quantity.direction or ""
    ends = list(quantity.interval)
    if min(ends) <= 0:
        return []
    if quantity.dimension == "ratio":
        return [1 / end for end in ends] if falls.get(direction) and quantity.value > 1 else ends
    if quantity.dimension != "percent":
        return []
    shares = [end / 100 for end in ends]
    if quantity.sense == "share":
        return shares
    if direction not in falls:
        return []
    if not falls[direction]:
        return [1 + share for share in shares]
    cuts = [1 - share for share in shares if share < 1]
    # "30% faster" may mean 30% less time, or 30% more speed.
    return cuts if direction == "down" else cuts + [1 / (1 + share) for share in shares]
