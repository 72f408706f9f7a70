"""Whether a measurement was taken under the conditions that a claim states."""

from collections.abc import Callable, Mapping
from typing import Any

from claimflow.conditions import model_name, same_length, same_model
from claimflow.cues import any_of
from claimflow.measure.factors import Factor, shipped_factors
from claimflow.measure.hardware import names_gpu
from claimflow.measure.results import Conditions
from claimflow.quantities.versions import same_version


def differences(
    stated: Conditions, measured: Conditions, factors: Mapping[str, Factor] | None = None
) -> list[str]:
    """The stated conditions that the run does not meet or record, and its own that are not stated.

    Where either side is silent on a factor, it has the factor's default.
    """
    catalog = factors or shipped_factors()
    stated, measured = (_by_weights(each, catalog["quantization"]) for each in (stated, measured))
    named = {**stated.factors, **measured.factors}
    defaults = {name: catalog[name].default if name in catalog else None for name in named}
    actual = defaults | measured.known
    return [
        name
        for name, value in (defaults | stated.known).items()
        if None in (value, actual.get(name)) or not _meets(name, value, actual[name])
    ]


def _meets(name: str, stated: object, actual: object) -> bool:
    return MATCHERS[name](stated, actual) if name in MATCHERS else stated == actual


def _by_weights(conditions: Conditions, quantization: Factor) -> Conditions:
    """The conditions with the model's format as a level: `Qwen3-8B-AWQ` is `Qwen3-8B` at `awq`."""
    name, level = model_name(conditions.model or ""), conditions.factors.get("quantization")
    formats = {
        word: pattern
        for word, wordings in quantization.level_wordings.items()
        if word != "off" and (pattern := any_of(*wordings)).search(name)
    }
    if not formats or (level is not None and level not in formats):
        return conditions
    level = level or next(iter(formats))
    name = formats[str(level)].sub("", name)  # another format stays, as in GPTQ-Int8
    return conditions.model_copy(update={"model": name, "quantization": level})


MATCHERS: dict[str, Callable[[Any, Any], bool]] = {
    "model": same_model,
    "engine_version": same_version,
    "gpu": names_gpu,
    "prompt_tokens": same_length,
    "shared_prefix_tokens": same_length,
    "output_tokens": same_length,
}
