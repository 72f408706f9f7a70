"""Before a job runs: which claims it can decide, and by which outcome."""

import math

from claimflow.conditions import condition_name
from claimflow.measure import wording
from claimflow.measure.job import Arm, Job, Load
from claimflow.measure.plan import Expectation
from claimflow.measure.results import Conditions
from claimflow.measure.verdicts import bands, short_tail, unmet_conditions, why_undecidable
from claimflow.wording import listed, number


def why_not_by(job: Job, claim: Expectation) -> str | None:
    """Why the job's set-up cannot decide the claim, or None if nothing in it stands in the way."""

    def obstacle(stated: Conditions, arm: Arm, load: Load) -> tuple[list[str], str | None]:
        run = _expected(job, arm, load, stated)
        return unmet_conditions(claim, stated, run, job.catalog), short_tail(
            claim, job.workload.requests_at(load)
        )

    for stated in filter(None, (claim.conditions, claim.baseline)):
        options = [obstacle(stated, arm, load) for arm in job.arms for load in job.workload.loads]
        unmet, tail = min(options, key=lambda o: ("engine" in o[0], len(o[0]), bool(o[1])))
        if unmet:
            return f"the job differs in {listed(map(condition_name, unmet))}"
        if tail:
            return tail
    return None


def _expected(job: Job, arm: Arm, load: Load, stated: Conditions) -> Conditions:
    """The conditions of a run. What only the worker can tell is taken to be as stated."""
    hardware = job.hardware
    open_to_the_worker = {"engine_version", "model", "prefix_cache", "slots", "gpu", "gpu_variant"}
    fixed = {
        "engine": arm.engine,
        "model": job.model_of(arm) or None,
        "device": "gpu" if hardware.gpus else "cpu",
        **hardware.model_dump(include={"gpus", "gpu", "gpu_variant"}),
        **job.workload.model_dump(
            include={"prompt_tokens", "shared_prefix_tokens", "output_tokens"}
        ),
        **job.workload.slo,
        **load._asdict(),
        **arm.conditions,
    }
    known = {name: value for name, value in fixed.items() if value is not None}
    return Conditions.model_validate(stated.model_dump(include=open_to_the_worker) | known)


def decision_rule(claim: Expectation, job: Job) -> str:
    """In words, which results of the job would support or contradict the claim, or why none can."""
    if reason := why_undecidable(claim) or why_not_by(job, claim):
        return f"evidence only: {reason}"
    (least, most), (floor, ceiling) = bands(claim)
    unit = wording.unit(claim.metric, is_ratio=claim.baseline is not None)
    within = f"{number(least)} or more" if most == math.inf else wording.span(least, most)
    sides = [f"below {number(floor)}"] if floor else []
    sides += [f"above {number(ceiling)}"] if ceiling < math.inf else []
    against = f"contradicted {' or '.join(sides)}" if sides else "a best case is never contradicted"
    return f"supported by {within}{unit}; {against}"
