"""One definition of each node: a Prefect task inside a flow run, a plain call outside.

A temporary Prefect server costs 7 to 11 s, which a command without a server should not pay. For
the same reason, the modules that the nodes use import Prefect only once they are in a flow run.
"""

from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from claimflow.orchestration.detection import in_flow_run

P = ParamSpec("P")
R = TypeVar("R")


def node(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Decorate a function to run as a Prefect task in a flow run, and as a plain call outside."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            if not in_flow_run():
                return function(*args, **kwargs)
            from claimflow.orchestration.task_runs import run_as_task

            return run_as_task(name, partial(function, *args, **kwargs))

        return call

    return decorate


def log_step(message: str, *values: object) -> None:
    """Log a line on the run's page in the Prefect UI. Outside a flow run, do nothing."""
    if in_flow_run():
        from prefect import get_run_logger

        get_run_logger().info(message, *values)
