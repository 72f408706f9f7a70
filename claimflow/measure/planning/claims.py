"""A measurable number as an expectation: the conditions that it states, and those that it lacks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from claimflow.conditions import has_variants
from claimflow.measure.plan import Expectation
from claimflow.measure.planning.conditions import Setup, Text, device, read
from claimflow.measure.planning.cues import CUES
from claimflow.measure.planning.figures import Measurable, figure_of
from claimflow.measure.results import LATENCIES, Conditions
from claimflow.quantities import Quantity, Vocabulary, in_context
from claimflow.records import Assertion
from claimflow.text.sentences import statements

LONGEST_SENTENCE = 1000
LONGEST_SCOPE = 8000
SPEED_DEPENDS_ON = (
    *("engine_version", "model", "gpu", "prefix_cache"),
    *("concurrency", "prompt_tokens", "output_tokens"),
)
_CLAUSE_END = re.compile(r"[;,](?!\d{3})| (?:and|but|while|whereas|vs\.?|versus) |而")


@dataclass(frozen=True, eq=False)
class Scope:
    """An item, a doubt or a lone line: the text whose setup its figures share."""

    text: str
    vocabulary: Vocabulary
    metric: str | None = None
    """What a doubt compares, and so what a figure in it is of unless its sentence says."""

    @cached_property
    def whole(self) -> Text:
        return read(self.text[:LONGEST_SCOPE], self.vocabulary)

    @cached_property
    def setup(self) -> Setup:
        """What is stated by the sentences that give no figure of their own and do not hedge."""
        values: dict[str, set[Any]] = defaultdict(set)
        beyond = []
        for _, written in statements(self.text[:LONGEST_SCOPE]):
            sentence = read(written, self.vocabulary)
            stated = sentence.stated()
            if (stated.values or stated.beyond) and _describes_setup(sentence):
                beyond += stated.beyond
                for name, options in stated.values.items():
                    values[name] |= options
        return Setup(dict(values), beyond)

    @cached_property
    def device(self) -> str | None:
        return device(self.whole.plain)


def _describes_setup(sentence: Text) -> bool:
    has_figure = sentence.speeds or any(map(sentence.counts_streams, sentence.quantities))
    return not (has_figure or CUES.says("hedge.unsure", sentence.plain))


def expectation_of(number: Assertion, claim_id: str, scope: Scope) -> Expectation | None:
    if len(number.sentence) > LONGEST_SENTENCE:
        return None
    vocabulary = scope.vocabulary
    sentence = read(number.sentence, vocabulary)
    context = [text[:LONGEST_SENTENCE] for text in number.context]
    nearby = [read(text, vocabulary) for text in [*context, number.topic[:LONGEST_SENTENCE]]]
    if not any(text.engines for text in (sentence, *nearby, scope.whole)):
        return None
    spanned = [q for q in sentence.quantities if q.start < number.end and number.start < q.end]
    if not spanned:
        return None
    quantity = in_context(spanned[-1], context, vocabulary)
    if not quantity.metrics and (metric := _implied_metric(quantity, sentence) or scope.metric):
        quantity = replace(quantity, metrics=(metric,))
    figure = figure_of(quantity, sentence, [*nearby, scope.whole])
    if figure is None:
        return None
    start, end = _clause(sentence, quantity)
    layers = [
        sentence.stated(start, end),
        sentence.stated(),
        *(t.stated() for t in nearby),
        scope.setup,
    ]
    values, ambiguous = _nearest(layers, figure.engine)
    values["device"] = device(sentence.plain) or device(" ".join(context)) or scope.device
    conditions, baseline = _conditions(figure, values)
    if conditions.device == "cpu" and figure.engine != "llama.cpp":
        return None
    wording = [sentence.plain[start:end], sentence.plain, *(text.plain for text in nearby[:2])]
    statistics = next(filter(None, (CUES.said("statistic", text) for text in wording)), [])
    ambiguous += ["statistic"] * (len(statistics) > 1) + ["engine"] * (not figure.engine_is_sure)
    needed = [name for name in _needs(figure, conditions) if name not in conditions.known]
    return Expectation(
        claim_id=claim_id,
        text=number.mention.text,
        line=number.mention.line,
        metric=figure.metric,
        statistic=statistics[0] if statistics and figure.metric in LATENCIES else None,
        low=figure.low,
        high=figure.high,
        bound=figure.bound,
        conditions=conditions,
        baseline=baseline,
        unstated=list(dict.fromkeys(needed + ambiguous)),
        beyond=_beyond(figure, quantity, sentence, layers, conditions),
    )


def _implied_metric(quantity: Quantity, sentence: Text) -> str | None:
    """That of the earlier figures in the same unit, as in "TTFT: A 90 ms, B 70 ms"."""
    earlier = (q for q in sentence.speeds if q.unit == quantity.unit and q.end <= quantity.start)
    metrics = {q.metric for q in earlier if q.metric}
    return metrics.pop() if len(metrics) == 1 else None


def _clause(sentence: Text, quantity: Quantity) -> tuple[int, int]:
    breaks = [mark.span() for mark in _CLAUSE_END.finditer(sentence.plain)]
    start = max((end for _, end in breaks if end <= quantity.start), default=0)
    return start, min((at for at, _ in breaks if at >= quantity.end), default=len(sentence.plain))


def _nearest(layers: Sequence[Setup], engine: str) -> tuple[dict[str, Any], list[str]]:
    """Each condition from the nearest layer that has it, and those with several values there."""
    found: dict[str, set[Any]] = {}
    for layer in reversed(layers):
        found |= layer.values
    if versions := found.get(f"version of {engine}"):
        found["engine_version"] = versions
    known = {n: v for n, v in found.items() if n in Conditions.model_fields or n == "quantization"}
    values = {name: next(iter(options)) for name, options in known.items() if len(options) == 1}
    return values, sorted(known.keys() - values.keys())


def _conditions(figure: Measurable, values: dict[str, Any]) -> tuple[Conditions, Conditions | None]:
    quantization = values.pop("quantization", "")
    if "model" in values and quantization.lower() not in values["model"].lower():
        values["model"] += f" {quantization}"
    if "gpu" in values:
        values = {"gpus": 1} | values | {"device": "gpu"}
    if figure.metric == "cached_fraction" and figure.low > 0:
        values.setdefault("prefix_cache", True)
    stated = Conditions(engine=figure.engine, **values)
    if not figure.is_ratio:
        return stated, None
    if figure.baseline_engine:
        other = {"engine": figure.baseline_engine, "engine_version": None}
        return stated, stated.model_copy(update=other)
    on, off = (stated.model_copy(update={"prefix_cache": value}) for value in (True, False))
    return on, off


def _needs(figure: Measurable, stated: Conditions) -> list[str]:
    """The conditions without which a measurement of this metric cannot speak for the claim."""
    if figure.metric == "streams":
        # llama.cpp sets memory aside for each slot; the others share it, and may run out.
        return ["slots"] if figure.engine == "llama.cpp" else ["slots", "model", "gpu"]
    shared = ["prompt_tokens", "shared_prefix_tokens"] if stated.prefix_cache else []
    if figure.metric == "cached_fraction":
        return ["prefix_cache", *shared]
    unneeded = {"output_tokens": figure.metric == "ttft", "gpu": stated.device == "cpu"}
    variant = ["gpu_variant"] if has_variants(stated.gpu or "") else []
    return [name for name in SPEED_DEPENDS_ON if not unneeded.get(name)] + variant + shared


def _beyond(
    figure: Measurable,
    quantity: Quantity,
    sentence: Text,
    layers: Sequence[Setup],
    stated: Conditions,
) -> list[str]:
    is_speed = figure.metric not in ("streams", "cached_fraction")
    is_level_change = not figure.is_ratio and (quantity.origin or _is_origin(quantity, sentence))
    is_denied = CUES.says("hedge.negated", sentence.plain[: quantity.start])
    found = {
        "the speed of an unnamed CPU": is_speed and stated.device == "cpu",
        "a change from one setup to another": is_level_change,
        "a denial or a guess": is_denied or CUES.says("hedge.unsure", sentence.plain),
    }
    named = [name for layer in layers for name in layer.beyond]
    return list(dict.fromkeys(named + [name for name, holds in found.items() if holds]))


def _is_origin(quantity: Quantity, sentence: Text) -> bool:
    return any(q.origin and q.origin.start == quantity.start for q in sentence.quantities)
