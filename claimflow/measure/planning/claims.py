"""A measurable number as an expectation: the conditions that it states, and those that it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from claimflow.briefs.records import BriefFigure
from claimflow.conditions import has_variants
from claimflow.measure.factors import Factor
from claimflow.measure.job import NOT_CONDITIONS, SLO_LIMITS
from claimflow.measure.plan import Expectation
from claimflow.measure.planning import owners
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.figures import Measurable, figure_of
from claimflow.measure.planning.owners import Choice, Sides
from claimflow.measure.planning.reading import Reading, device, version_of
from claimflow.measure.planning.scope import Scope, Values, merged
from claimflow.measure.results import LATENCIES, Conditions
from claimflow.quantities import Quantity

SPEED_DEPENDS_ON = (
    *("engine_version", "model", "gpu", "prefix_cache"),
    *("concurrency", "prompt_tokens", "output_tokens"),
)
A_CHANGE = "a change from one setup to another"


@dataclass
class Context:
    """What the claims that were read before lend to a figure that does not say it."""

    metric: str | None = None
    statistic: str | None = None
    engine: str | None = None
    contrast: dict[str, Sides] = field(default_factory=dict)


def expectation_of(
    number: BriefFigure, claim_id: str, scope: Scope, earlier: Context
) -> Expectation | None:
    """Its engine may be `other`, or unknown. Updates `earlier`."""
    quantity, line = number.quantity, number.mention.line
    beside = scope.by_line.get(line, [])
    sentence = next((r for r in beside if quantity in r.results), None) or scope.read(
        number.sentence
    )
    if quantity not in sentence.results:
        return None
    around = [*map(scope.read, (*number.column, *number.row, *number.context))]
    around += beside if number.table else []
    nearby = [each for each in around if not (each.outcomes or each.is_hedged)]
    said = _metrics_said(quantity, sentence, nearby)
    figure = figure_of(_as_echo(quantity, sentence), sentence, said, earlier.metric)
    if figure is None:
        return None
    factors = scope.lexicon.factors
    choices = _choices(quantity, sentence, nearby, scope)
    if "engine" not in choices and earlier.engine:
        choices["engine"] = Choice(earlier.engine, False)
    is_change = figure.is_ratio or _is_bare_change(quantity, sentence)
    contrast = _contrast(quantity, sentence, scope, earlier) if is_change else {}
    if figure.is_ratio and not contrast:
        return None
    subject = choices | {name: s.subject for name, s in contrast.items()}
    other = choices | {name: s.baseline for name, s in contrast.items()}
    if quantity.reference and not figure.is_ratio:
        subject = other
    place = device(sentence.plain) or device(" ".join(r.plain for r in nearby)) or scope.device
    conditions, unsure = _conditions(figure, subject, place, factors)
    baseline, more = _conditions(figure, other, place, factors) if figure.is_ratio else (None, [])
    statistic = choices.get("statistic") or Choice(
        earlier.statistic if figure.metric == earlier.metric else None
    )
    if figure.metric not in LATENCIES:
        statistic = Choice(None)
    known = conditions.known
    open_factors = [n for each in (sentence, *nearby) for n in each.named if n not in known]
    vague = {"statistic": not statistic.is_sure, "which figure it is": figure.is_vague}
    unstated = [name for name in _needs(figure, conditions) if name not in known]
    unstated += [*unsure, *more, *open_factors, *(name for name in vague if vague[name])]
    earlier.metric, earlier.statistic = figure.metric, statistic.value
    earlier.contrast = contrast or earlier.contrast
    # The heading of a list of doubts says nothing of any of them.
    telling = [each for each in nearby if number.table or each in scope.readings or not scope.label]
    unknown = [words for each in (sentence, *telling) for words in each.unknown] + scope.unknown
    return Expectation(
        claim_id=claim_id,
        text=number.mention.text,
        line=line,
        metric=figure.metric,
        statistic=statistic.value,
        low=figure.low,
        high=figure.high,
        bound=figure.bound,
        conditions=conditions,
        baseline=baseline,
        unstated=list(dict.fromkeys(unstated)),
        beyond=[
            *dict.fromkeys([*scope.beyond, *(name for each in nearby for name in each.beyond)]),
            *_obstacles(figure, quantity, sentence, [conditions, baseline or conditions]),
            *[A_CHANGE] * (is_change and not contrast),
        ],
        unknown=[words for words in dict.fromkeys(unknown) if words != scope.label],
    )


def _as_echo(quantity: Quantity, sentence: Reading) -> Quantity:
    """In `40% more, but Acme measured 8%`, the second is a change like the first."""
    before = [q for q in owners.peers(quantity, sentence) if q.start < quantity.start]
    is_bare = quantity.dimension == "percent" and not quantity.direction
    if is_bare and before and before[-1].sense == "change" and not quantity.origin:
        return replace(quantity, sense="change", direction=before[-1].direction)
    return quantity


def _metrics_said(quantity: Quantity, sentence: Reading, nearby: Sequence[Reading]) -> list[str]:
    """Those before it come first, the nearest leading."""
    said = [each for each in sentence.settings if each.name == "metric"]
    said.sort(key=lambda each: (each.start > quantity.end + 8, abs(each.start - quantity.start)))
    return [str(each.values[0]) for each in said] + merged(nearby).get("metric", [])


def _choices(
    quantity: Quantity, sentence: Reading, nearby: Sequence[Reading], scope: Scope
) -> dict[str, Choice]:
    """Each setting from the nearest place that gives it. What other figures have is a guess."""

    def among(values: Values, *, is_sure: bool = True) -> dict[str, Choice]:
        return {
            name: Choice(options[0], is_sure) if len(options) == 1 else Choice(None, False)
            for name, options in values.items()
        }

    factors = scope.lexicon.factors
    borrowed = {n: v for n, v in scope.of_figures.items() if n not in ("statistic", "engine")}
    found = among(borrowed, is_sure=False)
    found |= among({name: v for name, v in scope.mentioned.items() if name == "engine"})
    found |= among({name: v for name, v in scope.stated.items() if name != "statistic"})
    for reading in reversed(nearby):
        found |= among(reading.values)
    for name in sentence.values:
        is_own = name == "statistic" or (name in factors and factors[name].default is not None)
        found[name] = owners.own_value(name, quantity, sentence, is_shared=not is_own)
    return found


def _is_bare_change(quantity: Quantity, sentence: Reading) -> bool:
    """`From A to B`, in a sentence that does not name the two set-ups."""
    return owners.in_a_change(quantity, sentence) and not _compared(sentence.values)


def _compared(values: Values) -> list[str]:
    names = [n for n, v in values.items() if len(v) == 2 and n not in ("statistic", "metric")]
    return [name for name in names if not name.startswith("slo")]


def _contrast(
    quantity: Quantity, sentence: Reading, scope: Scope, earlier: Context
) -> dict[str, Sides]:
    """What a ratio or a change compares: two levels that are named, or one and its counterpart."""
    if compared := _compared(sentence.values):
        found = {name: owners.sides(name, sentence) for name in compared}
        return found if len(found) == 1 else {name: s.guessed() for name, s in found.items()}
    if "engine" in sentence.values and owners.is_baseline("engine", sentence):
        return {}  # what is compared with the engine is some other system
    factors = scope.lexicon.factors
    if causes := _causes(quantity, sentence):
        name = causes[0]
        sides = _with_counterpart(factors[name], sentence.values.get(name, [True])[0])
        if name in sentence.values and owners.is_baseline(name, sentence):
            sides = Sides(sides.baseline, sides.subject).guessed()
        return {name: sides if len(causes) == 1 else sides.guessed()}
    if earlier.contrast:
        return {name: sides.guessed() for name, sides in earlier.contrast.items()}
    return {} if sentence.unknown else _contrast_of(scope)


def _contrast_of(scope: Scope) -> dict[str, Sides]:
    """A guess, for a gain whose own sentence names no cause."""
    factors = scope.lexicon.factors
    for name in (name for name in _compared(scope.mentioned) if name in factors):
        levels = sorted(scope.mentioned[name], key=lambda level: level in factors[name].levels[:1])
        return {name: Sides.of(*levels, is_sure=False)}
    for name in (name for name in scope.topics if factors[name].levels):
        level = scope.mentioned.get(name, [True])[0]
        return {name: _with_counterpart(factors[name], level).guessed()}
    return {}


def _causes(quantity: Quantity, sentence: Reading) -> list[str]:
    """The factors that may have made a change, the likeliest first.

    One that is as it comes, or that stands in a list of conditions after the figure, has not.
    """
    factors = sentence.lexicon.factors
    given = [s for s in sentence.spans if s.exact and s.name in factors and factors[s.name].levels]
    before = [each for each in given if each.start < quantity.start]
    causes = [
        each
        for each in reversed(before or given[::-1])
        if each.values != (factors[each.name].default,) or isinstance(each.values[0], bool)
        if each.values != (False,) or CUES.says("switch.acted", sentence.plain[: each.end])
    ]
    # A count of GPUs is given for every set-up, and is seldom its point.
    causes.sort(key=lambda each: each.name == "gpus")
    names = list(dict.fromkeys(each.name for each in causes))
    return [name for name in names if name != "gpus" or name in sentence.topics]


def _with_counterpart(factor: Factor, level: Any) -> Sides:
    if level is True and not any(each is False for each in factor.levels):
        return Sides.of(factor.levels[-1], factor.levels[0], is_sure=False)
    other = False if level is True else factor.counterpart(level)
    return Sides(Choice(level), Choice(other, isinstance(level, bool) or other == factor.default))


def _conditions(
    figure: Measurable,
    choices: Mapping[str, Choice],
    place: str | None,
    factors: Mapping[str, Factor],
) -> tuple[Conditions, list[str]]:
    """The conditions, and the names of those that are guessed."""
    engine = choices.get("engine", Choice(None, False))
    chosen = {
        name: choice
        for name, choice in choices.items()
        if name in Conditions.model_fields or name in factors
        if name not in NOT_CONDITIONS
    }
    if version := choices.get(version_of(engine.value)):
        chosen["engine_version"] = version
    values = {name: choice.value for name, choice in chosen.items() if choice.value is not None}
    values["device"] = place
    if "gpu" in values:
        values = {"gpus": 1} | values | {"device": "gpu"}
    if figure.metric == "cached_fraction" and figure.low > 0:
        values.setdefault("prefix_cache", True)
    return Conditions(**values), [name for name, choice in chosen.items() if not choice.is_sure]


def _needs(figure: Measurable, stated: Conditions) -> list[str]:
    """The conditions without which a measurement of this metric cannot speak for the claim."""
    if figure.metric == "streams":
        # llama.cpp sets memory aside for each slot; the others share it, and may run out.
        return ["slots"] if stated.engine == "llama.cpp" else ["slots", "model", "gpu"]
    shared = ["prompt_tokens", "shared_prefix_tokens"] if stated.prefix_cache else []
    if figure.metric == "cached_fraction":
        return ["prefix_cache", *shared]
    is_goodput = figure.metric == "goodput"
    unneeded = {
        "output_tokens": figure.metric == "ttft",
        "gpu": stated.device == "cpu",
        "concurrency": is_goodput or stated.arrival_rate is not None,
    }
    needed = [name for name in SPEED_DEPENDS_ON if not unneeded.get(name)]
    needed += ["gpu_variant"] * has_variants(stated.gpu or "")
    needed += ["arrival_rate"] * (is_goodput and not stated.concurrency)
    needed += ["slo_ttft_ms"] * (is_goodput and stated.known.keys().isdisjoint(SLO_LIMITS.values()))
    return needed + shared


def _obstacles(
    figure: Measurable, quantity: Quantity, sentence: Reading, setups: Sequence[Conditions]
) -> list[str]:
    is_speed = figure.metric not in ("streams", "cached_fraction")
    is_denied = CUES.says("hedge.negated", sentence.plain[: quantity.start])
    limits = [name for name in sentence.values if name.startswith("slo")]
    is_odd_limit = "slo" in limits or "statistic" in sentence.values or "itl" in _said(sentence)
    found = {
        "the speed of an unnamed CPU": is_speed and setups[0].device == "cpu",
        "a denial or a guess": is_denied or sentence.is_hedged,
        "a limit on something other than each request's TTFT, TPOT or latency": (
            figure.metric == "goodput" and bool(limits) and is_odd_limit
        ),
    }
    for name, factor in sentence.lexicon.factors.items():
        if factor.depends_on:
            found[factor.depends_on] = any(each.known.get(name) for each in setups)
    return [name for name, holds in found.items() if holds]


def _said(sentence: Reading) -> list[str]:
    return sentence.values.get("metric", [])
