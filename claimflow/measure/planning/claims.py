"""A measurable number as an expectation: the conditions that it states, and those that it lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from claimflow.briefs.records import BriefFigure
from claimflow.conditions import has_variants
from claimflow.measure.factors import Factor
from claimflow.measure.job import NOT_CONDITIONS, SLO_LIMITS
from claimflow.measure.plan import A_CHANGE, Expectation
from claimflow.measure.planning import owners
from claimflow.measure.planning.contrasts import contrast_of, is_bare_change
from claimflow.measure.planning.figures import Measurable, figure_of
from claimflow.measure.planning.owners import Choice, Sides
from claimflow.measure.planning.scope import SetupScope, Values, merged
from claimflow.measure.planning.sentence import ANY_LIMIT, LIMITS, SetupSentence, device, version_of
from claimflow.measure.results import LATENCIES, Conditions
from claimflow.quantities import Quantity
from claimflow.quantities.modifiers import denies

SPEED_DEPENDS_ON = (
    *("engine_version", "model", "gpu", "prefix_cache"),
    *("concurrency", "prompt_tokens", "output_tokens"),
)


@dataclass
class EarlierClaims:
    """What the claims that were read before lend to a figure that does not say it."""

    metric: str | None = None
    statistic: str | None = None
    engine: str | None = None
    contrast: dict[str, Sides] = field(default_factory=dict)

    def lends(self, metric: str) -> dict[str, Choice]:
        lent = {"engine": self.engine, "statistic": metric == self.metric and self.statistic}
        return {name: Choice(value, False) for name, value in lent.items() if value}


def expectation_of(
    number: BriefFigure, claim_id: str, scope: SetupScope, earlier: EarlierClaims
) -> Expectation | None:
    """A number as a claim to test, if measurable, whatever its engine. Updates `earlier`."""
    sentence, around = scope.around(number)
    if (quantity := sentence.result_at(number.quantity.start)) is None:
        return None
    nearby = [each for each in around if not (each.outcomes or each.is_hedged)]
    said = _metrics_said(quantity, sentence, nearby)
    figure = figure_of(quantity, sentence, said, earlier.metric)
    if figure is None:
        return None
    is_change = figure.is_ratio or is_bare_change(quantity, sentence)
    contrast = contrast_of(quantity, sentence, scope, earlier.contrast) if is_change else {}
    if figure.is_ratio and not contrast:
        return None
    choices = earlier.lends(figure.metric) | _choices(quantity, sentence, nearby, scope)
    on_device = device(sentence.plain) or device(" ".join(s.plain for s in nearby)) or scope.device
    sides = [{name: pair[side] for name, pair in contrast.items()} for side in (0, 1)]
    sides = sides if figure.is_ratio else [sides[quantity.is_baseline]]
    read = [_conditions(figure, choices | side, on_device, scope.lexicon.factors) for side in sides]
    setups = [conditions for conditions, _ in read]
    statistic = (
        choices.get("statistic", Choice(None)) if figure.metric in LATENCIES else Choice(None)
    )
    is_vague = figure.is_vague and (quantity.metric is not None or scope.speeds != [figure.metric])
    named = [name for each in (sentence, *nearby) for name in each.named]
    unstated = [name for name in _needs(figure, setups[0]) + named if name not in setups[0].known]
    unstated += [name for _, guessed in read for name in guessed]
    unstated += [] if statistic.is_sure else ["statistic"]
    unstated += ["metric"] if is_vague else []
    beyond = [*scope.beyond, *(name for each in nearby for name in each.beyond)]
    beyond += _obstacles(figure, quantity, sentence, setups)
    beyond += [A_CHANGE] if is_change and not contrast else []
    earlier.metric, earlier.statistic = figure.metric, statistic.value
    earlier.contrast = contrast or earlier.contrast
    return Expectation(
        claim_id=claim_id,
        text=number.mention.text,
        line=number.mention.line,
        metric=figure.metric,
        statistic=statistic.value,
        is_of_output=said[:1] == ["output"],
        low=figure.low,
        high=figure.high,
        bound=figure.bound,
        conditions=setups[0],
        baseline=setups[1] if figure.is_ratio else None,
        unstated=list(dict.fromkeys(unstated)),
        beyond=list(dict.fromkeys(beyond)),
        unknown=scope.unknown_beside([sentence, *around]),
    )


def _metrics_said(
    quantity: Quantity, sentence: SetupSentence, nearby: Sequence[SetupSentence]
) -> list[str]:
    """The metrics named in and around a sentence: those before the quantity first, by nearness."""
    said = [each for each in sentence.settings if each.name == "metric"]
    said.sort(key=lambda each: (each.start > quantity.end + 8, abs(each.start - quantity.start)))
    return [str(each.values[0]) for each in said] + merged(nearby).get("metric", [])


def _choices(
    quantity: Quantity, sentence: SetupSentence, nearby: Sequence[SetupSentence], scope: SetupScope
) -> dict[str, Choice]:
    """Each setting from the nearest place that gives it. What other figures have is a guess."""

    def among(values: Values, *, is_sure: bool = True) -> dict[str, Choice]:
        return {
            name: Choice(options[0], is_sure) if len(options) == 1 else Choice(None, False)
            for name, options in values.items()
        }

    borrowed = {n: v for n, v in scope.of_figures.items() if n not in ("statistic", "engine")}
    found = among(borrowed, is_sure=False)
    found |= among({name: v for name, v in scope.mentioned.items() if name == "engine"})
    found |= among({name: v for name, v in scope.stated.items() if name != "statistic"})
    for neighbour in reversed(nearby):
        found |= among(neighbour.values)
    for name in sentence.values:
        found[name] = owners.own_value(name, quantity, sentence)
    return found


def _conditions(
    figure: Measurable,
    choices: Mapping[str, Choice],
    on_device: str | None,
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
    values["device"] = on_device
    if "gpu" in values:
        values = {"gpus": 1} | values | {"device": "gpu"}
        values |= {} if has_variants(values["gpu"]) else {"gpu_variant": None}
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
    needed += ["gpu_variant"] if has_variants(stated.gpu or "") else []
    needed += ["arrival_rate"] if is_goodput and not stated.concurrency else []
    if is_goodput and stated.known.keys().isdisjoint(SLO_LIMITS.values()):
        needed.append("slo_ttft_ms")
    return needed + shared


def _obstacles(
    figure: Measurable, quantity: Quantity, sentence: SetupSentence, setups: Sequence[Conditions]
) -> list[str]:
    """What the claim involves that no job reproduces, such as the speed of an unnamed CPU."""
    is_speed = figure.metric not in ("streams", "cached_fraction")
    # A denial however far back holds the claim too, since a measurement would decide it.
    is_denied = quantity.denied or any(
        map(denies, sentence.lexicon.vocabulary.tokens(sentence.plain[: quantity.start]))
    )
    said = {*sentence.values, *sentence.values.get("metric", ())}
    has_odd_limit = bool(said & LIMITS and said & {ANY_LIMIT, "statistic", "itl"})
    found = {
        "the speed of an unnamed CPU": is_speed and setups[0].device == "cpu",
        "a denial or a guess": is_denied or sentence.is_hedged,
        "a limit on something other than each request's TTFT, TPOT or latency": (
            figure.metric == "goodput" and has_odd_limit
        ),
    }
    for name, factor in sentence.lexicon.factors.items():
        if factor.depends_on:
            found[factor.depends_on] = any(each.known.get(name) for each in setups)
    return [name for name, holds in found.items() if holds]
