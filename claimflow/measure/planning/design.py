"""The experiment that would answer a group of claims."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from claimflow.conditions import condition_name
from claimflow.measure import wording
from claimflow.measure.factors import EngineName, Factor, spelled
from claimflow.measure.job import SLO_LIMITS, Arm, Assumption, Hardware, Job, Workload
from claimflow.measure.jobfile import users_own
from claimflow.measure.plan import Expectation, Plan
from claimflow.measure.planning.levels import LOADS
from claimflow.measure.planning.scope import Values
from claimflow.measure.results import METRICS, Conditions
from claimflow.measure.statistics import requests_needed
from claimflow.measure.tiny_model import TINY_MODEL
from claimflow.model import Risk, fingerprint
from claimflow.wording import listed

LENGTHS = ("prompt_tokens", "shared_prefix_tokens", "output_tokens")
CARD = ("gpus", "gpu", "gpu_variant")
LIMITS = tuple(SLO_LIMITS.values())
SHARED = ("model", "device", *CARD, *LENGTHS, *LIMITS)
ONE_TO_A_JOB = ("model", "gpu", "gpu_variant", *LENGTHS)
"""What all the arms of a planned job have in common."""
ONLY_IF_VARIED = ("gpus", "engine_version")
# Stored jobs have topics that leave these out.
NOT_IN_TOPICS = ("engine", "prefix_cache", "slots", "state_dtype", "state_pool")
COUNTS = {"streams", "cached_fraction"}

SPEED_LENGTHS = {"prompt_tokens": 1024, "output_tokens": 128}
# Short prompts and long replies keep every slot decoding at the same time.
COUNT_LENGTHS = {"prompt_tokens": 32, "output_tokens": 96}
LONG_PROMPT = 4096
USUAL_CLIENTS = [1, 16]
USUAL_SLO = {"slo_ttft_ms": 1000, "slo_tpot_ms": 50}
USUAL_RATE = 8
# Goodput peaks at some rate a little above itself, so the rates offered straddle the claim.
RATE_SWEEP = (0.75, 1.25)
SWEEP = [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]
# With the prefix cache on, SGLang keeps this many states for each running request by default.
STATES_A_REQUEST = 5
# SGLang derives its default from the size of a chunk, which would vary two things at once.
MEMORY_FRACTION = 0.8


class NoJobError(Exception):
    """No job can be planned. The message says why, as a clause that follows `No job:`."""


@dataclass(frozen=True)
class Dispute:
    """The claims that one job should test, and what it starts from.

    `setups` are those of the claims. `open` gives the factors, or the load, to vary as well.
    `mentioned` is what the text around the claims gives for each setting.
    """

    claims: Sequence[Expectation]
    metrics: Sequence[str]
    setups: Sequence[Conditions]
    open: Values
    mentioned: Values
    risk: Risk
    model: str | None = None
    """The one that the text names, even if not beside each figure."""


def design(dispute: Dispute, factors: Mapping[str, Factor]) -> Plan:
    """Plan the job for a dispute. Raises NoJobError, or ValidationError for an invalid job."""
    setups, metrics = dispute.setups, dispute.metrics
    complete = [claim for claim in dispute.claims if not claim.unstated] or dispute.claims
    sure = without_guesses(complete) or setups
    agreed = {name: value for name in SHARED if (value := _agreed(sure, name)) is not None}
    agreed |= {"model": dispute.model} if dispute.model else {}
    load, load_assumed = _load(dispute)
    clients = load.get("concurrency", [Workload().requests])
    arms = list(dict.fromkeys(_arms(dispute, factors, max(clients))))
    engines = sorted({arm.engine for arm in arms}, reverse=True)
    knobs = dict.fromkeys(["engine", *Arm.model_fields, *factors])
    varied = [knob for knob in knobs if len({getattr(a, knob, None) for a in arms}) > 1]
    pinned = {"memory_fraction": MEMORY_FRACTION} if "chunked_prefill" in varied else {}
    arms = [arm.model_copy(update=pinned) if arm.engine == "sglang" else arm for arm in arms]
    only_counts = set(metrics) <= COUNTS
    hardware = _hardware(dispute, agreed, arms)
    lengths = _lengths(setups, arms, varied, only_counts=only_counts)
    needs_no_weights = only_counts and engines == ["llama.cpp"] and "model" not in agreed
    assumed = [
        *(n for n in (CARD if hardware.gpus else ()) if n not in agreed and n not in varied),
        *(name for name in LENGTHS if name not in agreed),
        *load_assumed,
        *(["state_pool"] if "state_pool" in dispute.open and "state_pool" in varied else []),
    ]
    tail = max((requests_needed(claim.statistic) for claim in dispute.claims), default=1)
    rounds = max(2 if only_counts else 8, math.ceil(tail / min(clients)))
    job = Job(
        question=_question(metrics, engines, varied, agreed, arms, load),
        arms=arms,
        model=TINY_MODEL if needs_no_weights else None,
        workload=Workload(**lengths, **load, rounds=rounds),
        hardware=hardware,
        risk=dispute.risk,
        factors=users_own(factors, {name for arm in arms for name in arm.levels}),
    )
    assumptions = [
        Assumption(name="model", reason=_about_model(agreed, needs_no_weights)),
        *(
            Assumption(name=name, reason="give the repository of these weights, or of this draft")
            for name in job.missing_models
            if name != "model"
        ),
        *(Assumption(name=name, reason=_why_assumed(setups, name)) for name in assumed),
    ]
    # Two questions on one metric and engine differ in the factors that only they vary.
    topic = fingerprint(metrics, engines, *(n for n in varied if n not in NOT_IN_TOPICS))
    stated_load = not load_assumed and (load.get("arrival_rate") or clients)
    return Plan(
        id=fingerprint(topic, sorted(arm.label for arm in arms), agreed, stated_load),
        topic=topic,
        job=job.model_copy(update={"assumptions": assumptions}),
        expectations=list(dispute.claims),
    )


def setups_of(claims: Sequence[Expectation]) -> list[Conditions]:
    return [each for claim in claims for each in (claim.conditions, claim.baseline) if each]


def without_guesses(claims: Sequence[Expectation]) -> list[Conditions]:
    return [
        setup.model_copy(update=dict.fromkeys(setup.known.keys() & claim.unstated))
        for claim in claims
        for setup in setups_of([claim])
    ]


def _stated(setups: Sequence[Conditions], name: str) -> list[Any]:
    """The values that the set-ups give a condition, the commonest first."""
    values = Counter(setup.known[name] for setup in setups if name in setup.known)
    return [value for value, _ in values.most_common()]


def _agreed(setups: Sequence[Conditions], name: str) -> Any:
    values = {setup.known.get(name) for setup in setups}
    return values.pop() if len(values) == 1 else None


def _load(dispute: Dispute) -> tuple[dict[str, Any], list[str]]:
    """The fields of the workload that set its load and its SLO, and those of them assumed."""
    setups, is_goodput = dispute.setups, "goodput" in dispute.metrics
    limits = {name: values[0] for name in LIMITS if (values := _stated(setups, name))}
    assumed_limits = USUAL_SLO if is_goodput and not limits else {}
    rates, clients = (
        dispute.open.get(name) or _stated(setups, name) or dispute.mentioned.get(name, [])
        for name in LOADS
    )
    rates = [] if "concurrency" in dispute.open else rates
    if is_goodput and not (rates or clients):
        levels = [c.value for c in dispute.claims if c.metric == "goodput" and not c.baseline]
        low, high = min(levels, default=USUAL_RATE), max(levels, default=USUAL_RATE)
        rates = [float(f"{r:.3g}") for r in (RATE_SWEEP[0] * low, high, RATE_SWEEP[-1] * high)]
    name = "arrival_rate" if rates else "concurrency"
    for_counts = [n for c in dispute.claims for n in _clients_for(c) if name not in dispute.open]
    offered = rates or [*clients, *for_counts]
    is_stated = name in dispute.open or all(
        name in s.known for s in setups_of(dispute.claims) or setups
    )
    load = {name: sorted(set(offered)) or _usual_clients(dispute)} | limits | assumed_limits
    return load, [*assumed_limits] if is_stated else [name, *assumed_limits]


def _usual_clients(dispute: Dispute) -> list[int]:
    """The concurrency where none is stated: enough to fill the slots, or to show a tail soon."""
    if slots := dispute.open.get("slots") or _stated(dispute.setups, "slots"):
        return [max(slots)]
    has_tail = any(requests_needed(claim.statistic) > 1 for claim in dispute.claims)
    return USUAL_CLIENTS[has_tail:]


def _clients_for(claim: Expectation) -> list[int]:
    """The concurrency that a count needs, where the claim gives none."""
    stated = claim.conditions
    if stated.concurrency or claim.metric not in COUNTS:
        return []
    if claim.metric == "cached_fraction":
        return [1]
    if stated.slots:
        return [2 * stated.slots]  # a cap shows only under more clients than it admits
    return [n for n in SWEEP if claim.value / 2 <= n <= max(4 * claim.value, SWEEP[0])]


def _arms(dispute: Dispute, factors: Mapping[str, Factor], clients: int) -> Iterator[Arm]:
    pools = dispute.open.get("state_pool") or [None, STATES_A_REQUEST * clients]
    levels = dispute.open | {"state_pool": pools}
    for engine, fixed in _fixed_levels(dispute.setups, factors):
        free = [
            name for name in factors if name in dispute.open and engine in factors[name].engines
        ]
        for choice in product(*(levels[name] for name in free)):
            chosen = fixed | dict(zip(free, choice, strict=True))
            settable = {
                name: _settable(factors[name], engine, level)
                for name, level in chosen.items()
                if level is not None
            }
            yield Arm(engine=engine, **settable)


def _fixed_levels(
    setups: Sequence[Conditions], factors: Mapping[str, Factor]
) -> Iterator[tuple[EngineName, dict[str, Any]]]:
    """Each setup's engine and levels: those off the default, and those that setups differ in."""
    defaults = {name: factor.default for name, factor in factors.items()}
    stated: list[dict[str, Any]] = [defaults | setup.known for setup in setups]
    for engine in sorted({each["engine"] for each in stated}, reverse=True):
        own = [each for each in stated if each["engine"] == engine]
        given = {}
        for name in factors:
            rivals = own if name == "engine_version" else stated
            given[name] = list(dict.fromkeys(e[name] for e in rivals if e[name] is not None))
        for setup in own:
            fixed = {}
            for name, options in given.items():
                level = setup[name]
                if level is None and options and engine in factors[name].engines:
                    level = options[0]  # a claim that does not say needs no arm of its own
                if options[1:] or (level != defaults[name] and name not in ONLY_IF_VARIED):
                    fixed[name] = level
            yield engine, fixed


