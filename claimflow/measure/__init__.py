"""Re-measuring disputed numbers: plans, engines, load, statistics and what follows from them."""

from claimflow.measure.plan import Plans
from claimflow.measure.planning import plan_jobs

__all__ = ["Plans", "plan_jobs"]
