"""The experiment that would answer a group of claims."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from claimflow.measure import wording
from claimflow.measure.job import KNOBS, Arm, Assumption, Hardware, Job, Workload
from claimflow.measure.plan import Expectation, Plan
from claimflow.measure.results import METRICS, Conditions
from claimflow.measure.tiny_model import TINY_MODEL
from claimflow.model import Risk, fingerprint
from claimflow.wording import listed

LENGTHS = ("prompt_tokens", "shared_prefix_tokens", "output_tokens")
CARD = ("gpus", "gpu", "gpu_variant")
SHARED = ("model", "device", *CARD, *LENGTHS)
COUNTS = {"streams", "cached_fraction"}

SPEED_LENGTHS = {"prompt_tokens": 1024, "output_tokens": 128}
# Short prompts and long replies keep every slot decoding at the same time.
COUNT_LENGTHS = {"prompt_tokens": 32, "output_tokens": 96}
USUAL_CLIENTS = [1, 16]
SWEEP = [8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]
# With the prefix cache on, SGLang keeps three or more states for each running request.
STATES_A_REQUEST = 4


def design(
    claims: Sequence[Expectation], factors: Sequence[str], gpu_hint: str | None, risk: Risk
) -> Plan:
    """`factors` are the knobs to vary. Raises ValueError where the conditions make no valid job."""
    attributed = [claim for claim in claims if "engine" not in claim.unstated] or claims
    leading = [claim for claim in claims if claim.decidable] or attributed
    setups = [each for c in leading for each in (c.conditions, c.baseline) if each]
    metrics = sorted({claim.metric for claim in leading})
    agreed = {name: value for name in SHARED if (value := _agreed(setups, name)) is not None}
    clients, clients_stated = _clients(leading)
    arms = list(_arms(setups, factors, max(clients)))
    engines = sorted({arm.engine for arm in arms}, reverse=True)
    varied = [knob for knob in Arm.model_fields if len({getattr(a, knob) for a in arms}) > 1]
    only_counts = set(metrics) <= COUNTS
    hardware = _hardware(setups, agreed, gpu_hint, engines)
    lengths = _lengths(setups, only_counts=only_counts, varies_cache="prefix_cache" in varied)
    needs_no_weights = only_counts and engines == ["llama.cpp"] and "model" not in agreed
    assumed = [
        *(name for name in (CARD if hardware.gpus else ()) if name not in agreed),
        *(name for name in LENGTHS if name not in agreed),
        *(["concurrency"] if not clients_stated else []),
        *(["state_pool"] if "state_pool" in factors and "state_pool" in varied else []),
    ]
    job = Job(
        question=_question(metrics, engines, varied, agreed, arms, len(clients)),
        arms=arms,
        model=TINY_MODEL if needs_no_weights else None,
        workload=Workload(**lengths, concurrency=clients, rounds=2 if only_counts else 8),
        hardware=hardware,
        risk=risk,
        assumptions=[
            Assumption(name="model", reason=_about_model(agreed, needs_no_weights)),
            *(Assumption(name=name, reason=_why_assumed(setups, name)) for name in assumed),
        ],
    )
    topic = fingerprint(metrics, engines)
    question = (topic, sorted(arm.label for arm in arms), agreed, clients_stated and clients)
    return Plan(id=fingerprint(*question), topic=topic, job=job, expectations=list(claims))


def _stated(setups: Sequence[Conditions], name: str) -> list[Any]:
    """The commonest first."""
    values = Counter(setup.known[name] for setup in setups if name in setup.known)
    return [value for value, _ in values.most_common()]


def _agreed(setups: Sequence[Conditions], name: str) -> Any:
    values = {setup.known.get(name) for setup in setups}
    return values.pop() if len(values) == 1 else None


def _clients(claims: Sequence[Expectation]) -> tuple[list[int], bool]:
    """The levels of concurrency, and whether the claims give them all."""
    levels: set[int] = set()
    for claim in claims:
        stated = claim.conditions
        if stated.concurrency:
            levels.add(stated.concurrency)
        elif claim.metric == "streams" and stated.slots:
            levels.add(2 * stated.slots)  # a cap shows only under more clients than it admits
        elif claim.metric == "streams":
            levels.update(
                n for n in SWEEP if claim.value / 2 <= n <= max(8 * claim.value, SWEEP[0])
            )
        elif claim.metric == "cached_fraction":
            levels.add(1)
    return sorted(levels) or USUAL_CLIENTS, all(c.conditions.concurrency for c in claims)


def _arms(setups: Sequence[Conditions], factors: Sequence[str], clients: int) -> Iterator[Arm]:
    levels: dict[str, Sequence[Any]] = {
        "prefix_cache": (True, False),
        "state_dtype": ("float32", "bfloat16"),
        "state_pool": (None, STATES_A_REQUEST * clients),
    }
    seen = set()
    for setup in sorted(setups, key=lambda setup: setup.engine or "", reverse=True):
        knobs = KNOBS[setup.known["engine"]]
        fixed = {name: value for name, value in setup.known.items() if name in knobs}
        free = [factor for factor in factors if factor in knobs]
        for choice in product(*(levels[factor] for factor in free)):
            settings = fixed | dict(zip(free, choice, strict=True))
            if (arm := Arm(engine=setup.known["engine"], **settings)) not in seen:
                seen.add(arm)
                yield arm


def _hardware(
    setups: Sequence[Conditions],
    agreed: dict[str, Any],
    gpu_hint: str | None,
    engines: Sequence[str],
) -> Hardware:
    if engines == ["llama.cpp"] and "gpu" not in _stated(setups, "device"):
        return Hardware()
    return Hardware(
        gpus=agreed.get("gpus", 1),
        gpu=next(iter(_stated(setups, "gpu")), gpu_hint),
        gpu_variant=agreed.get("gpu_variant"),
    )


def _lengths(
    setups: Sequence[Conditions], *, only_counts: bool, varies_cache: bool
) -> dict[str, Any]:
    stated = {name: values[0] for name in LENGTHS if (values := _stated(setups, name))}
    lengths = (COUNT_LENGTHS if only_counts else SPEED_LENGTHS) | stated
    if "prompt_tokens" not in stated and "shared_prefix_tokens" in stated:
        lengths["prompt_tokens"] += stated["shared_prefix_tokens"]
    if varies_cache or True in _stated(setups, "prefix_cache"):
        # With nothing shared, the cache is on and does nothing.
        lengths.setdefault("shared_prefix_tokens", lengths["prompt_tokens"] * 3 // 4)
    return lengths


def _question(
    metrics: Sequence[str],
    engines: Sequence[str],
    varied: Sequence[str],
    agreed: dict[str, Any],
    arms: Sequence[Arm],
    levels: int,
) -> str:
    figures = listed(METRICS[metric].title for metric in metrics)
    subjects = listed(map(wording.engine_name, engines))
    factors = [wording.condition_name(knob) for knob in varied if knob != "engine"]
    factors += ["concurrency"] * (levels > 1)
    fixed = {knob: value for knob, value in arms[0].knobs.items() if knob not in varied}
    if agreed.get("device") == "gpu":
        fixed["device"] = None
    under = wording.setting(Conditions.model_validate(agreed | fixed))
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