def _settable(factor: Factor, engine: EngineName, level: Any) -> Any:
    """A level that the engine has flags for; a bare `on` is the usual one. Raises NoJobError."""
    if level is True and factor.flags(engine, level) is None and factor.levels:
        level = factor.levels[-1]
    if factor.flags(engine, level) is None:
        raise NoJobError(
            f"claimflow has no flags that set {wording.engine_name(engine)}'s {factor.title} to "
            f"{spelled(level)}; add them to factors.toml"
        )
    return level


def _hardware(dispute: Dispute, agreed: dict[str, Any], arms: Sequence[Arm]) -> Hardware:
    devices = _stated(dispute.setups, "device")
    if "gpu" not in devices and (devices or all(arm.engine == "llama.cpp" for arm in arms)):
        return Hardware()
    # One source's cards will do for a source that names none.
    named = next((setup.known for setup in dispute.setups if setup.gpu), {})
    hints = dispute.mentioned.get("gpu", [])
    card = {"gpus": 1, "gpu": hints[0] if len(hints) == 1 else None} | named | agreed
    return Hardware(
        gpus=max(arm.gpus or 0 for arm in arms) or card["gpus"],
        gpu=card["gpu"],
        gpu_variant=card.get("gpu_variant"),
    )


def _lengths(
    setups: Sequence[Conditions], arms: Sequence[Arm], varied: Sequence[str], *, only_counts: bool
) -> dict[str, Any]:
    stated = {name: values[0] for name in LENGTHS if (values := _stated(setups, name))}
    lengths = (COUNT_LENGTHS if only_counts else SPEED_LENGTHS) | stated
    if "prompt_tokens" not in stated and "chunked_prefill" in varied:
        # A prompt that fits one chunk is not cut.
        chunks = [arm.levels.get("chunked_prefill", 0) for arm in arms]
        lengths["prompt_tokens"] = max(LONG_PROMPT, *map(int, chunks))
    if "prompt_tokens" not in stated and "shared_prefix_tokens" in stated:
        lengths["prompt_tokens"] += stated["shared_prefix_tokens"]
    if "prefix_cache" in varied or True in _stated(setups, "prefix_cache"):
        # With nothing shared, the cache is on and does nothing.
        lengths.setdefault("shared_prefix_tokens", lengths["prompt_tokens"] * 3 // 4)
    return lengths


def _question(
    metrics: Sequence[str],
    engines: Sequence[str],
    varied: Sequence[str],
    agreed: dict[str, Any],
    arms: Sequence[Arm],
    load: dict[str, Any],
) -> str:
    figures = listed(METRICS[metric].title for metric in metrics)
    subjects = listed(map(wording.engine_name, engines))
    swept = [name for name, levels in load.items() if isinstance(levels, list) and levels[1:]]
    factors = [condition_name(knob) for knob in [*varied, *swept] if knob != "engine"]
    fixed = {knob: value for knob, value in arms[0].knobs.items() if knob not in varied}
    if agreed.get("device") == "gpu":
        fixed["device"] = None
    shared = {name: value for name, value in agreed.items() if name not in varied}
    under = wording.setting(Conditions.model_validate(shared | fixed))
    return "".join(
        [
            f"Measure {figures} for {subjects}",
            f", by {listed(factors)}" if factors else "",
            f" ({under})." if under else ".",
        ]
    )


def _about_model(agreed: dict[str, Any], needs_no_weights: bool) -> str:
    if needs_no_weights:
        return "the result does not depend on the model"
    if "model" in agreed:
        return f"the brief names {agreed['model']}; give its repository or its file"
    return "the brief does not name one model for these figures"


def _why_assumed(setups: Sequence[Conditions], name: str) -> str:
    if name == "state_pool":
        return "the larger pool, which is compared with the default"
    if values := _stated(setups, name):
        return f"stated only for some figures: {listed(map(str, values))}"
    return "the brief does not state it for these figures"
