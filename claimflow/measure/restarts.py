"""Adds the restarts of a later attempt to those of earlier ones."""

from collections.abc import Sequence

from claimflow.measure.job import Job
from claimflow.measure.matching import differences
from claimflow.measure.results import Series
from claimflow.measure.statistics import pooled

NOT_THE_EXPERIMENT = ("restarts", "startup_timeout", "request_timeout", "assumptions")


def added_up(
    earlier_job: Job, earlier: Sequence[Series], job: Job, later: Sequence[Series]
) -> list[Series]:
    """The earlier and later series pooled. Another experiment, card or version starts anew."""
    if earlier_job.experiment(*NOT_THE_EXPERIMENT) != job.experiment(*NOT_THE_EXPERIMENT):
        return list(later)
    labels = {old.label: new.label for old, new in zip(earlier_job.arms, job.arms, strict=True)}
    whole = {
        (labels[series.arm], series.load): series.model_copy(update={"arm": labels[series.arm]})
        for series in earlier
        if series.restarts
    }
    for series in later:
        old = whole.get((series.arm, series.load))
        whole[series.arm, series.load] = (
            pooled([old, series]) if old and _are_alike(old, series) else series
        )
    return [series for arm in job.arms for series in whole.values() if series.arm == arm.label]


def _are_alike(old: Series, new: Series) -> bool:
    seen = ("template_tokens", "variables")
    is_same_setup = all(old.settings.get(key) == new.settings.get(key) for key in seen)
    return is_same_setup and not differences(old.conditions, new.conditions)
