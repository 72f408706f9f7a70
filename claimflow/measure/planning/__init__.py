"""From a brief's flags and measurable claims to jobs."""

from claimflow.measure.planning.planner import plan_jobs

__all__ = ["plan_jobs"]
