"""Conditions that a person gives as NAME=VALUE, for a claim or for an imported run."""

from collections.abc import Mapping, Sequence
from typing import Any

from claimflow.conditions import has_variants
from claimflow.errors import InputError, validating
from claimflow.measure.factors import Factor, parse_level, shipped_factors
from claimflow.measure.job import NOT_CONDITIONS
from claimflow.measure.jobfile import name_and_value
from claimflow.measure.matching import differences
from claimflow.measure.plan import Expectation
from claimflow.measure.results import LATENCIES, METRICS, PERCENTILES, Conditions
from claimflow.wording import choices

BASELINE = "baseline."
OF_THE_WORDS = ("metric", "statistic", "ignore")
"""What a person may say of a claim's words, beside its conditions."""


def parse_conditions(
    settings: Sequence[str], factors: Mapping[str, Factor], *, of_claim: bool
) -> dict[str, Any]:
    """Parse `name=value` settings into typed values. An empty value gives None."""
    names = {*Conditions.model_fields, *factors, "arguments"} - {*NOT_CONDITIONS}
    if of_claim:
        names |= {*OF_THE_WORDS}
    given = {}
    for key, value in map(name_and_value, settings):
        name = key.removeprefix(BASELINE) if of_claim else key
        if name not in names:
            raise InputError(f"{name} is not a condition{choices(name, sorted(names))}")
        given[key] = _typed(name, value) if value else None
    return given


def _typed(name: str, value: str) -> Any:
    if name == "statistic" and value not in (*PERCENTILES, "mean"):
        raise InputError(f"statistic is one of mean, {', '.join(PERCENTILES)}")
    if name == "metric" and value not in METRICS:
        raise InputError(f"metric is one of {', '.join(METRICS)}")
    if name == "ignore":
        return [words.strip() for words in value.split(",")]
    if name not in Conditions.model_fields:
        return parse_level(value)
    with validating():
        typed = Conditions.model_validate({name: value.lower() if name == "engine" else value})
    if isinstance(found := typed.known[name], int | float) and not 0 <= found < 2**31:
        raise InputError(f"{name}: {value} is out of range")
    return found


def disagreements(known: Conditions, given: Mapping[str, Any]) -> list[str]:
    """The given names for which `known` has another value."""
    both = {
        name: value for name, value in given.items() if name in known.known and value is not None
    }
    ours = Conditions.model_validate({name: known.known[name] for name in both})
    theirs = Conditions.model_validate(both)
    # Either may be the rougher, as 0.5 is of 0.5.20. A format that differs is in the model's name.
    other_way = differences(theirs, ours)
    differing = (name for name in differences(ours, theirs) if name in other_way)
    return list(dict.fromkeys(name if name in both else "model" for name in differing))


def completed(known: Conditions, given: Mapping[str, Any]) -> Conditions:
    """The known conditions, with gaps filled by the given ones. A named GPU implies one card."""
    values = {name: value for name, value in given.items() if value is not None} | known.known
    if values.get("gpu"):
        values = {"gpus": 1, "device": "gpu"} | values
    return Conditions.model_validate(values)


def for_baseline(given: Mapping[str, Any]) -> dict[str, Any]:
    return {k.removeprefix(BASELINE): v for k, v in given.items() if k.startswith(BASELINE)}


def with_given(claim: Expectation, given: Mapping[str, Any]) -> Expectation:
    """The claim with the given conditions added. What the brief itself states is not changed."""
    given = {name: value for name, value in given.items() if value is not None}
    if not _may_be_of_metric(claim, given.get("metric")):
        given.pop("metric", None)
    of_baseline = for_baseline(given)
    own = {k: v for k, v in given.items() if not k.startswith(BASELINE) and k not in OF_THE_WORDS}
    # A value that is there although unstated was guessed, or borrowed from another source.
    guessed = dict.fromkeys(own.keys() & claim.unstated)
    conditions = completed(claim.conditions.model_copy(update=guessed), own)
    baseline = claim.baseline
    if baseline is not None:
        open_to_change = (guessed.keys() - claim.varied) | (of_baseline.keys() & claim.unstated)
        baseline = baseline.model_copy(update=dict.fromkeys(open_to_change))
        is_other_engine = "engine" in claim.varied
        shared = own | {"engine_version": None} if is_other_engine else own
        baseline = completed(baseline, shared | of_baseline)
    settled = {*given, *(["concurrency"] if "arrival_rate" in own else [])}
    unstated = [name for name in [*claim.unstated, *_entailed(own)] if name not in settled]
    caveats = [
        factor.depends_on
        for name, factor in shipped_factors().items()
        if factor.depends_on and own.get(name, factor.default) != factor.default
    ]
    return claim.model_copy(
        update={
            "conditions": conditions,
            "baseline": baseline,
            "metric": given.get("metric", claim.metric),
            "statistic": _statistic(claim, given.get("statistic")),
            "unstated": [
                name
                for name in dict.fromkeys(unstated)
                if name in claim.unstated or name not in conditions.known
            ],
            "beyond": list(dict.fromkeys(claim.beyond + caveats)),
            "unknown": [words for words in claim.unknown if words not in given.get("ignore", ())],
        }
    )


def _may_be_of_metric(claim: Expectation, metric: str | None) -> bool:
    """Whether the claim leaves its metric open, and its figure can be of this one."""
    if metric is None or "metric" not in claim.unstated:
        return False
    return METRICS[metric].unit == METRICS[claim.metric].unit


def _statistic(claim: Expectation, given: str | None) -> str | None:
    is_open = claim.statistic is None or "statistic" in claim.unstated
    return given if given and is_open and claim.metric in LATENCIES else claim.statistic


def _entailed(given: Mapping[str, Any]) -> list[str]:
    """The conditions that a claim must also state once the given ones are known."""
    variant = ["gpu_variant"] if has_variants(str(given.get("gpu", "")).upper()) else []
    return variant + (["shared_prefix_tokens"] if given.get("prefix_cache") else [])
