"""Whether an arm can answer its question, and afterwards whether it did what it is named for."""

from collections.abc import Mapping, Sequence
from typing import Any

from packaging.version import Version

from claimflow.measure.checkpoints import is_hybrid
from claimflow.measure.factors import Level, LevelFlags, spelled
from claimflow.measure.job import Arm, Job
from claimflow.measure.results import JobFault, MeasureError, Series
from claimflow.measure.statistics import Timing
from claimflow.quantities.versions import parse_version, same_version

# Before this, SGLang has no /ready, and its /health generates a token.
LEAST_VERSIONS = {"sglang": "0.5.20"}


def check_version(arm: Arm, version: str | None) -> None:
    """Raise MeasureError if the engine's version is wrong or too old. An unknown one passes."""
    if version is None:
        return
    if arm.engine_version and not same_version(arm.engine_version, version):
        reason = f"the job needs {arm.engine} {arm.engine_version}, and the machine has {version}"
        raise MeasureError(JobFault.UNFIT, reason)
    least = LEAST_VERSIONS.get(arm.engine, "0")
    # A build from a checkout without tags calls itself 0.0.0.
    if (found := parse_version(version)) and Version("0.0.1") < found < Version(least):
        reason = f"the job needs {arm.engine} {least} or later, and the machine has {version}"
        raise MeasureError(JobFault.UNFIT, reason)


def check_workload(arm: Arm, job: Job) -> None:
    is_compared = arm.prefix_cache and any(other.prefix_cache is False for other in job.arms)
    if is_compared and not job.workload.shared_prefix_tokens:
        reason = "the prompts share nothing for the prefix cache to hit: set shared_prefix_tokens"
        raise MeasureError(JobFault.INVALID, reason)


def check_model(arm: Arm, job: Job, model: str) -> None:
    """Raise MeasureError if the arm sets a hybrid-only factor, which a dense model ignores."""
    for name in arm.levels:
        if (factor := job.catalog[name]).hybrid_only and is_hybrid(model) is False:
            reason = f"the {factor.title} needs a hybrid model, and {job.model_of(arm)} is none"
            raise MeasureError(JobFault.INVALID, reason)


def check_settings(flags: Mapping[str, LevelFlags], settings: Mapping[str, Any]) -> list[str]:
    """Raises if the engine ignored a flag. Returns the factors on which it is silent."""
    unconfirmed = []
    for name, level in flags.items():
        for path, expected in level.reports.items():
            try:
                found = _setting_at(settings, path)
            except KeyError:
                unconfirmed.append(name)
                continue
            if not _agrees(expected, found):
                said = f"it reports {path} as {spelled(found)[:80]}, not {spelled(expected)}"
                raise MeasureError(JobFault.INVALID, f"the engine ignored {name}: {said}")
    return list(dict.fromkeys(unconfirmed))


def _setting_at(settings: Any, path: str) -> Any:
    """The setting at a dotted path, or None beneath a section that is turned off."""
    for key in path.split("."):
        settings = settings[key] if isinstance(settings, Mapping) else None
    return settings


def _agrees(expected: Level, found: object) -> bool:
    if isinstance(expected, bool):
        return bool(found) is expected
    return str(expected).lower() == str(found).lower()


def check_cache(series: Series, timings: Sequence[Timing]) -> None:
    """Raise MeasureError if the prefix cache was hit while off, or missed a prefix while on."""
    is_on, shared = series.conditions.prefix_cache, series.conditions.shared_prefix_tokens
    was_hit = any(timing.cached_tokens for timing in timings)
    if is_on is False and was_hit:
        raise MeasureError(JobFault.INVALID, "the prefix cache should be off, and was hit")
    if is_on and not was_hit and shared:
        block = series.settings.get("block_tokens") or 1
        why = f": it holds whole blocks of {block} tokens" if block > shared else ""
        reason = f"the prefix cache was never hit by {shared} shared tokens{why}"
        raise MeasureError(JobFault.INVALID, reason)
